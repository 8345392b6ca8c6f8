"""A stretch of a report that several analyses share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import pandas as pd

from earmark_analysis.report.description import Section

_Result = TypeVar("_Result")


@dataclass(frozen=True, kw_only=True)
class Part:
    """What one step adds to the fields of a `Report`. `methods` holds sentences, to be joined into a paragraph."""

    findings: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    record: dict[str, str] = field(default_factory=dict)


def stacked(results: Mapping[str, _Result], make: Callable[[_Result], pd.DataFrame]) -> pd.DataFrame:
    """One table from each question's own, with the question in the first column."""
    parts = {question: make(result) for question, result in results.items()}
    return pd.concat(parts, names=["question", None]).reset_index(level=0).reset_index(drop=True)

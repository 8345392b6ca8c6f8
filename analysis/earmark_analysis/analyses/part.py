"""A stretch of a report that several analyses share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version

import pandas as pd

from earmark_analysis.report.description import Report, Section

INTERVAL = {"low": "95% low", "high": "95% high"}
"""The headings of an interval's columns in a table that is shown."""
SIGNIFICANT = 0.05


@dataclass(frozen=True, kw_only=True)
class Part:
    """What one step adds to the fields of a `Report`. `methods` holds sentences, to be joined into a paragraph."""

    findings: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    record: dict[str, str] = field(default_factory=dict)


def stacked[Result](results: Mapping[str, Result], make: Callable[[Result], pd.DataFrame]) -> pd.DataFrame:
    """One table from each question's own, with the question in the first column."""
    parts = {question: make(result) for question, result in results.items()}
    return pd.concat(parts, names=["question", None]).reset_index(level=0).reset_index(drop=True)


def shown(table: pd.DataFrame, headings: Mapping[str, str]) -> pd.DataFrame:
    """The named columns under their headings, with p values as text, and without `question` if there is only one."""
    rows = table[[name for name in headings if name != "question" or table["question"].nunique() > 1]]
    p_values = [name for name in rows if "p" in name.split("_")]
    rows = rows.assign(**{name: rows[name].map(_p, na_action="ignore") for name in p_values})
    return rows.rename(columns=headings)


def _p(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def credit() -> str:
    """The last sentence of the methods."""
    return f"The analysis was made with Earmark {version('earmark')}."


def assemble(title: str, notice: str, parts: Sequence[Part], methods: Sequence[Sequence[Part]]) -> Report:
    """A report of `parts`, in order. Each of `methods` lists the parts whose sentences make one paragraph."""
    paragraphs = [[sentence for part in group for sentence in part.methods] for group in methods]
    paragraphs = [paragraph for paragraph in paragraphs if paragraph]
    paragraphs[-1].append(credit())
    return Report(
        title=title,
        notice=notice,
        findings=[finding for part in parts for finding in part.findings if finding],
        sections=[section for part in parts for section in part.sections if section.blocks],
        methods=[" ".join(paragraph) for paragraph in paragraphs],
        tables={name: table for part in parts for name, table in part.tables.items()},
        record={key: value for part in parts for key, value in part.record.items()},
    )

"""What a method adds to a model's report: its paper's own protocol, tables and figures."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.evaluation import Result
from earmark_analysis.learning.methods.base import Method, Weights
from earmark_analysis.report.description import Section


@dataclass(frozen=True)
class Evaluated:
    """The method that was asked for, its result on `folds`, and the `weights` that it then learnt from all of `data`.

    `names` are the clips'. `distinct` has one row for each different sound: a second copy is not more evidence.
    """

    method: Method
    data: Dataset
    names: Sequence[str]
    distinct: np.ndarray
    folds: Sequence[np.ndarray]
    held_out: Result
    weights: Weights
    seed: int


@dataclass
class Study:
    """`results` are shown beside the held-out one, which they leave out. The rest joins the report's own."""

    results: list[Result] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)

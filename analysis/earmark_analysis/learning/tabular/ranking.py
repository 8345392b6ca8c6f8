"""Screening, ranking and selecting descriptors, one at a time."""

from dataclasses import dataclass

import numpy as np

from earmark_analysis.learning.learners.base import Rows

MOST_UNDEFINED = 0.5
MOST_ALIKE = 0.9
"""The share of clips that may have one and the same value."""


@dataclass(frozen=True)
class Ranking:
    """For each column: why it was screened out (or ""), its correlation with the labels, and that one's p.

    With classes the correlation is the ratio η. `order` has the columns that passed, the strongest first.
    """

    screened: np.ndarray
    correlation: np.ndarray
    p: np.ndarray
    order: np.ndarray

    def selected(self, level: float, most: int) -> np.ndarray:
        """Those with p under `level`, or else the first alone."""
        return self.order[: np.clip(np.count_nonzero(self.p[self.order] < level), 1, most)]


def rank(table: np.ndarray, rows: Rows) -> Ranking:
    """`rows` holds the z-scores of `table`. The test is Pearson's for values, and a one-way ANOVA for classes."""
    from scipy.special import betainc

    count = len(rows)
    ordered, run = np.sort(rows.x, axis=0), int(MOST_ALIKE * count)
    alike = (ordered[run:] == ordered[: count - run]).any(axis=0)
    undefined = (~np.isfinite(table)).mean(axis=0) > MOST_UNDEFINED
    screened = np.select([undefined, alike], ["mostly undefined", "nearly constant"], "")

    if rows.classes:
        design = rows.y[:, None] == np.unique(rows.y)
        along = design.T @ rows.x / np.sqrt(count * design.sum(axis=0))[:, None]
        correlation, terms = np.linalg.norm(along, axis=0), design.shape[1] - 1
    else:
        correlation, terms = (rows.y - rows.y.mean()) @ rows.x / (count * (rows.y.std() or 1)), 1
    freedom, unexplained = count - terms - 1, np.maximum(1 - np.square(correlation), 0)
    p = betainc(freedom / 2, terms / 2, unexplained) if min(freedom, terms) > 0 else np.ones(len(screened))
    order = unexplained.argsort(kind="stable")
    return Ranking(screened, correlation, p, order[screened[order] == ""])

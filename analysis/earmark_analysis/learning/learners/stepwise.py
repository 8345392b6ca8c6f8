"""Linear regression with stepwise entry and removal of terms."""

from dataclasses import dataclass

import numpy as np

from earmark_analysis.learning.learners.base import Learner, Rows
from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.progress import Progress

TOLERANCE = 1e-4
"""The share of a column's variance that the terms so far must leave unexplained, for it to enter."""
ROWS_PER_TERM = 5


@dataclass(frozen=True)
class Stepwise(Learner):
    """Values only. Efroymson's method: the best column enters if its p is under `enter`, and then the worst term
    leaves while its p is over `remove`. There are at most `terms`, and one for every five rows."""

    enter: float = 0.05
    remove: float = 0.1
    terms: int = 20

    def _fit(self, rows: Rows, seed: int, progress: Progress) -> Weights:
        from scipy.special import fdtrc

        means = rows.x.mean(axis=0)
        table = np.column_stack([rows.x - means, rows.y])
        swept = table.T @ table
        totals = swept.diagonal().copy()
        most = min(self.terms, max(1, len(rows) // ROWS_PER_TERM), len(rows) - 2)
        terms: list[int] = []

        def p(gain: float, error: float, count: int) -> float:
            """Of a term that takes `gain` off the squared error, and leaves `error` with `count` terms."""
            freedom = len(rows) - count - 1
            return float(fdtrc(1, freedom, gain * freedom / max(error, 1e-12 * totals[-1])))

        for step in range(10 * most):  # with `enter` equal to `remove`, rounding could make it cycle
            progress(min(1.0, step / most), "Entering and removing terms")
            variances, error = swept.diagonal()[:-1], swept[-1, -1]
            free = variances > TOLERANCE * totals[:-1]  # a term's own is negative once swept
            gains = np.square(swept[-1, :-1]) / np.maximum(np.abs(variances), 1e-300)
            worst, best = min(terms, key=gains.__getitem__, default=0), int(np.where(free, gains, -1).argmax())
            if terms and p(gains[worst], error, len(terms)) > self.remove:
                _sweep(swept, worst)
                terms.remove(worst)
            elif len(terms) < most and free[best] and p(gains[best], error - gains[best], len(terms) + 1) < self.enter:
                _sweep(swept, best)
                terms.append(best)
            else:
                break
        slopes = swept[-1, terms]
        return {"terms": np.array(terms, int), "slopes": slopes, "intercept": np.array([-means[terms] @ slopes])}

    def _output(self, weights: Weights, x: np.ndarray) -> np.ndarray:
        return x[:, weights["terms"]] @ weights["slopes"][:, None] + weights["intercept"]


def _sweep(products: np.ndarray, column: int) -> None:
    """Take `column` into the regression whose cross-products these are, or out of it if it is in."""
    pivot, line = products[column, column], products[column].copy()
    products -= np.outer(line, line) / pivot
    products[column] = products[:, column] = line / abs(pivot)
    products[column, column] = -1 / pivot

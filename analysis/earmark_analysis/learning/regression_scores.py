"""Scores of predicted values, each with its 95% interval."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

from earmark_analysis.learning.card import Score
from earmark_analysis.learning.scores import CROSS_VALIDATION_INFLATION

FEWEST_GROUPS = 3
"""For an interval."""
_BACK: dict[str, Callable[[Any], Any]] = {
    "pearson_r": np.tanh,
    "rmse": np.exp,
    "r_squared": lambda log_ratio: 1 - np.exp(2 * log_ratio),
}
"""From the scales of `_statistics`."""


def score_values(
    truth: np.ndarray, predicted: np.ndarray, guesses: np.ndarray, groups: np.ndarray, *, cross_validated: bool
) -> list[Score]:
    """Pearson's r, the RMSE beside that of `guesses`, and R² = 1 − (RMSE / guessing's RMSE)².

    r has no score of guessing, because that of a cross-validated mean is negative. Intervals come from leaving out one
    group at a time (the jackknife), on scales where errors are nearly normal: Fisher's z and the logarithm. They are
    never narrower than for as many normal errors as the groups are worth.
    A score that is undefined, as r is for a constant, is left out.
    """
    x, y = truth - truth.mean(), predicted - predicted.mean()
    terms = [np.ones(len(x)), x, y, x * x, y * y, x * y, np.square(predicted - truth), np.square(guesses - truth)]
    group = np.unique(groups, return_inverse=True)[1]
    by_group = np.array([np.bincount(group, term) for term in terms])
    total, count = by_group.sum(axis=1), by_group.shape[1]
    values, without = _statistics(total), _statistics(total[:, None] - by_group)

    half = np.full(3, np.nan)
    if count >= FEWEST_GROUPS:
        with np.errstate(invalid="ignore"):
            variance = (count - 1) * without.var(axis=1)
        errors = predicted - truth
        together = np.square(np.bincount(group, errors)).sum() / max(errors @ errors, 1e-300)
        size = np.clip(len(x) / max(together, 1), count, len(x))
        variance = np.maximum(variance, [1 / max(size - 3, 0.5), 0.5 / size, 0])
        half = stats.t.ppf(0.975, count - 1) * np.sqrt(variance * CROSS_VALIDATION_INFLATION**cross_validated)

    scores = []
    chances = None, float(np.sqrt(total[-1] / len(x))), 0.0
    defined = min(np.ptp(truth), np.ptp(predicted)) > 1e-9 * np.abs(truth).max() and len(x) > 2, True, total[-1] > 0
    for (metric, back), value, reach, chance, shown in zip(_BACK.items(), values, half, chances, defined, strict=True):
        if shown:
            with np.errstate(over="ignore"):
                ends = np.sort(back(np.array([value - reach, value + reach])))
            low, high = ends.tolist() if np.isfinite(ends).all() and np.isfinite(reach) else (None, None)
            scores.append(Score(metric=metric, value=back(value), low=low, high=high, chance=chance, n=len(x)))
    return scores


@np.errstate(divide="ignore", invalid="ignore")
def _statistics(sums: np.ndarray) -> np.ndarray:
    """Fisher's z, the logarithm of the RMSE, and that of its ratio to guessing's."""
    n, x, y, xx, yy, xy, errors, guessing = sums
    r = (xy - x * y / n) / np.sqrt((xx - x * x / n) * (yy - y * y / n))
    errors = np.maximum(errors, 1e-300)
    return np.array(
        [np.arctanh(np.clip(r, -1 + 1e-15, 1 - 1e-15)), np.log(errors / n) / 2, np.log(errors / guessing) / 2]
    )

"""From descriptors, with gaps and outliers, to finite z-scores."""

import numpy as np

from earmark_analysis.learning.methods.base import Weights

REACH = 4.0
"""How many SDs from the training mean a value may lie."""
IN_WORDS = (
    "An undefined value was replaced by the training clips’ median. Values were limited to their range and to "
    f"{REACH:g} SDs from their mean, and z-scored."
)


def fit_scaling(table: np.ndarray) -> Weights:
    """A column that is constant, or never defined, becomes 0."""
    defined = np.isfinite(table)
    ordered, counts = np.sort(np.where(defined, table, np.inf).astype(float), axis=0), defined.sum(axis=0)
    middle = np.take_along_axis(ordered, np.stack([np.maximum(counts - 1, 0) // 2, counts // 2]), axis=0)
    median = np.where(counts > 0, middle.mean(axis=0), 0)
    filled = np.where(defined, table, median)
    mean, reach = filled.mean(axis=0), REACH * filled.std(axis=0)
    low, high = np.maximum(filled.min(axis=0), mean - reach), np.minimum(filled.max(axis=0), mean + reach)
    varies = high - low > 1e-6 * np.abs(mean)
    low, high = np.where(varies, low, median), np.where(varies, high, median)
    limited = filled.clip(low, high)
    mean, sd = np.where(varies, limited.mean(axis=0), median), np.where(varies, limited.std(axis=0), 1)
    return {"median": median, "low": low, "high": high, "mean": mean, "sd": sd}


def scaled(scaling: Weights, table: np.ndarray) -> np.ndarray:
    filled = np.where(np.isfinite(table), table, scaling["median"])
    return (filled.clip(scaling["low"], scaling["high"]) - scaling["mean"]) / scaling["sd"]

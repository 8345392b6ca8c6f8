"""Statistics over time. Each row is a series, in which NaN marks a frame without a value."""

from collections.abc import Iterator

import numpy as np

BRIEF = ("mean", "sd")
FULL = ("mean", "sd", "variance", "median", "iqr", "min", "max", "skewness", "kurtosis")
VALUES_AT_ONCE = 2**20
_QUANTILES = np.array([0, 0.25, 0.5, 0.75, 1])


@np.errstate(invalid="ignore")
def brief(series: np.ndarray) -> np.ndarray:
    """(series, `BRIEF`)."""
    result = np.empty((len(series), len(BRIEF)))
    for rows in _groups(series):
        count, result[rows, 0], deviations = _centred(series[rows])
        result[rows, 1] = np.sqrt(np.vecdot(deviations, deviations) / count)
    return result


@np.errstate(invalid="ignore")
def full(series: np.ndarray, resolution: np.ndarray) -> np.ndarray:
    """(series, `FULL`).

    Skewness and excess kurtosis are 0 for a series whose SD is under its `resolution` plus a thousandth of its mean.
    There they would describe nothing but rounding errors.
    """
    result = np.empty((len(series), len(FULL)))
    for rows in _groups(series):
        count, mean, deviations = _centred(series[rows])
        squares = deviations * deviations
        variance = squares.sum(axis=1) / count
        steady = variance < (resolution[rows] + 0.001 * np.abs(mean)) ** 2
        skewness = np.where(steady, 0, np.vecdot(squares, deviations) / count / variance**1.5)
        kurtosis = np.where(steady, 0, np.vecdot(squares, squares) / count / variance**2 - 3)

        ordered = np.sort(series[rows], axis=1)  # NaN goes last
        places = _QUANTILES[:, None] * np.maximum(count - 1, 0)
        each = np.arange(len(ordered))
        below, above = ordered[each, places.astype(int)], ordered[each, np.ceil(places).astype(int)]
        low, lower, median, upper, high = below + (above - below) * (places % 1)
        result[rows].T[:] = mean, np.sqrt(variance), variance, median, upper - lower, low, high, skewness, kurtosis
    return result


def _groups(series: np.ndarray) -> Iterator[slice]:
    step = max(1, VALUES_AT_ONCE // series.shape[1])
    return (slice(start, start + step) for start in range(0, len(series), step))


def _centred(series: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's count and mean, and its deviations with 0 for a missing value."""
    missing = np.isnan(series)
    count = series.shape[1] - missing.sum(axis=1)
    values = series.astype(np.float64)
    values[missing] = 0
    mean = values.sum(axis=1) / count
    values -= mean[:, None]
    values[missing] = 0
    return count, mean, values

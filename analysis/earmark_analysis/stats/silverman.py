"""Silverman's test of one mode against several, with the calibration of Hall and York."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.linalg import toeplitz

RESAMPLES = 999
_BINS = 384


def smallest_side(count: int) -> int:
    """A dip counts only with this many of `count` values on each side, so that a stray value makes no mode."""
    return max(2, math.ceil(count / 10))


def silverman_test(values: np.ndarray, rng: np.random.Generator, resamples: int = RESAMPLES) -> tuple[float, float]:
    """The p values for "`values` come from one peak" and "from a flat density". Spread tied values first.

    The statistic is the critical bandwidth h: the largest at which a Gaussian density estimate has a dip. Samples are
    drawn from the estimate at h and rescaled to the data's variance. The plain test, which asks how many of them have
    a dip at h, rejects far too seldom; the calibrated one rejects at level a if at most that share of them have a dip
    at λ(a) · h. It holds its level for a density with one peak, but rejects too often for a flat one. So the
    second p is the share of uniform samples whose density has the data's variance that have a dip at h.
    """
    low, high = np.quantile(values, [0.05, 0.95])
    if low == high:
        return 1.0, 1.0
    values = np.clip(values, 2 * low - high, 2 * high - low)  # an outlier must not make the bins coarse
    margin = 0.6 * (high - low)
    histogram, edges = np.histogram(values, _BINS, (values.min() - margin, values.max() + margin))
    counts, bin_width = histogram[np.newaxis], edges[1] - edges[0]

    narrow, wide = 0.5, _BINS / 2
    for _ in range(14):
        middle = math.sqrt(narrow * wide)
        narrow, wide = (middle, wide) if _has_dip(counts, [middle])[0, 0] else (narrow, middle)

    density = counts[0] @ toeplitz(_bell(wide))
    samples = rng.multinomial(len(values), density / density.sum(), size=resamples)
    # Smoothing adds to the variance. Widening the bandwidth to match is the same as shrinking the samples.
    widening = math.sqrt(1 + (wide * bin_width) ** 2 / values.var())
    levels = np.arange(1, resamples + 2) / (resamples + 1)
    factors = np.linspace(0.98, 1.16, 7)
    shares = (1 + _has_dip(samples, factors * wide * widening).sum(axis=1)) / (resamples + 1)
    peaked = float(levels[np.argmax(np.interp(_calibration(levels), factors, shares) <= levels)])

    width = _BINS // 2
    flat = rng.multinomial(len(values), (np.arange(_BINS) < width) / width, size=resamples)
    same = wide * bin_width / values.std() * width / math.sqrt(12)
    return peaked, float(1 + _has_dip(flat, [same]).sum()) / (resamples + 1)


def _calibration(level: np.ndarray) -> np.ndarray:
    """Hall and York's (2001) rational approximation of λ, which is 1.13 at the 5% level."""
    return np.polyval([0.94029, -1.59914, 0.17695, 0.48971], level) / np.polyval([1, -1.77793, 0.36162, 0.42423], level)


def _bell(bandwidth: float) -> np.ndarray:
    # The floor keeps products clear of denormal numbers, which are slow.
    return np.exp(-np.minimum(0.5 * (np.arange(_BINS) / bandwidth) ** 2, 200))


def _has_dip(counts: np.ndarray, bandwidths: Iterable[float]) -> np.ndarray:
    """For each bandwidth, in bins, and each row of binned values: whether the density has a dip."""
    size = int(counts[0].sum())
    below = counts.cumsum(axis=1)[:, :-1]
    central = np.minimum(below, size - below) >= smallest_side(size)
    filled, sought = (np.flatnonzero(bins.any(axis=0)) for bins in (counts, central))
    start, stop = (sought[0], sought[-1] + 1) if len(sought) else (0, 0)
    weights, dips = counts[:, filled].astype(float), []
    for bandwidth in bandwidths:
        rise = np.arange(_BINS) * _bell(bandwidth)
        slope = weights @ toeplitz(rise, -rise)[filled, start : stop + 1]
        dips.append(((slope[:, :-1] < 0) & (slope[:, 1:] >= 0) & central[:, start:stop]).any(axis=1))
    return np.array(dips)

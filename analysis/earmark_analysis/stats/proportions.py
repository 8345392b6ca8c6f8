"""Shares of answers, such as accuracy, where both the listeners and the clips are samples.

Variances are cluster-robust in both ways: that over listeners, plus that over clips, less that over single answers,
which both contain. Each has the small-sample correction known as CR2, and Satterthwaite's rule gives the degrees of
freedom. Listeners and clips are passed as arrays of integer codes, one for each answer.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtr, stdtrit

from earmark_analysis.stats.estimate import UPPER, Estimate

_TINY = 1e-20


@dataclass(frozen=True)
class Sample:
    """Some answers, each with its `score`: 1 or 0, or any number whose mean is of interest."""

    score: np.ndarray
    listener: np.ndarray
    clip: np.ndarray


@dataclass(frozen=True)
class Spread:
    """The variance of a mean, its degrees of freedom, and how many independent answers would give the same."""

    variance: float
    df: float
    effective: float


@dataclass(frozen=True)
class ChanceTest:
    """`chance` is the accuracy of answers given as often as these were, but with no regard to the truth."""

    chance: float
    p: float = math.nan
    p_equivalence: float = math.nan


def spread(first: Sample, second: Sample | None = None) -> Spread:
    """Of the mean score of `first`, or of its difference from `second`, which may share listeners or clips with it."""
    samples = [first] if second is None else [first, second]
    width = max(int(sample.clip.max()) for sample in samples) + 1
    cells = [sample.listener.astype(np.int64) * width + sample.clip for sample in samples]
    of_cells, df_cells = _clustered(samples, cells)
    answers = sum(len(sample.score) for sample in samples)
    independent = sum(np.var(s.score) / max(len(s.score) - 1, 1) for s in samples)
    if of_cells < _TINY:
        return Spread(0.0, max(df_cells, 1), sum(len(np.unique(codes)) for codes in cells))

    # A single listener, or a single clip, is no sample of its kind: what is said then holds for that one only.
    ways = [_clustered(samples, [getattr(sample, way) for sample in samples]) for way in ("listener", "clip")]
    ways = [(variance, df) for variance, df in ways if df > 0]
    total = max(of_cells + sum(variance - of_cells for variance, _ in ways), of_cells)
    noise = sum(max(variance, of_cells) ** 2 / df for variance, df in ways)
    df = min(total**2 / noise, df_cells) if len(ways) == 2 else df_cells
    return Spread(total, max(df, 1, min((df for _, df in ways), default=1)), answers * independent / total)


def share(sample: Sample) -> Estimate:
    """The mean of scores that are 1 or 0, with Wilson's interval on the effective number of answers."""
    found = spread(sample)
    value = float(sample.score.mean())
    low, high = wilson(value, found.effective, stdtrit(found.df, UPPER))
    return Estimate(value, float(low), float(high))


def wilson(value: ArrayLike, count: ArrayLike, quantile: float = float(ndtri(UPPER))) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval for shares of `count` independent answers."""
    value, weight = np.asarray(value, dtype=float), quantile**2 / np.asarray(count, dtype=float)
    margin = np.sqrt(weight * value * (1 - value) + weight**2 / 4)
    low, high = ((value + weight / 2 + sign * margin) / (1 + weight) for sign in (-1, 1))
    return np.clip(low, 0, value), np.clip(high, value, 1)


def difference(first: Sample, second: Sample) -> tuple[Estimate, float]:
    """The first share less the second, and the two-sided p for its being zero."""
    value = float(first.score.mean() - second.score.mean())
    found = spread(first, second)
    if found.variance == 0:
        return Estimate(value, note="the answers do not vary within either set"), math.nan
    error = math.sqrt(found.variance)
    margin = float(stdtrit(found.df, UPPER)) * error
    p = 2 * float(stdtr(found.df, -abs(value) / error))
    return Estimate(value, max(value - margin, -1), min(value + margin, 1)), p


def against_chance(
    truth: np.ndarray, chosen: np.ndarray, listener: np.ndarray, clip: np.ndarray, margin: float
) -> ChanceTest:
    """Test whether accuracy differs from chance (two-sided), and whether it lies within `margin` of it (TOST).

    `truth` and `chosen` are codes of options. Chance is Σ tᵢ·cᵢ, from the options' shares among right answers (t) and
    among choices (c). That is 1/k when each of k options is right equally often; otherwise a listener who only favours
    the commonest option would seem to hear something. With a single right answer, hearing cannot be told from such a
    bias, and there is no test.
    """
    options = int(max(truth.max(), chosen.max())) + 1
    right, given = (np.bincount(codes, minlength=options) / len(codes) for codes in (truth, chosen))
    chance = float(right @ given)
    if right.max() == 1:
        return ChanceTest(math.nan)
    under_chance = chance + chance**2 - float((right * given) @ (right + given))
    if under_chance < 1e-12:  # always the same choice
        return ChanceTest(chance, 1.0)
    found = spread(Sample((truth == chosen) - given[truth] - right[chosen], listener, clip))
    excess, error = float((truth == chosen).mean()) - chance, math.sqrt(under_chance / found.effective)
    p, p_equivalence = stdtr(found.df, np.array([-abs(excess), abs(excess) - margin]) / error)
    return ChanceTest(chance, 2 * float(p), float(p_equivalence))


def _clustered(samples: list[Sample], clusters: list[np.ndarray]) -> tuple[float, float]:
    """The variance when whole clusters are drawn, and its degrees of freedom: 0 where a sample has one cluster."""
    names, codes = np.unique(np.concatenate(clusters), return_inverse=True)
    sums, dfs = [], []
    for sample, own in zip(samples, np.split(codes, [len(clusters[0])]), strict=False):
        weight = np.bincount(own, minlength=len(names)) / len(own)
        if weight.max() == 1:
            return 0.0, 0.0
        residuals = np.bincount(own, sample.score - sample.score.mean(), len(names)) / len(own)
        sums.append(residuals / np.sqrt(1 - weight))
        dfs.append(max(1 / float(weight @ weight) - 1, 1))
    variance = float(np.sum((sums[0] - sum(sums[1:])) ** 2))
    if len(samples) == 1 or variance < _TINY or np.isin(clusters[0], clusters[1]).any():
        return variance, min(dfs)
    # Welch's rule is too bold when the smaller sample happens to vary little, so equal variances are tried as well.
    observed, equal = np.array([part @ part for part in sums]), 1 / (np.array(dfs) + 1)
    return variance, min(float(parts.sum() ** 2 / (parts**2 / dfs).sum()) for parts in (observed, equal))

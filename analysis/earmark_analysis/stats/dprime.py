"""The sensitivity d′ of signal detection theory. The same accuracy gives a different d′ under each model of a task."""

import math
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, stdtrit

from earmark_analysis.stats.estimate import UPPER, Estimate
from earmark_analysis.stats.proportions import Sample, spread

Model = Literal["yes-no", "alternatives", "abx-independent", "abx-differencing"]


def finite_share(right: ArrayLike, count: ArrayLike) -> np.ndarray:
    """A share in which none counts as half an answer, and all as half an answer short. NaN without answers."""
    count = np.where(np.asarray(count) > 0, count, np.nan)
    return np.clip(np.asarray(right), 0.5, count - 0.5) / count


def yes_no(first: Sample, second: Sample) -> Estimate:
    """z(hits) − z(false alarms), from the answers to the clips of each of two classes, with a score of 1 where right.

    The two classes are normal with equal variances; a bias towards either answer does not matter. The interval comes
    from the delta method, clustered on listeners and clips.
    """
    deviates = [float(ndtri(finite_share(side.score.sum(), len(side.score)))) for side in (first, second)]
    value = sum(deviates)
    slopes = [math.sqrt(2 * math.pi) * math.exp(deviate**2 / 2) for deviate in deviates]
    if any(np.ptp(side.score) == 0 for side in (first, second)):
        return Estimate(value, note="a class was always, or never, recognised")
    found = spread(
        Sample(first.score * slopes[0], first.listener, first.clip),
        Sample(second.score * -slopes[1], second.listener, second.clip),
    )
    margin = float(stdtrit(found.df, UPPER)) * math.sqrt(found.variance) or math.nan
    return Estimate(value, value - margin, value + margin)


def from_accuracy(accuracy: ArrayLike, model: Model, options: int = 2) -> np.ndarray:
    """d′ of an unbiased listener who is right this often.

    `yes-no`: P = Φ(d/2). `alternatives`: the right one of m `options` must draw the largest of m independent normal
    values, P = ∫φ(x − d)Φ(x)^(m−1) dx. ABX: P = Φ(d/√2)Φ(d/s) + Φ(−d/√2)Φ(−d/s), with s = 2 for independent
    observations and √6 for differencing; below 50% the sign is reversed.
    """
    return np.interp(np.asarray(accuracy, dtype=float), *_curve(model, options))


@cache
def _curve(model: Model, options: int) -> tuple[np.ndarray, np.ndarray]:
    d = np.linspace(-10, 10, 4001)
    if model == "yes-no":
        return ndtr(d / 2), d
    if model == "alternatives":
        nodes, weights = np.polynomial.hermite_e.hermegauss(80)
        return ndtr(nodes + d[:, None]) ** (options - 1) @ (weights / weights.sum()), d
    second = ndtr(d / (2 if model == "abx-independent" else math.sqrt(6)))
    right = ndtr(d / math.sqrt(2)) * second + ndtr(-d / math.sqrt(2)) * (1 - second)
    return np.where(d < 0, 1 - right, right), d

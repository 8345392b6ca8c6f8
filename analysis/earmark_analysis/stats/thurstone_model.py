"""What the three fits of Thurstone's successive categories share: their input, the model and their result.

A listener hears clip i at a value drawn from a normal distribution with mean μᵢ and SD σᵢ, and names the category
between whose boundaries τ it falls: P(category ≤ k) = Φ((τₖ − μᵢ) / σᵢ). Unless stated, σ is 1, the scale's unit.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from earmark_analysis.errors import InputError

Array = NDArray[Any]

MOST_CATEGORIES = 25
NUDGE = 0.25
"""The share of one rating that is moved to the next category, to place a clip that everyone put at an end."""


class NoScaleError(Exception):
    """The ratings do not determine the scale. The message completes “undefined, as …”."""


@dataclass(frozen=True, eq=False)
class Tally:
    """One question's ratings as codes into `clips` and `categories`. A listener's weights for a clip add up to 1."""

    clips: pd.Index
    categories: Array
    clip: Array
    listener: Array
    category: Array
    weight: Array

    @cached_property
    def counts(self) -> Array:
        """Listeners by clip and category."""
        shape = len(self.clips), len(self.categories)
        return np.bincount(self.clip * shape[1] + self.category, self.weight, math.prod(shape)).reshape(shape)

    @cached_property
    def listeners(self) -> Array:
        """The number of listeners of each clip."""
        return np.rint(np.bincount(self.clip, self.weight)).astype(int)

    @cached_property
    def extremes(self) -> tuple[Array, Array]:
        """Each clip's lowest and highest category."""
        used = self.counts > 0
        return used.argmax(axis=1), used.shape[1] - 1 - used[:, ::-1].argmax(axis=1)

    def narrowed(self, first: int, last: int) -> Tally:
        """The same ratings, with those beyond the categories `first` and `last` counted in them."""
        return replace(
            self, categories=self.categories[first : last + 1], category=self.category.clip(first, last) - first
        )


@dataclass(frozen=True, eq=False)
class Scale:
    """A Thurstone scale, centred on the mean clip. If it is undefined, its values are NaN and `note` says why.

    `clips` has `clip, n, value, low, high, dispersion, placed`. A placed clip took no part in the fit or the centring.
    `boundaries` has `below, above, value, low, high`, between the categories that the fit used.
    `discrepancy` is the mean absolute gap between observed and fitted cumulative proportions, and `r_squared` is
    McFadden's: the share of the log-likelihood that is gained over a model in which all clips are alike.
    """

    method: str
    clips: pd.DataFrame
    boundaries: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=["below", "above", "value", "low", "high"], dtype=float)
    )
    log_likelihood: float = math.nan
    discrepancy: float = math.nan
    r_squared: float = math.nan
    clip_sd: float = math.nan
    note: str = ""

    @property
    def defined(self) -> bool:
        return not self.note


def tally(answers: pd.DataFrame) -> Tally:
    """Code one question's `listener, clip, value`. Any ordered numbers are categories, and NaN is no answer."""
    if "question" in answers and answers["question"].nunique() > 1:
        raise InputError("These answers are to several questions. Choose one question.")
    values = answers["value"].to_numpy(dtype=float, na_value=np.nan)
    given = ~np.isnan(values)
    if not given.any():
        raise InputError("Every value is empty, so there are no ratings to scale.")
    clip, clips = pd.factorize(answers["clip"][given], sort=True)
    listener, listeners = pd.factorize(answers["listener"][given], sort=True)
    categories, category = np.unique(values[given], return_inverse=True)
    pair = clip * len(listeners) + listener
    order = np.argsort(pair * len(categories) + category)  # sums then run alike for rows in any order
    _, repeats = np.unique(pair, return_counts=True)
    return Tally(clips, categories, clip[order], listener[order], category[order], np.repeat(1 / repeats, repeats))


def check_scalable(ratings: Tally) -> None:
    if len(ratings.categories) > MOST_CATEGORIES:
        raise NoScaleError(f"ratings with over {MOST_CATEGORIES} different values are continuous, not categories")
    if len(ratings.categories) < 2:
        raise NoScaleError("every rating is in the same category")
    if len(ratings.clips) < 2:
        raise NoScaleError("only one clip was rated")
    if np.array_equal(*ratings.extremes):
        raise NoScaleError("no clip has two different ratings, and the scale's unit is their spread")


def undefined(method: str, ratings: Tally, why: str) -> Scale:
    empty = dict.fromkeys(["value", "low", "high", "dispersion"], math.nan)
    return Scale(
        method, pd.DataFrame({"clip": ratings.clips, "n": ratings.listeners, **empty, "placed": False}), note=why
    )


def density(z: Array) -> Array:
    return np.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)


def across(at_boundaries: Array) -> Array:
    """For each category, the value at its upper boundary less that at its lower. Beyond the ends it is 0."""
    change = np.zeros((*at_boundaries.shape[:-1], at_boundaries.shape[-1] + 1))
    change[..., :-1] = at_boundaries
    change[..., 1:] -= at_boundaries
    return change


def probabilities(z: Array) -> Array:
    """Each category's probability, from standardised boundaries. Using the nearer tail keeps small ones exact."""
    upper = z > 0
    chances = across(np.where(upper, -1, 1) * ndtr(-np.abs(z)))
    middle = across(upper)
    middle[..., -1] += 1
    return np.maximum(chances + middle, 1e-300)


def pooled_boundaries(counts: Array) -> Array:
    """The boundaries if all clips were alike."""
    return ndtri(counts.sum(axis=0).cumsum()[:-1] / counts.sum())


def likeliest(counts: Array, boundaries: Array, precision: float = 0) -> tuple[Array, Array]:
    """Each clip's likeliest value, given the boundaries and a normal prior around 0, and the curvature there."""
    middles = (np.r_[boundaries[0] - 1, boundaries] + np.r_[boundaries, boundaries[-1] + 1]) / 2
    values = counts @ middles / (counts.sum(axis=1) + precision)
    for _ in range(100):
        z = boundaries - values[:, None]
        chances, heights = probabilities(z), density(z)
        slopes = -across(heights) / chances
        curvature = (counts * (slopes**2 + across(z * heights) / chances)).sum(axis=1) + precision
        step = ((counts * slopes).sum(axis=1) - precision * values) / np.maximum(curvature, 1e-12)
        values = values + step.clip(-1, 1)
        if np.abs(step).max(initial=0) < 1e-8:
            break
    return values, curvature


def place(counts: Array, boundaries: Array) -> Array:
    """Values for clips that took no part in a fit. One with all its ratings at an end has `NUDGE` moved inward."""
    counts = counts.copy()
    unanimous = (counts > 0).sum(axis=1) == 1
    at_ends = [unanimous & (counts[:, end] > 0) for end in (0, -1)]
    for rows, end, neighbour in zip(at_ends, (0, -1), (1, -2), strict=True):
        counts[rows, end] -= NUDGE
        counts[rows, neighbour] += NUDGE
    return likeliest(counts, boundaries)[0]


def log_likelihood(counts: Array, z: Array) -> float:
    return float((counts * np.log(probabilities(z))).sum())


def measures_of_fit(counts: Array, z: Array, reached: float) -> dict[str, Any]:
    """The fields of `Scale` that say how well it fits, where `reached` is its log-likelihood."""
    observed = counts.cumsum(axis=1)[:, :-1] / counts.sum(axis=1, keepdims=True)
    return {
        "log_likelihood": reached,
        "discrepancy": float(np.abs(observed - ndtr(z)).mean()),
        "r_squared": 1 - reached / log_likelihood(counts, pooled_boundaries(counts)),
    }

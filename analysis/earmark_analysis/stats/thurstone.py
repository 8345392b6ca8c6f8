"""Thurstone's method of successive categories: a scale value for each clip, from ratings in ordered categories.

Each function takes one question's `listener, clip, value` and returns a `Scale`. A listener's repeated ratings of a
clip share one vote.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import scipy
from scipy.special import ndtri

from earmark_analysis.stats.thurstone_errors import System, intervals, probit_system
from earmark_analysis.stats.thurstone_model import (
    Array,
    NoScaleError,
    Scale,
    Tally,
    check_scalable,
    density,
    likeliest,
    log_likelihood,
    measures_of_fit,
    place,
    pooled_boundaries,
    tally,
    undefined,
)
from earmark_analysis.stats.thurstone_random import fit_random

ML, CLASSIC, RANDOM = "thurstone_ml", "thurstone_classic", "thurstone_random"
MOST_BEYOND = 0.2
"""The share of clips that may lie beyond the categories which can be scaled, and be placed at their end."""
NARROWEST = 1e-3


def thurstone_ml(answers: pd.DataFrame, *, dispersion: bool = False) -> Scale:
    """The ordered probit with one value per clip and shared boundaries, by maximum likelihood.

    With `dispersion`, each clip also has an SD of its own, and their geometric mean is the unit. Clips without a
    finite estimate are left out of the fit and then placed: those with all their ratings in an end category and, with
    `dispersion`, those whose ratings lie in two neighbouring categories or at the two ends.
    """
    return _scale(ML, partial(_fit_ml, dispersion=dispersion), answers)


def thurstone_classic(answers: pd.DataFrame) -> Scale:
    """The least-squares solution on the normal deviates of cumulative proportions, leaving out those of 0 and 1.

    A clip with all its ratings in one category has no deviate, and is placed afterwards. Leaving out deviates
    shrinks the scale by more than a boundary's sampling error, so the boundaries have no intervals.
    """
    return _scale(CLASSIC, _fit_classic, answers)


def thurstone_random(answers: pd.DataFrame) -> Scale:
    """The ordered probit in which clip values are drawn from a normal distribution, whose SD is `clip_sd`.

    The values are posterior means, so a clip with few ratings is drawn towards the middle.
    """
    return _scale(RANDOM, fit_random, answers)


def _scale(method: str, fit: Callable[[str, Tally], Scale], answers: pd.DataFrame) -> Scale:
    ratings = tally(answers)
    try:
        check_scalable(ratings)
        return fit(method, ratings)
    except NoScaleError as why:
        return undefined(method, ratings, str(why))


def _linked(ratings: Tally, usable: Array) -> tuple[Tally, Array]:
    """`ratings` within the run of categories that the `usable` clips tie together, and which clips reach into it.

    A category's width is finite only if some clip has ratings on both sides of it. Any other acts as an end.
    """
    if not usable.any():
        raise NoScaleError("no clip's ratings spread over enough categories")
    lowest, highest = ratings.extremes
    every = np.arange(len(ratings.categories))
    ends = every[~((lowest[usable, None] < every) & (highest[usable, None] > every)).any(axis=0)]
    run = np.bincount(ends.searchsorted(lowest[usable], side="right")).argmax()
    first, last = ends[run - 1], ends[run]
    inside = (highest > first) & (lowest < last)
    if ((lowest < first) | (highest > last))[~inside].sum() > max(1, MOST_BEYOND * len(inside)):
        gap = ratings.categories[first if (lowest < first).sum() > (highest > last).sum() else last]
        raise NoScaleError(f"too few clips have ratings on both sides of category {gap:g} to limit its width")
    return ratings.narrowed(first, last), inside


def _fit_ml(method: str, ratings: Tally, *, dispersion: bool) -> Scale:
    lowest, highest = ratings.extremes
    usable = (highest - lowest > 1) & ratings.counts[:, 1:-1].any(axis=1) if dispersion else lowest < highest
    ratings, core = _linked(ratings, usable)
    if dispersion:
        core &= usable & ratings.counts[:, 1:-1].any(axis=1)
    if len(empty := ratings.categories[~ratings.counts[core].any(axis=0)]):
        raise NoScaleError(f"category {empty[0]:g} holds no clip whose ratings vary enough to give its width")
    clips = np.zeros((len(core), 1 + dispersion))
    boundaries, clips[core], reached = _maximise(ratings.counts[core], dispersion=dispersion)
    clips[~core, 0] = place(ratings.counts[~core], boundaries)
    system = probit_system(ratings.counts, boundaries, clips, core)
    fit = measures_of_fit(ratings.counts[core], _deviates(boundaries, clips[core]), reached)
    values, limits = intervals(ratings, system, boundaries, clips)
    # Each clip's parameters use up some of the spread that is the unit, which stretches the scale. That is small
    # beside a clip's error but not beside a boundary's, so a boundary's interval also covers its unstretched place.
    excess = boundaries * (1 - np.sqrt(max(0, 1 - clips[core].size / ratings.counts[core].sum())))
    limits = limits.assign(low=limits["low"] - excess.clip(min=0), high=limits["high"] - excess.clip(max=0))
    return Scale(method, values, limits, **fit)


def _deviates(boundaries: Array, clips: Array) -> Array:
    return (boundaries - clips[:, :1]) / np.exp(clips[:, 1:].sum(axis=1, keepdims=True))


def _maximise(counts: Array, *, dispersion: bool) -> tuple[Array, Array, float]:
    """Fisher scoring, halving any step that loses. Returns the boundaries, the clips and the log-likelihood."""
    boundaries = _maximise(counts, dispersion=False)[0] if dispersion else pooled_boundaries(counts)
    clips = np.c_[likeliest(counts, boundaries)[0], np.zeros((len(counts), int(dispersion)))]
    reached = log_likelihood(counts, _deviates(boundaries, clips))
    for _ in range(500):
        system = probit_system(counts, boundaries, clips, np.ones(len(counts), bool))
        own, shared = (counts[:, None] @ system.own)[:, 0], np.tensordot(counts, system.shared, 2)
        to_clips, to_boundaries = system.solve(own, shared)
        if np.vdot(own, to_clips) + shared @ to_boundaries < 1e-11 * len(counts):
            origin, unit = clips[:, 0].mean(), clips[:, 1:].sum(axis=1).mean()
            values = (clips[:, 0] - origin) / np.exp(unit)
            return (boundaries - origin) / np.exp(unit), np.c_[values, clips[:, 1:] - unit], reached
        for length in 0.5 ** np.arange(30) / max(1, np.abs(to_clips[:, 1:]).max(initial=0)):
            tried = boundaries + length * to_boundaries, clips + length * to_clips
            if (np.diff(tried[0]) > 0).all() and (found := log_likelihood(counts, _deviates(*tried))) > reached:
                (boundaries, clips), reached = tried, found
                break
        else:
            break
        if np.abs(clips[:, 1:]).max(initial=0) > 5:
            break
    raise NoScaleError("the likelihood has no maximum at finite values")


def _fit_classic(method: str, ratings: Tally) -> Scale:
    ratings, _ = _linked(ratings, np.less(*ratings.extremes))
    core = np.less(*ratings.extremes)
    counts, listeners = ratings.counts, ratings.listeners[:, None]
    lowest, highest = ratings.extremes
    steps = np.arange(counts.shape[1] - 1)
    usable = (lowest[:, None] <= steps) & (steps < highest[:, None])
    shares = np.where(usable, counts.cumsum(axis=1)[:, :-1] / listeners, 0.5)
    z = ndtri(shares)

    at_or_below = np.arange(counts.shape[1])[:, None] <= steps
    moves = (at_or_below - shares[:, None]) * (usable / (listeners * density(z)))[:, None]
    system = System(
        own=-moves.sum(axis=2, keepdims=True),
        shared=moves,
        blocks=np.maximum(usable.sum(axis=1), 1.0)[:, None, None],
        border=-1.0 * usable[:, None],
        corner=np.diag(usable.sum(axis=0)),
        core=core,
        slack=np.ones((len(steps), 1)),
    )
    _, boundaries = system.solve(-z.sum(axis=1, keepdims=True), z.sum(axis=0))
    # Around a rarely used category, least squares can put two boundaries out of order.
    boundaries = scipy.optimize.isotonic_regression(boundaries - NARROWEST * steps).x + NARROWEST * steps
    clips = ((boundaries - z) * usable).sum(axis=1, keepdims=True) / system.blocks[:, 0]
    origin = clips[core].mean()
    clips, boundaries = clips - origin, boundaries - origin
    clips[~core, 0] = place(counts[~core], boundaries)

    # A placed clip has no equation here, so its error is that of the likelihood which placed it.
    placing = probit_system(counts[~core], boundaries, clips[~core], core[~core])
    own, border = system.own.copy(), system.border.copy()
    own[~core], border[~core] = placing.own / placing.blocks, placing.coupling
    fitted = _deviates(boundaries, clips[core])
    fit = measures_of_fit(counts[core], fitted, log_likelihood(counts[core], fitted))
    values, limits = intervals(ratings, replace(system, own=own, border=border), boundaries, clips)
    return Scale(method, values, limits.assign(low=np.nan, high=np.nan), **fit)

"""Successive categories with clip values as a random effect, by maximum marginal likelihood."""

import math

import numpy as np
import scipy
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import logsumexp

from earmark_analysis.stats.thurstone_errors import intervals, probit_system
from earmark_analysis.stats.thurstone_model import (
    Array,
    NoScaleError,
    Scale,
    Tally,
    density,
    likeliest,
    measures_of_fit,
    pooled_boundaries,
    probabilities,
)

NODES = 15
"""Points of the adaptive Gauss–Hermite rule that integrates over each clip's value."""

_POINTS, _WEIGHTS = hermegauss(NODES)
_LOG_WEIGHTS = np.log(_WEIGHTS / math.sqrt(2 * math.pi)) + _POINTS**2 / 2
_LOG_SD = (math.log(0.01), math.log(30))


def fit_random(method: str, ratings: Tally) -> Scale:
    # Clips with the same counts have the same posterior, and with few ratings each there are few such patterns.
    patterns, pattern, copies = np.unique(ratings.counts, axis=0, return_inverse=True, return_counts=True)
    start = math.sqrt(2) * pooled_boundaries(ratings.counts)
    found = scipy.optimize.minimize(
        _loss,
        np.r_[start[0], np.log(np.diff(start)), 0],
        args=(patterns, copies / ratings.counts.sum()),
        jac=True,
        method="L-BFGS-B",
        bounds=[(None, None), *[(-12, 5)] * (len(start) - 1), _LOG_SD],
        options={"ftol": 1e-12, "gtol": 1e-7, "maxcor": 30},
    )
    boundaries, sd = _unpack(found.x)
    if found.x[-1] > _LOG_SD[1] - 0.5:
        raise NoScaleError("listeners agree so closely that the spread of the clips has no finite estimate")
    if found.x[-1] < _LOG_SD[0] + 1:
        raise NoScaleError("the clips differ no more than chance would make them")

    nodes, weights, marginal, _ = _posterior(patterns, boundaries, sd)
    values = (weights * nodes).sum(axis=1)[pattern]
    boundaries, clips = boundaries - values.mean(), (values - values.mean())[:, None]
    system = probit_system(ratings.counts, boundaries, clips, np.ones(len(clips), bool), precision=sd**-2)
    fit = measures_of_fit(ratings.counts, boundaries - clips, float(copies @ marginal))
    return Scale(method, *intervals(ratings, system, boundaries, clips), clip_sd=sd, **fit)


def _unpack(parameters: Array) -> tuple[Array, float]:
    """The boundaries and the SD, from the first boundary, the logarithms of the gaps and that of the SD."""
    return np.r_[parameters[0], np.exp(parameters[1:-1])].cumsum(), math.exp(parameters[-1])


def _posterior(counts: Array, boundaries: Array, sd: float) -> tuple[Array, Array, Array, Array]:
    """For each clip: nodes, their posterior weights, its log marginal likelihood, and the categories' chances there."""
    modes, curvature = likeliest(counts, boundaries, sd**-2)
    widths = np.maximum(curvature, sd**-2)[:, None] ** -0.5
    nodes = modes[:, None] + widths * _POINTS
    chances = probabilities(boundaries - nodes[..., None])
    joint = (np.log(chances) @ counts[..., None])[..., 0] - (nodes / sd) ** 2 / 2 + np.log(widths / sd) + _LOG_WEIGHTS
    marginal = logsumexp(joint, axis=1)
    return nodes, np.exp(joint - marginal[:, None]), marginal, chances


def _loss(parameters: Array, counts: Array, shares: Array) -> tuple[float, Array]:
    """Minus the log-likelihood per rating, and its gradient: the posterior mean of the gradient for known values."""
    boundaries, sd = _unpack(parameters)
    nodes, weights, marginal, chances = _posterior(counts, boundaries, sd)
    weights = weights * shares[:, None]
    pulls = -np.diff(counts[:, None] / chances) * density(boundaries - nodes[..., None])
    from_above = np.tensordot(weights, pulls, 2)[::-1].cumsum()[::-1]
    gradient = np.r_[from_above * np.r_[1, np.diff(boundaries)], (weights * ((nodes / sd) ** 2 - 1)).sum()]
    return -float(shares @ marginal), -gradient

"""The linear algebra of Thurstone fits: Newton steps, and intervals that cluster on listeners.

Clips meet only through the boundaries, so the information matrix is block-diagonal with a thin border. Eliminating
the blocks leaves a matrix as small as the number of boundaries, and the work grows with the number of clips.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtri, stdtrit

from earmark_analysis.stats.estimate import UPPER
from earmark_analysis.stats.thurstone_model import Array, Tally, across, density, probabilities

MODEL_LISTENERS = 3
"""A clip's clustered variance is pooled with the model's, which counts as this many listeners."""


@dataclass(frozen=True, eq=False)
class System:
    """A fit's estimating equations, linearised. Each clip has p parameters: its value, then perhaps its log SD.

    `own` (clips, categories, p) and `shared` (clips, categories, boundaries) are what one rating adds to the equations
    of its clip and of the boundaries. `blocks` (clips, p, p), `border` (clips, p, boundaries) and `corner` are the
    information. Only the clips in `core` bear on the boundaries. `slack` holds the changes to the boundaries that no
    data can detect, such as a shift of the origin, as columns. `precision` is that of a prior on the clips' values.
    """

    own: Array
    shared: Array
    blocks: Array
    border: Array
    corner: Array
    core: Array
    slack: Array
    precision: float = 0

    @cached_property
    def inverse(self) -> Array:
        return np.linalg.inv(self.blocks)

    @cached_property
    def coupling(self) -> Array:
        """How each clip's parameters fall as each boundary rises."""
        return self.inverse @ self.border

    @cached_property
    def reduced_inverse(self) -> Array:
        reduced = self.corner - np.tensordot(self.border[self.core], self.coupling[self.core], ((0, 1), (0, 1)))
        return np.linalg.pinv(reduced + self.slack @ self.slack.T, hermitian=True)

    def solve(self, own: Array, shared: Array) -> tuple[Array, Array]:
        """The changes to the clips and the boundaries that answer these right-hand sides."""
        boundaries = self.reduced_inverse @ (shared - np.tensordot(own[self.core], self.coupling[self.core], 2))
        return (self.inverse @ own[..., None])[..., 0] - self.coupling @ boundaries, boundaries


def probit_system(counts: Array, boundaries: Array, clips: Array, core: Array, precision: float = 0) -> System:
    """The likelihood's scores and expected information at `clips` (clips, p), with a normal prior on their values."""
    free = clips.shape[1] == 2
    sd = np.exp(clips[:, 1:]) if free else 1.0
    z = (boundaries - clips[:, :1]) / sd
    chances, rises = probabilities(z), density(z) / sd
    own = np.stack([-across(rises), *([-across(z * rises * sd) * core[:, None]] if free else [])], axis=-1)
    own /= chances[..., None]
    shared = across(np.eye(len(boundaries))).T * rises[:, None, :] / chances[..., None]
    expected = (counts.sum(axis=1, keepdims=True) * chances)[..., None]
    weighted = (own * expected).transpose(0, 2, 1)
    origin = np.ones((len(boundaries), 0 if precision else 1))
    return System(
        own=own,
        shared=shared,
        blocks=weighted @ own + (precision + 1e-10) * np.eye(clips.shape[1]),
        border=weighted @ shared,
        corner=np.tensordot(shared * (expected * core[:, None, None]), shared, ((0, 1), (0, 1))),
        core=core,
        slack=np.c_[origin, boundaries] if free else origin,
        precision=precision,
    )


def intervals(ratings: Tally, system: System, boundaries: Array, clips: Array) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `clips` and `boundaries` of a `Scale`.

    The sandwich variance sums each listener's influence before squaring it, so it holds where listeners differ in bias
    or in range. From a handful of listeners it is erratic, and zero if they agree, so a clip's is pooled with the
    model's, and a boundary's interval is no narrower than the model's.
    """
    values, core = clips[:, 0], system.core
    sd = np.exp(clips[:, 1]) if clips.shape[1] == 2 else np.ones(len(clips))
    own, shared, loadings = _influence(system, boundaries, clips)
    n, listeners = len(values), ratings.listener.max() + 1
    cells = ratings.listener, ratings.clip * own.shape[1] + ratings.category

    def clustered(weights: Array) -> Array:
        return _variance(sparse.csr_array((weights, cells), shape=(listeners, own.size)), own, shared, loadings)

    expected = ratings.listeners[:, None] * probabilities((boundaries - values[:, None]) / sd[:, None])
    modelled = _variance(sparse.diags_array(np.sqrt(expected).ravel(), format="csr"), own, shared, loadings)

    freedom = np.where(core, ratings.listeners - 1, 0)
    pooled = MODEL_LISTENERS * modelled[:n] + (freedom + 1) * clustered(ratings.weight)[:n]
    shrunk = system.precision * system.inverse[:, 0, 0]  # the prior's share in a value; its pull is an error too
    variance = pooled / (MODEL_LISTENERS + freedom) + shrunk * system.inverse[:, 0, 0]
    satterthwaite = (MODEL_LISTENERS + freedom) ** 2 / np.maximum(freedom, 1e-3)
    clip_margin = stdtrit(satterthwaite, UPPER) * np.sqrt(variance)

    # A clip's value absorbs this much of each of its listeners' bias, which the boundaries' errors must get back.
    leverage = np.minimum((1 - shrunk) / ratings.listeners, 0.5)
    boundary_margin = np.maximum(
        stdtrit(max(listeners - 1, 1), UPPER) * np.sqrt(clustered(ratings.weight / (1 - leverage[ratings.clip]))[n:]),
        ndtri(UPPER) * np.sqrt(modelled[n:]),
    )

    def limits(value: Array, half: Array) -> dict[str, Array]:
        return {"value": value, "low": value - half, "high": value + half}

    names = {"clip": ratings.clips, "n": ratings.listeners}
    sides = {"below": ratings.categories[:-1], "above": ratings.categories[1:]}
    return (
        pd.DataFrame(names | limits(values, clip_margin) | {"dispersion": sd, "placed": ~core}),
        pd.DataFrame(sides | limits(boundaries, boundary_margin)),
    )


def _influence(system: System, boundaries: Array, clips: Array) -> tuple[Array, Array, Array]:
    """One rating moves its own clip by `own`, and every clip and boundary by `loadings @ shared`, centring included."""
    core, p = system.core, clips.shape[1]
    own = system.own @ system.inverse
    shared = np.concatenate([(system.shared - own @ system.border) @ system.reduced_inverse, own / core.sum()], axis=-1)
    shared[~core] = 0
    places = np.r_[clips[:, 0], boundaries]
    centring = -np.c_[np.ones(len(places)), places][:, :p]
    following = np.r_[-system.coupling[:, 0], np.eye(len(boundaries))] - centring @ system.coupling[core].mean(axis=0)
    return own[..., 0], shared.reshape(-1, shared.shape[-1]), np.c_[following, centring]


def _variance(clusters: sparse.csr_array, own: Array, shared: Array, loadings: Array) -> Array:
    """The sum of the squared influences of `clusters` (rows of weights over cells), on each clip and then boundary."""
    clips, categories = own.shape
    by_clip = sparse.csr_array((own.ravel(), np.arange(clips).repeat(categories), np.arange(own.size + 1)))
    alone, together = clusters @ by_clip, clusters @ shared
    variance = (loadings @ (together.T @ together) * loadings).sum(axis=1)
    variance[:clips] += np.bincount(alone.indices, alone.data**2, clips)
    variance[:clips] += 2 * (alone.T @ together * loadings[:clips]).sum(axis=1)
    return np.maximum(variance, 0)

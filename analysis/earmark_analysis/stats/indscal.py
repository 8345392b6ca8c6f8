"""Multidimensional scaling with individual differences (INDSCAL), by minimising stress with SMACOF.

Listener i's distance between clips j and k is √(Σᵣ wᵢᵣ (xⱼᵣ − xₖᵣ)²): everyone shares the space x, and gives its
dimensions weights w of their own. With one listener this is ordinary metric scaling. Dissimilarities are taken at the
ratio level, each listener's scaled to a mean square of 1. Pairs that a listener did not judge carry no weight.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse import csgraph

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, silent

Array = NDArray[Any]

MOST_RESTARTS = 10
RESTART_BUDGET = 60_000
"""Random starts are tried while they add up to no more dissimilarities than this."""


@dataclass(frozen=True, eq=False)
class Configuration:
    """`coordinates` by clip and `weights` by listener, with columns `dim1, dim2, …` from the widest to the narrowest.

    Each dimension's weights average 1. `stress` is Kruskal's stress-1, and `listener_stress` is each listener's own.
    `starts` is the number of starting configurations that were tried.
    """

    coordinates: pd.DataFrame
    weights: pd.DataFrame
    stress: float
    listener_stress: pd.Series
    starts: int


def indscal(
    dissimilarities: pd.DataFrame, dimensions: int = 3, *, seed: int = 0, progress: Progress = silent
) -> list[Configuration]:
    """Fit spaces of 1 to `dimensions` dimensions to `listener, clip, other, value`, and return them in that order.

    Repeats and both orders of a pair are averaged. A listener whose values are all 0 is left out. Each space is the
    best from classical scaling, from the space before it and, for small tables, from random starts.
    """
    problem = _Problem(dissimilarities)
    if not 1 <= dimensions < len(problem.clips):
        raise InputError(f"{len(problem.clips)} clips cannot fill {dimensions} dimensions. Ask for fewer.")
    classical = problem.classical(dimensions)
    restarts = min(MOST_RESTARTS, RESTART_BUDGET // len(problem.values))
    tolerance = max(1e-8, 2e-10 * len(problem.values))  # a large table's stress is flat long before it stops falling
    found, best = [], np.empty((len(problem.clips) + len(problem.listeners), 0))
    for size in range(1, dimensions + 1):
        progress((size - 1) / dimensions, f"Fitting a space of {size} dimension{'s' * (size > 1)}")
        random = np.random.default_rng([seed, size])
        spaces = [classical[:, :size], *random.normal(size=(restarts, len(classical), size)) / np.sqrt(2 * size)]
        starts = [np.r_[space, np.ones((len(problem.listeners), size))] for space in spaces]
        if size > 1:
            starts.append(np.c_[best, np.r_[0.3 * classical[:, size - 1], np.ones(len(problem.listeners))]])
        roughly = [problem.descend(start, max(1e-4, 50 * tolerance)) for start in starts]
        best = problem.descend(min(roughly, key=lambda fit: fit[1])[0], tolerance)[0]
        found.append(problem.configuration(best, len(starts)))
    return found


def pair_means(dissimilarities: pd.DataFrame) -> pd.DataFrame:
    """`listener, clip, other, value`, sorted, with one row for each listener and unordered pair of different clips."""
    given = dissimilarities[dissimilarities["value"].notna()]
    codes, clips = pd.factorize(pd.concat([given["clip"], given["other"]]), sort=True)
    first, second = np.sort(codes.reshape(2, -1), axis=0)
    listener, listeners = pd.factorize(given["listener"], sort=True)
    keys = (listener * len(clips) + first) * len(clips) + second
    values = pd.Series(given["value"].to_numpy(dtype=float), keys)[first != second]
    means = values.sort_values().groupby(level=0).mean()
    listener, first, second = np.unravel_index(means.index.to_numpy(), (len(listeners), len(clips), len(clips)))
    return pd.DataFrame(
        {"listener": listeners[listener], "clip": clips[first], "other": clips[second], "value": means.to_numpy()}
    )


def linked_sets(pairs: pd.DataFrame) -> pd.Series:
    """For each clip in `clip, other`, the number of its set, from 1. No chain of pairs joins two sets."""
    codes, clips = pd.factorize(pd.concat([pairs["clip"], pairs["other"]]), sort=True)
    graph = sparse.coo_array((np.ones(len(pairs)), tuple(codes.reshape(2, -1))), shape=(len(clips), len(clips)))
    return pd.Series(csgraph.connected_components(graph, directed=False)[1] + 1, clips)


class _Problem:
    """The judged pairs. A state stacks the clips' coordinates on the square roots of the listeners' weights."""

    def __init__(self, dissimilarities: pd.DataFrame) -> None:
        rows = pair_means(dissimilarities)
        if (rows["value"] < 0).any():
            raise InputError("A dissimilarity is negative. Shift the scale so that 0 means no difference.")
        size = np.sqrt((rows["value"] ** 2).groupby(rows["listener"]).transform("mean"))
        rows = rows.assign(value=rows["value"] / size)[size > 0]
        if rows.empty:
            raise InputError("No two different clips have a dissimilarity above 0, so there is no space to fit.")
        sets = linked_sets(rows)
        if sets.max() > 1:
            raise InputError(f"The clips fall into {sets.max()} sets that no pair links. Fit each set alone.")
        self.clips, self.values = sets.index, rows["value"].to_numpy()
        self.listener, self.listeners = pd.factorize(rows["listener"])
        first, second = (self.clips.get_indexer(rows[side]) for side in ("clip", "other"))
        pairs, self.pair = np.unique(first * len(self.clips) + second, return_inverse=True)
        self.first, self.second = np.divmod(pairs, len(self.clips))
        self.cell = self.listener * len(pairs) + self.pair
        self.dense = len(self.listeners) * len(pairs) < 4 * len(self.values) + 20_000
        self.row_starts = np.r_[0, np.bincount(self.listener).cumsum()]
        self.judged = self._by_listener(np.ones(len(rows)))
        ends = np.r_[self.first, self.second], np.tile(np.arange(len(pairs)), 2)
        self.incidence = sparse.csr_array((np.repeat([1.0, -1.0], len(pairs)), ends))
        # If everyone judged the same pairs, all dimensions share one Laplacian up to a factor.
        alike = len(self.values) == len(self.listeners) * len(pairs)
        self.shared_inverse = np.linalg.inv(self._laplacian(np.ones(len(pairs)))) if alike else None

    def _by_listener(self, values: Array) -> Any:
        shape = len(self.listeners), len(self.first)
        if not self.dense:
            return sparse.csr_array((values, self.pair, self.row_starts), shape=shape)
        matrix = np.zeros(shape)
        matrix.ravel()[self.cell] = values
        return matrix

    def _square(self, by_pair: Array) -> Array:
        matrix = np.zeros((*by_pair.shape[:-1], len(self.clips), len(self.clips)))
        matrix[..., self.first, self.second] = matrix[..., self.second, self.first] = by_pair
        return matrix

    def _laplacian(self, by_pair: Array) -> Array:
        """With a constant added, which makes it invertible and keeps the space centred."""
        matrix = self._square(by_pair)
        sums = matrix.sum(axis=-1, keepdims=True)
        return sums * np.eye(len(self.clips)) - matrix + by_pair.mean(axis=-1)[..., None, None]

    def classical(self, dimensions: int) -> Array:
        """Torgerson's scaling of the mean squared dissimilarities. An unjudged pair takes the shortest path."""
        means = self._square(np.sqrt(np.bincount(self.pair, self.values**2) / np.bincount(self.pair)) + 1e-6)
        if np.count_nonzero(means) < means.size - len(means):
            means = np.where(means > 0, means, csgraph.shortest_path(means, directed=False))
        products = -(means**2) / 2
        products -= products.mean(axis=0) + products.mean(axis=1, keepdims=True) - products.mean()
        variances, axes = linalg.eigh(products, subset_by_index=(len(means) - dimensions, len(means) - 1))
        return (axes * np.sqrt(variances.clip(1e-6)))[:, ::-1]

    def distances(self, state: Array) -> tuple[Array, Array]:
        """The fitted value of each dissimilarity, and the differences along each dimension, by pair."""
        space, roots = state[: len(self.clips)], state[len(self.clips) :]
        gaps = np.array([axis.take(self.first) - axis.take(self.second) for axis in space.T.copy()])
        if self.dense:
            return np.sqrt(np.dot(roots**2, gaps**2).take(self.cell)), gaps
        squares = np.einsum("rn,rn->n", (roots.T**2).take(self.listener, axis=1), (gaps**2).take(self.pair, axis=1))
        return np.sqrt(squares), gaps

    def step(self, state: Array) -> tuple[Array, float]:
        """One majorisation step, which never raises stress, and the squared stress before it."""
        fitted, gaps = self.distances(state)
        errors = self.values - fitted
        ratios = self._by_listener(self.values / np.maximum(fitted, 1e-12))
        roots, squares = np.abs(state[len(self.clips) :]), (gaps**2).T
        targets = roots * (ratios @ squares) / np.maximum(self.judged @ squares, 1e-100)
        # A weight at exactly 0 could never grow again.
        targets = np.maximum(targets, 1e-4 * targets.max(axis=0) + 1e-12)
        pulls = self.incidence @ ((roots * targets).T @ ratios * gaps).T
        if self.shared_inverse is not None:
            space = self.shared_inverse @ pulls / (targets**2).sum(axis=0)
        else:
            space = np.linalg.solve(self._laplacian(targets.T**2 @ self.judged), pulls.T[..., None])[..., 0].T
        return np.concatenate([space, targets]), float(errors @ errors) / len(errors)

    def descend(self, state: Array, tolerance: float) -> tuple[Array, float]:
        """Step until stress settles, extrapolating from each two steps (SQUAREM) wherever that lowers it further."""
        last, reach = np.inf, 4.0
        for _ in range(300):
            once, loss = self.step(state)
            if last - loss < tolerance * max(loss, 1e-4):
                break
            twice, loss_once = self.step(once)
            change, bend = once - state, twice - 2 * once + state
            length = np.clip(np.linalg.norm(change) / (np.linalg.norm(bend) + 1e-100), 1, reach)
            leapt, loss_leapt = self.step(state + 2 * length * change + length**2 * bend)
            state, reach = (leapt, min(2 * reach, 1e3)) if loss_leapt <= loss_once else (twice, max(length / 4, 1))
            last = loss
        return state, loss

    def configuration(self, state: Array, starts: int) -> Configuration:
        squares = (self.values - self.distances(state)[0]) ** 2
        weights = state[len(self.clips) :] ** 2
        space = state[: len(self.clips)] * np.sqrt(weights.mean(axis=0))
        space, weights = space - space.mean(axis=0), weights / weights.mean(axis=0)
        if np.allclose(weights, 1, atol=1e-4):  # only differences between listeners fix the axes
            space = space @ np.linalg.eigh(space.T @ space)[1]
        order = np.argsort(-(space**2).sum(axis=0), kind="stable")
        space *= np.sign(space[np.abs(space).argmax(axis=0), np.arange(len(order))])
        names = [f"dim{number + 1}" for number in range(len(order))]
        listeners = self.listeners.rename("listener")
        return Configuration(
            coordinates=pd.DataFrame(space[:, order], self.clips.rename("clip"), names),
            weights=pd.DataFrame(weights[:, order], listeners, names),
            stress=float(np.sqrt(squares.mean())),
            listener_stress=pd.Series(
                np.sqrt(np.bincount(self.listener, squares) / np.diff(self.row_starts)), listeners
            ),
            starts=starts,
        )

"""Whether the classes differ on each component of a projection, tested on one value per clip."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.projections.base import Projection
from earmark_analysis.progress import Progress, silent

PERMUTATIONS = 1999
VALUES_AT_ONCE = 100_000


@dataclass(frozen=True)
class Components:
    """A projection's value for each clip (clips, components), and each component's test.

    `statistics` is Mann–Whitney's U of the first class, or Kruskal–Wallis's H for more than two classes.
    A component on which all clips are equal has no test: its p is NaN.
    """

    method: Projection
    labels: np.ndarray
    values: np.ndarray
    statistics: np.ndarray
    p: np.ndarray
    p_from: str

    @property
    def names(self) -> list[str]:
        return [f"{self.method.component}{index + 1}" for index in range(self.values.shape[1])]


def compare_classes(
    method: Projection,
    data: Dataset,
    values: np.ndarray,
    seed: int,
    progress: Progress = silent,
    permutations: int = PERMUTATIONS,
) -> Components:
    """Test each column of `values`, which are the clips' centroids under `method` fitted to `data`.

    A supervised projection has been turned to separate these very labels, so the rank test's own p is far too
    small: its p comes from permuting the labels and refitting. Grouped clips are not independent, so theirs comes
    from permutations that respect the groups. Otherwise p is the rank test's own.
    """
    varies = np.ptp(values, axis=0) > 0
    samples = [values[data.labels == label][:, varies] for label in range(len(data.classes))]
    statistics, p = np.full((2, values.shape[1]), np.nan)
    if varies.any():
        outcome = stats.mannwhitneyu(*samples) if len(samples) == 2 else stats.kruskal(*samples)
        statistics[varies], p[varies] = outcome.statistic, outcome.pvalue
    p_from = "rank test"
    if method.supervised or data.grouped:
        p[varies] = _permutation_p(method, data, values, seed, progress, permutations)[varies]
        p_from = "permutation with refitting" if method.supervised else "permutation"
    return Components(method, data.labels, values, statistics, p, p_from)


def label_shuffler(labels: np.ndarray, groups: np.ndarray, random: np.random.Generator) -> Callable[[], np.ndarray]:
    """Draw labels as chance could have: groups of one class trade labels whole, and mixed groups shuffle inside."""
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    mixed = np.bincount(group, labels != labels[first][group]) > 0
    pure = np.flatnonzero(~mixed)
    inside = np.flatnonzero(mixed[group])
    inside = inside[np.argsort(group[inside], kind="stable")]

    def draw() -> np.ndarray:
        by_group = labels[first]
        by_group[pure] = random.permutation(by_group[pure])
        drawn = by_group[group]
        drawn[inside] = labels[inside[np.argsort(group[inside] + random.random(len(inside)))]]
        return drawn

    return draw


def _permutation_p(
    method: Projection, data: Dataset, values: np.ndarray, seed: int, progress: Progress, permutations: int
) -> np.ndarray:
    draw = label_shuffler(data.labels, data.groups, np.random.default_rng(seed))
    ranks = stats.rankdata(values, axis=0)
    observed = _separation(ranks, data.labels)
    as_large = np.zeros(len(observed))
    batch = max(1, min(200, VALUES_AT_ONCE // values.size))
    for start in range(0, permutations, batch):
        progress(start / permutations, f"Permuting labels for {method.title}")
        drawn = [draw() for _ in range(min(batch, permutations - start))]
        if method.supervised:
            refits = (method.fit(replace(data, labels=labels).without(), seed) for labels in drawn)
            ranked = stats.rankdata([method.place(weights, data.clips) for weights in refits], axis=1)
        else:
            ranked = np.broadcast_to(ranks, (len(drawn), *ranks.shape))
        for own_ranks, labels in zip(ranked, drawn, strict=True):
            as_large += _separation(own_ranks, labels) >= observed * (1 - 1e-12)
    return (as_large + 1) / (permutations + 1)


def _separation(ranks: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The ranks' sum of squares between classes. It orders outcomes as H does, and for two classes as two-sided U."""
    member = np.eye(labels.max() + 1)[labels].T
    return (np.square(member @ (ranks - (len(labels) + 1) / 2)) / member.sum(axis=1)[:, None]).sum(axis=0)

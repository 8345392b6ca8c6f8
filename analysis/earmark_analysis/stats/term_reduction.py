"""Reducing a list of terms, from the signed correlations between their profiles over clips."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from earmark_analysis.errors import InputError
from earmark_analysis.stats.indscal import Configuration, indscal

FEWEST_CLIPS = 5
"""A correlation over fewer clips is undefined."""
PRUNE_ABOVE = 0.85
OPPOSITE_BELOW = -0.8
LOOSEST_CLUSTER = 0.5
"""Unless a number of clusters is given, groups of terms with a lower mean correlation are never merged."""


def term_correlations(profiles: pd.DataFrame) -> pd.DataFrame:
    """Pearson's r between the columns of a table of clips by terms, each over the clips that have both."""
    varying = profiles.loc[:, profiles.std() > 1e-12]
    return varying.corr(min_periods=FEWEST_CLIPS).reindex(index=profiles.columns, columns=profiles.columns).round(12)


def prune(matrix: pd.DataFrame, preferred: Sequence[str], above: float = PRUNE_ABOVE) -> dict[str, str]:
    """Go through the terms in `preferred`, dropping each that correlates over `above` with one already kept.

    Returns the dropped terms, each with the kept term that is closest to it. Opposites are not redundant.
    """
    kept: list[str] = []
    dropped: list[str] = []
    for term in preferred:
        (dropped if (matrix.loc[term, kept] > above).any() else kept).append(term)
    return {term: str(matrix.loc[term, kept].idxmax()) for term in dropped}


def opposite_pairs(matrix: pd.DataFrame, below: float = OPPOSITE_BELOW) -> list[tuple[str, str, float]]:
    """Pairs that correlate under `below`, taken from the most negative up. No term is in two pairs."""
    values = matrix.to_numpy()
    first, second = np.nonzero(np.triu(values < below, 1))
    pairs, taken = [], set[int]()
    for r, one, other in sorted(zip(values[first, second], first.tolist(), second.tolist(), strict=True)):
        if not taken & {one, other}:
            taken |= {one, other}
            pairs.append((matrix.index[one], matrix.index[other], float(r)))
    return pairs


def term_tree(matrix: pd.DataFrame) -> NDArray[Any]:
    """SciPy's linkage of two or more terms: average linkage on 1 − r. An undefined correlation counts as 0."""
    return hierarchy.linkage(squareform(_distances(matrix)), "average")


def cut_tree(matrix: pd.DataFrame, tree: NDArray[Any], clusters: int | None = None) -> pd.Series:
    """Each term's cluster, from 0. With None, the number of clusters is the one with the widest mean silhouette."""
    size = len(matrix)
    if clusters is not None and not 1 <= clusters <= size:
        raise InputError(f"{size} terms cannot make {clusters} clusters. Give a number from 1 to {size}.")
    merges = int((tree[:, 2] <= 1 - LOOSEST_CLUSTER).sum()) if clusters is None else size - clusters
    labels = np.arange(size)
    sums = _distances(matrix)  # from each term to each cluster; a merged cluster takes over its first part's column
    columns = list(range(size))
    best, widest = labels, 0.0
    for first, second in tree[:merges, :2].astype(int):
        columns.append(columns[first])
        labels = np.where(labels == columns[second], columns[first], labels)
        sums[:, columns[first]] += sums[:, columns[second]]
        if clusters is not None:
            best = labels
        elif (width := _silhouette(sums, labels)) > widest:
            best, widest = labels, width
    return pd.Series(pd.factorize(best)[0], matrix.index)


def term_map(matrix: pd.DataFrame, *, seed: int = 0) -> Configuration:
    """Three or more terms in two dimensions, by metric scaling of √(1 − r): the distance between standard profiles."""
    first, second = np.triu_indices(len(matrix), 1)
    pairs = {"listener": "", "clip": matrix.index[first], "other": matrix.index[second]}
    return indscal(pd.DataFrame(pairs | {"value": np.sqrt(_distances(matrix)[first, second] + 1e-9)}), 2, seed=seed)[-1]


def _distances(matrix: pd.DataFrame) -> NDArray[Any]:
    distances = (1 - matrix.fillna(0).to_numpy()).clip(0)
    np.fill_diagonal(distances, 0)
    return distances


def _silhouette(sums: NDArray[Any], labels: NDArray[Any]) -> float:
    """Rousseeuw's mean width, in which a term alone counts 0. One cluster is compared with unrelated terms."""
    sizes, terms = np.bincount(labels, minlength=len(labels)), np.arange(len(labels))
    within = sums[terms, labels] / np.maximum(sizes[labels] - 1, 1)
    used = np.flatnonzero(sizes)
    between = np.where(labels[:, None] == used, np.inf, sums[:, used] / sizes[used]).min(axis=1) if len(used) > 1 else 1
    return float(np.mean((sizes[labels] > 1) * (between - within) / np.maximum(np.maximum(between, within), 1e-12)))

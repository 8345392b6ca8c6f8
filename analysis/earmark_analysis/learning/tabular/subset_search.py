"""The smallest set of descriptors that tells classes apart, found without regard to the classifier."""

import hashlib
import threading
from dataclasses import replace

import numpy as np

from earmark_analysis.learning.learners.base import Rows
from earmark_analysis.progress import Progress, silent, span

SHORTLIST = 20
MOST_ROWS = 500
SOFTENING = 0.05
"""Added to a squared distance in z-scores, so that one very near row does not outvote all the others."""
REMEMBERED = 64

_found: dict[bytes, list[list[int]]] = {}
_lock = threading.Lock()


def own_subsets(rows: Rows, most: int, gain: float, seed: int, progress: Progress = silent) -> list[list[int]]:
    """For each class, its subset against the rest: none if it has no rows, or all of them.

    Recent answers are remembered by a hash of all that they depend on, so classifiers on one fold share a search.
    """
    digest = hashlib.sha256(repr((rows.x.shape, rows.classes, most, gain, seed)).encode())
    for array in (rows.x, rows.y, rows.groups):
        digest.update(np.ascontiguousarray(array))
    key = digest.digest()
    if (subsets := _found.get(key)) is None:
        shares = [span(progress, label / rows.classes, (label + 1) / rows.classes) for label in range(rows.classes)]
        subsets = [minimal_subset(against_rest(rows, at), most, gain, seed, share) for at, share in enumerate(shares)]
        with _lock:
            _found[key] = subsets
            if len(_found) > REMEMBERED:
                del _found[next(iter(_found))]
    return subsets


def against_rest(rows: Rows, label: int) -> Rows:
    return replace(rows, y=(rows.y == label).astype(int), classes=2)


def minimal_subset(rows: Rows, most: int, gain: float, seed: int, progress: Progress = silent) -> list[int]:
    """Add the column that most lowers the loss, until none lowers it by `gain`.

    The loss is half the Brier score, with classes weighted equally, of a vote among the rows of other groups, each by
    the inverse eighth power of its distance. It is computed for the columns that add most to a linear discriminant.
    """
    rows = rows.take(rows.sample(MOST_ROWS, seed))
    truth = (rows.y[:, None] == np.unique(rows.y)).astype(np.float32)
    if truth.shape[1] < 2:
        return []
    weights = truth @ (1 / truth.sum(axis=0)) / truth.shape[1]
    unexplained, targets = ((each - weights @ each) * np.sqrt(weights)[:, None] for each in (rows.x, truth))
    x, groups = rows.x.astype(np.float32), rows.groups if np.ptp(rows.groups) else np.arange(len(rows))
    distances = np.where(groups[:, None] == groups, np.inf, SOFTENING).astype(np.float32)

    def with_column(column: int) -> np.ndarray:
        return distances + np.square(x[:, column, None] - x[:, column])

    def loss(column: int) -> float:
        votes = np.square(np.square(1 / with_column(column))) @ truth
        return float(weights @ np.square(votes / votes.sum(axis=1, keepdims=True) - truth).sum(axis=1)) / 2

    subset: list[int] = []
    reached = np.inf
    while len(subset) < most:
        progress(len(subset) / most, "Finding the descriptors that each class needs")
        variances = np.square(unexplained).sum(axis=0)
        free = np.flatnonzero(variances > 1e-3)
        promise = np.square(targets.T @ unexplained).sum(axis=0)[free] / variances[free]
        losses = {column: loss(column) for column in free[np.argsort(-promise, kind="stable")[:SHORTLIST]].tolist()}
        if not losses or min(losses.values()) >= reached - gain:
            break
        best = min(losses, key=losses.__getitem__)
        subset.append(best)
        reached, distances = losses[best], with_column(best)
        unexplained -= np.outer(unexplained[:, best], unexplained[:, best] @ unexplained / variances[best])
    return subset

"""Ways to hold clips out. Each gives the rows of its test sets, and never divides a group.

`labels` are a data set's `strata`.
"""

import warnings

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

FOLDS = 5


def stratified_folds(labels: np.ndarray, groups: np.ndarray, seed: int, most: int = FOLDS) -> list[np.ndarray]:
    """Up to `most` folds that hold each clip once, with the classes as evenly spread as the groups allow."""
    count = min(most, len(np.unique(groups)), int(np.bincount(labels).max()))
    if count < 2:
        return leave_one_out(groups)
    # Groups are renumbered at random because older scikit-learn loses the stratification when it shuffles.
    shuffled = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # it is then missing from some test sets only
        folds = [test for _, test in StratifiedGroupKFold(count).split(labels, labels, shuffled)]
    return [test for test in folds if len(test)]


def leave_one_out(groups: np.ndarray) -> list[np.ndarray]:
    """One test set for each group, which is one for each clip where none are grouped."""
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)


def single_split(labels: np.ndarray, groups: np.ndarray, share: float, seed: int) -> np.ndarray:
    """One test set with `share` of each class, or as near as whole groups come. Each keeps a training clip."""
    sizes = np.bincount(labels)
    wanted = np.maximum(1, np.round(sizes * share))
    members = np.zeros((groups.max() + 1, len(sizes)))
    np.add.at(members, (groups, labels), 1)
    order = np.random.default_rng(seed).permutation(np.unique(groups))

    def miss(counts: np.ndarray) -> float:
        return float(np.square(counts - wanted).sum()) if (counts < sizes).all() else np.inf

    chosen, taken = [], np.zeros(len(sizes))
    for group in order:
        if miss(taken + members[group]) < miss(taken):
            chosen.append(group)
            taken += members[group]
    return np.flatnonzero(np.isin(groups, chosen or [min(order, key=lambda group: miss(members[group]))]))

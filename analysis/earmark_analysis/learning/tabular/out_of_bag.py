"""How well an entropy forest does on a few columns, judged by the trees that did not see a row's group."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np

from earmark_analysis.learning.learners.base import Rows
from earmark_analysis.progress import Progress

ROUNDS = ((0.1, 6), (0.3, 3), (1.0, 0))
"""The share of the trees that a candidate has by the end of each round, and how many at least go on."""
GOING_ON = 0.2


@dataclass(frozen=True)
class Tried:
    """A set of columns and its accuracy. `trees` scored it, or are 0 for a forest without limit."""

    columns: tuple[int, ...]
    accuracy: float
    balanced_accuracy: float
    trees: int


class OutOfBag:
    """Every candidate is grown on the same bootstrap samples of whole groups, so that luck favours none."""

    def __init__(self, rows: Rows, trees: int, seed: int) -> None:
        self._x, self._y, self._classes = rows.x.astype(np.float32), rows.y, rows.classes
        self._trees, self._seed = trees, seed
        groups = np.unique(rows.groups, return_inverse=True)[1]
        self._groups = groups if groups.any() else np.arange(len(rows))
        count = self._groups.max() + 1
        drawn = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), trees)
        self._bags = np.ascontiguousarray(drawn[:, self._groups], float)

    def scores(self, candidates: Sequence[tuple[int, ...]], progress: Progress) -> list[Tried]:
        """The best first. Candidates race: those that lag are given no more trees, and rank below those that are."""
        votes: dict[tuple[int, ...], np.ndarray | int] = dict.fromkeys(candidates, 0)
        ranked: list[Tried] = []
        grown, running = 0, list(candidates)
        for number, (share, fewest) in enumerate(ROUNDS):
            trees, tried = ceil(share * self._trees), []
            for at, columns in enumerate(running):
                progress((number + at / len(running)) / len(ROUNDS), f"Trying descriptors {len(columns)} at a time")
                if len(columns) == 1:
                    tried.append(self._tried(columns, self.votes(columns), 0))
                else:
                    votes[columns] = own = votes[columns] + self._grown(columns, grown, trees)
                    tried.append(self._tried(columns, own, trees))
            ranked[: len(tried)] = sorted(tried, key=lambda each: -each.accuracy)
            grown, running = trees, [each.columns for each in ranked[: max(fewest, int(GOING_ON * len(tried)))]]
        return ranked

    def votes(self, columns: tuple[int, ...]) -> np.ndarray:
        """(rows, classes), as a finalist has them. A row that was in every bag has none."""
        if len(columns) == 1:
            return self._nearest(self._x[:, columns[0]])
        ends = [0, *(ceil(share * self._trees) for share, _ in ROUNDS)]
        return np.sum([self._grown(columns, *stretch) for stretch in pairwise(ends)], axis=0)

    def _tried(self, columns: tuple[int, ...], votes: np.ndarray, trees: int) -> Tried:
        leading = votes == votes.max(axis=1, keepdims=True)
        right = leading[np.arange(len(votes)), self._y] / leading.sum(axis=1)
        sizes = np.bincount(self._y)
        recalls = np.bincount(self._y, right)[sizes > 0] / sizes[sizes > 0]
        return Tried(columns, float(right.mean()), float(recalls.mean()), trees)

    def _grown(self, columns: tuple[int, ...], first: int, last: int) -> np.ndarray:
        from sklearn import config_context
        from sklearn.tree import DecisionTreeClassifier

        x, votes = np.ascontiguousarray(self._x[:, columns]), np.zeros((len(self._y), self._classes))
        random = np.random.RandomState([self._seed, first])
        tree = DecisionTreeClassifier(criterion="entropy", max_features="sqrt", random_state=random)
        present = np.unique(self._y)
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for bag in self._bags[first:last]:
                out = np.flatnonzero(bag == 0)
                votes[out[:, None], present] += tree.fit(x, self._y, bag, check_input=False).tree_.predict(x[out])
        return votes

    def _nearest(self, values: np.ndarray) -> np.ndarray:
        """The votes on one column of a forest without limit, for which no tree need be grown.

        A full tree on one column gives a row the class of the nearest value in its bag. The nearest row of another
        group is in 63% of the bags, so it wins the vote. Rows with one value share a leaf, and vote together.
        """
        levels, level = np.unique(values, return_inverse=True)
        groups, count = self._groups, len(levels)
        cells, cell = np.unique(groups * count + level, return_inverse=True)
        by_level, by_cell = np.zeros((count, self._classes)), np.zeros((len(cells), self._classes))
        np.add.at(by_level, (level, self._y), 1)
        np.add.at(by_cell, (cell, self._y), 1)

        # Each level's owner is its one group. A row looks past the run of levels that its own group owns.
        shared = np.bincount(cells % count) > 1
        owner = np.empty(count, int)
        owner[level] = groups
        owner[shared] = -1 - np.flatnonzero(shared)
        starts = np.flatnonzero(np.r_[True, np.diff(owner) != 0, True])
        run = starts.searchsorted(level, side="right")
        below, above = starts[run - 1] - 1, starts[run]
        padded = np.r_[levels, np.inf, -np.inf]
        nearest = np.where(
            shared[level], level, np.where(values - padded[below] <= padded[above] - values, below, above)
        )

        own = cells.searchsorted(groups * count + nearest).clip(max=len(cells) - 1)
        return by_level[nearest] - by_cell[own] * (cells[own] == groups * count + nearest)[:, None]

"""The guzheng study's modified forward selection."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from earmark_analysis.learning.learners.base import Rows
from earmark_analysis.learning.tabular.out_of_bag import Tried
from earmark_analysis.progress import Progress, silent, span

Scorer = Callable[[Sequence[tuple[int, ...]], Progress], list[Tried]]
"""Scores sets of columns, and gives the best first."""

PAIRS_EXTENDED = 2
REDUNDANT = 0.95
"""The correlation at which a descriptor adds too little to a pool that cannot hold all."""


@dataclass(frozen=True)
class Search:
    """`steps` has what was tried at each size, the best first. The last may have brought no gain."""

    pool: list[int]
    steps: list[list[Tried]]

    @property
    def best(self) -> Tried:
        return max((step[0] for step in self.steps), key=lambda each: each.accuracy)


def forward_search(rows: Rows, score: Scorer, pool_size: int, most: int, progress: Progress = silent) -> Search:
    """Singles, all pairs of the pool, the best two pairs with each other member, and then the best set with each."""
    varying = np.flatnonzero(np.ptp(rows.x, axis=0) > 0).tolist() or [0]
    steps = [score([(column,) for column in varying], span(progress, 0, 0.1))]
    pool = _pool(rows, steps[0], pool_size)
    for size in range(2, min(most, len(pool)) + 1):
        if size == 2:
            candidates: list[tuple[int, ...]] = list(combinations(pool, 2))
        else:
            bases = [each.columns for each in steps[-1][: PAIRS_EXTENDED if size == 3 else 1]]
            grown = [(*base, column) for base in reversed(bases) for column in pool if column not in base]
            candidates = list({frozenset(columns): columns for columns in grown}.values())
        steps.append(score(candidates, span(progress, 1 - 0.9 / (size - 1), 1 - 0.9 / size)))
        if steps[-1][0].accuracy <= steps[-2][0].accuracy or steps[-1][0].accuracy == 1:
            break
    return Search(pool, steps)


def above_chance(rows: Rows, singles: Sequence[Tried]) -> list[int]:
    """By balanced accuracy, which is not raised by one class being the commoner."""
    chance = 1 / len(np.unique(rows.y))
    return [each.columns[0] for each in singles if each.balanced_accuracy > chance + 1e-9]


def _pool(rows: Rows, singles: Sequence[Tried], size: int) -> list[int]:
    good = above_chance(rows, singles)
    if len(good) <= size:
        return good
    redundant = np.abs(np.corrcoef(rows.x[:, good], rowvar=False)) > REDUNDANT
    kept: list[int] = []
    for at in range(len(good)):
        if len(kept) < size and not redundant[at, kept].any():
            kept.append(at)
    return [good[at] for at in kept]

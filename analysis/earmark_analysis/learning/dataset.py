"""Described clips, and the part of them that one fit may see."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from earmark_analysis.learning.inputs import Input


@dataclass(frozen=True)
class Clips:
    """Each input's array for each clip. The arrays are shared between folds, so never write to them."""

    arrays: Mapping[Input, Sequence[np.ndarray]]
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __len__(self) -> int:
        return len(next(iter(self.arrays.values())))

    def __getitem__(self, wanted: Input) -> Sequence[np.ndarray]:
        return self.arrays[wanted]

    def table(self, wanted: Input) -> np.ndarray:
        """A new array with one entry for each clip, of an input whose arrays all have one shape."""
        return np.stack(list(self.arrays[wanted]))

    def take(self, rows: np.ndarray) -> Clips:
        return Clips({each: [arrays[row] for row in rows] for each, arrays in self.arrays.items()})

    def derived[Derived](self, make: Callable[[Clips], Derived]) -> Derived:
        """`make(self)`, computed once."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return self._derived[make]


@dataclass(frozen=True)
class Dataset:
    """Labelled clips. Those with one number in `groups` are never split; the numbers need not be consecutive.

    `labels` index `classes`, of which some may have no clip here. Without classes, they are the values to predict.
    """

    clips: Clips
    labels: np.ndarray
    classes: tuple[str, ...]
    groups: np.ndarray

    @property
    def group_count(self) -> int:
        return len(np.unique(self.groups))

    @property
    def grouped(self) -> bool:
        return self.group_count < len(self.labels)

    @property
    def strata(self) -> np.ndarray:
        """What splits spread evenly: the classes, or up to five equal ranges of rank among the values."""
        if self.classes:
            return self.labels
        count = len(self.labels)
        return self.labels.argsort(kind="stable").argsort() * int(np.clip(count // 5, 1, 5)) // count

    def take(self, rows: np.ndarray) -> Dataset:
        return Dataset(self.clips.take(rows), self.labels[rows], self.classes, self.groups[rows])

    def without(self, rows: np.ndarray | Sequence[int] = ()) -> Training:
        return Training(self, np.asarray(rows, dtype=int))


class Training:
    """A data set less its held-out rows, which is all that a method is shown."""

    def __init__(self, whole: Dataset, held_out: np.ndarray) -> None:
        self._whole = whole
        self._held_out = held_out

    @cached_property
    def dataset(self) -> Dataset:
        return self._whole.take(np.delete(np.arange(len(self._whole.labels)), self._held_out))

    def total(self, of: Callable[[Dataset], Any]) -> Any:
        """`of(self.dataset)` for a sum over clips, by subtraction, which makes leave-one-out linear in their number."""
        return of(self._whole) - of(self._whole.take(self._held_out)) if len(self._held_out) else of(self._whole)

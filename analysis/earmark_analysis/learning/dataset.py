"""Described clips, and the part of them that one fit may see."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Clips:
    """Each clip's frames, with their counts (clips) and centroids (clips, descriptors)."""

    frames: Sequence[np.ndarray]
    counts: np.ndarray
    centroids: np.ndarray

    @classmethod
    def of(cls, frames: Sequence[np.ndarray]) -> "Clips":
        return cls(frames, np.array([len(each) for each in frames]), np.array([each.mean(axis=0) for each in frames]))

    def take(self, rows: np.ndarray) -> "Clips":
        return Clips([self.frames[row] for row in rows], self.counts[rows], self.centroids[rows])

    @cached_property
    def sums(self) -> np.ndarray:
        return self.centroids * self.counts[:, None]

    @cached_property
    def products(self) -> np.ndarray:
        """The sum of every frame's outer product with itself."""
        return sum((each.T @ each for each in self.frames), np.zeros((self.centroids.shape[1],) * 2))


@dataclass(frozen=True)
class Moments:
    """All that a linear method needs of some frames: their counts and sums by class, and their summed products."""

    counts: np.ndarray
    sums: np.ndarray
    products: np.ndarray

    @classmethod
    def of(cls, clips: Clips, labels: np.ndarray, classes: int) -> "Moments":
        member = np.eye(classes)[labels].T
        return cls(member @ clips.counts, member @ clips.sums, clips.products)

    def __sub__(self, other: "Moments") -> "Moments":
        return Moments(self.counts - other.counts, self.sums - other.sums, self.products - other.products)

    @cached_property
    def mean(self) -> np.ndarray:
        return self.sums.sum(axis=0) / self.counts.sum()

    @cached_property
    def covariance(self) -> np.ndarray:
        return self.products / self.counts.sum() - np.outer(self.mean, self.mean)

    @cached_property
    def sd(self) -> np.ndarray:
        """Each descriptor's standard deviation, or 1 where it is constant to within rounding."""
        variance = np.diag(self.covariance)
        return np.sqrt(np.where(variance > 1e-12 * (1 + self.mean**2), variance, 1.0))

    @cached_property
    def class_means(self) -> np.ndarray:
        """(classes, descriptors), NaN for a class without frames."""
        return self.sums / np.where(self.counts > 0, self.counts, np.nan)[:, None]


@dataclass(frozen=True)
class Dataset:
    """Labelled clips. `labels` index `classes`, and clips with one number in `groups` are never split."""

    clips: Clips
    labels: np.ndarray
    classes: tuple[str, ...]
    groups: np.ndarray

    @cached_property
    def moments(self) -> Moments:
        return Moments.of(self.clips, self.labels, len(self.classes))

    @property
    def group_count(self) -> int:
        return len(np.unique(self.groups))

    @property
    def grouped(self) -> bool:
        return self.group_count < len(self.labels)

    def take(self, rows: np.ndarray) -> "Dataset":
        return Dataset(self.clips.take(rows), self.labels[rows], self.classes, self.groups[rows])

    def without(self, rows: np.ndarray | Sequence[int] = ()) -> "Training":
        return Training(self, np.asarray(rows, dtype=int))


class Training:
    """A data set less its held-out rows, which is all that a method is shown.

    `moments` costs only as much as the held-out rows, which makes leave-one-out linear in the number of clips.
    """

    def __init__(self, whole: Dataset, held_out: np.ndarray) -> None:
        self._whole = whole
        self._held_out = held_out

    @cached_property
    def moments(self) -> Moments:
        if len(self._held_out) == 0:
            return self._whole.moments
        return self._whole.moments - self._whole.take(self._held_out).moments

    @cached_property
    def dataset(self) -> Dataset:
        return self._whole.take(np.delete(np.arange(len(self._whole.labels)), self._held_out))

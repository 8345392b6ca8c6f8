"""Sums over clips' MFCC frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark_analysis.descriptors.mfcc import Mfcc
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.inputs import Frames

MFCC = Frames(Mfcc())


class ClipFrames:
    """Each clip's frames, with their counts (clips) and centroids (clips, descriptors)."""

    def __init__(self, clips: Clips) -> None:
        self.frames: Sequence[np.ndarray] = clips[MFCC]
        self.counts = np.array([len(each) for each in self.frames])
        self.centroids = np.array([each.mean(axis=0) for each in self.frames])
        self.sums = self.centroids * self.counts[:, None]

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
    def of(cls, data: Dataset) -> Moments:
        clips, member = data.clips.derived(ClipFrames), np.eye(len(data.classes))[data.labels].T
        return cls(member @ clips.counts, member @ clips.sums, clips.products)

    def __sub__(self, other: Moments) -> Moments:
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

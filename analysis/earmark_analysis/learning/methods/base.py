"""What a learning method provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from earmark_analysis.learning.dataset import Clips, Training
from earmark_analysis.progress import Progress, silent

Weights = dict[str, np.ndarray]
"""All that a fit has learnt. Plain arrays, so that it is stored without pickle."""


class Method(ABC):
    """A classifier of clips. `descriptors` names the descriptor set that it reads."""

    descriptors: ClassVar[str] = "mfcc"
    packages: ClassVar[tuple[str, ...]] = ()

    @property
    @abstractmethod
    def name(self) -> str:
        """What `--method` calls it."""

    @property
    @abstractmethod
    def title(self) -> str:
        """What a reader calls it."""

    @abstractmethod
    def in_words(self) -> str:
        """Say how it works, well enough for a methods section."""

    @abstractmethod
    def fit(self, training: Training, seed: int, progress: Progress = silent) -> Weights:
        """Learn from `training` alone, scaling included."""

    @abstractmethod
    def evidence(self, weights: Weights, clips: Clips, progress: Progress = silent) -> np.ndarray:
        """(clips, classes): the highest is the predicted class, and a class that training lacked has -inf."""


@dataclass(frozen=True)
class Projection(Method):
    """Projects frames to a few components, and gives a clip the class whose centroid is nearest to its own.

    A subclass's `fit` returns the classes' centroids as `centroids`. `quick` says that a fit is cheap enough to
    repeat for every clip, and `supervised` that the projection itself depends on the labels.
    """

    key: ClassVar[str]
    family: ClassVar[str]
    component: ClassVar[str]
    quick: ClassVar[bool] = True
    supervised: ClassVar[bool] = False
    z_scored: bool = False

    @property
    def name(self) -> str:
        return f"{self.key}_z" if self.z_scored else self.key

    @property
    def title(self) -> str:
        return f"{self.family}, {'z-scored' if self.z_scored else 'raw'}"

    def scale(self, training: Training) -> np.ndarray:
        """What to divide each descriptor by: its SD over the training frames if z-scored, and otherwise 1."""
        return training.moments.sd if self.z_scored else np.ones_like(training.moments.mean)

    @abstractmethod
    def project(self, weights: Weights, frames: np.ndarray) -> np.ndarray:
        """(frames, components)."""

    def place(self, weights: Weights, clips: Clips, progress: Progress = silent) -> np.ndarray:
        """(clips, components): each clip's centroid. Under a linear map that is the image of its mean frame."""
        return self.project(weights, clips.centroids)

    def evidence(self, weights: Weights, clips: Clips, progress: Progress = silent) -> np.ndarray:
        return self.nearness(weights, self.place(weights, clips, progress))

    def nearness(self, weights: Weights, positions: np.ndarray) -> np.ndarray:
        """(clips, classes): minus the squared Euclidean distance from each position to each class's centroid."""
        squared = np.square(positions[:, None] - weights["centroids"]).sum(axis=2)
        return np.where(np.isnan(squared), -np.inf, -squared)


class LinearProjection(Projection):
    """A projection by a matrix, fitted from the frames' moments."""

    @abstractmethod
    def axes(self, training: Training) -> np.ndarray:
        """(descriptors, components), to apply to centred and scaled frames."""

    def fit(self, training: Training, seed: int, progress: Progress = silent) -> Weights:
        axes, scale = self.axes(training), self.scale(training)
        # An eigenvector's sign is arbitrary. Making its largest loading positive gives every machine the same figures.
        loadings = axes * (training.moments.sd / scale)[:, None]
        largest = loadings[np.abs(loadings).argmax(axis=0), np.arange(axes.shape[1])]
        weights = {"mean": training.moments.mean, "scale": scale, "axes": axes * np.sign(largest)}
        return weights | {"centroids": self.project(weights, training.moments.class_means)}

    def project(self, weights: Weights, frames: np.ndarray) -> np.ndarray:
        return (frames - weights["mean"]) / weights["scale"] @ weights["axes"]

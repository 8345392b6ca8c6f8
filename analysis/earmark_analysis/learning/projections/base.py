"""What the projections share."""

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from earmark_analysis.learning.dataset import Clips, Training
from earmark_analysis.learning.inputs import Input
from earmark_analysis.learning.methods.base import Method, Weights
from earmark_analysis.learning.projections.moments import MFCC, ClipFrames, Moments
from earmark_analysis.progress import Progress, silent

if TYPE_CHECKING:
    from earmark_analysis.learning.study import Evaluated, Study


class Projection(Method):
    """Projects frames to a few components, and gives a clip the class whose centroid is nearest to its own.

    A subclass's `fit` returns the classes' centroids as `centroids`. One that is `quick` is also fitted without
    each clip in turn. `supervised` says that the projection itself depends on the labels.
    """

    key: ClassVar[str]
    family: ClassVar[str]
    component: ClassVar[str]
    supervised: ClassVar[bool] = False
    z_scored: ClassVar[bool] = False
    paper = "Violin blend"

    @property
    def inputs(self) -> tuple[Input, ...]:
        return (MFCC,)

    @property
    def name(self) -> str:
        return f"{self.key}_z" if self.z_scored else self.key

    @property
    def title(self) -> str:
        return f"{self.family}, {'z-scored' if self.z_scored else 'raw'}"

    def scale(self, moments: Moments) -> np.ndarray:
        """What to divide each descriptor by: its SD over the training frames if z-scored, and otherwise 1."""
        return moments.sd if self.z_scored else np.ones_like(moments.mean)

    @abstractmethod
    def project(self, weights: Weights, frames: np.ndarray) -> np.ndarray:
        """(frames, components)."""

    def place(self, weights: Weights, clips: Clips, progress: Progress = silent) -> np.ndarray:
        """(clips, components): each clip's centroid. Under a linear map that is the image of its mean frame."""
        return self.project(weights, clips.derived(ClipFrames).centroids)

    def output(self, weights: Weights, clips: Clips, progress: Progress = silent) -> np.ndarray:
        return self.nearness(weights, self.place(weights, clips, progress))

    def nearness(self, weights: Weights, positions: np.ndarray) -> np.ndarray:
        """(clips, classes): minus the squared Euclidean distance from each position to each class's centroid."""
        squared = np.square(positions[:, None] - weights["centroids"]).sum(axis=2)
        return np.where(np.isnan(squared), -np.inf, -squared)

    def study(self, evaluated: Evaluated, progress: Progress = silent) -> Study:
        from earmark_analysis.learning.projections.study import study

        return study(evaluated, progress)


class LinearProjection(Projection):
    """A projection by a matrix, fitted from the frames' moments."""

    @abstractmethod
    def axes(self, moments: Moments) -> np.ndarray:
        """(descriptors, components), to apply to centred and scaled frames."""

    def fit(self, training: Training, seed: int, progress: Progress = silent) -> Weights:
        moments = training.total(Moments.of)
        axes, scale = self.axes(moments), self.scale(moments)
        # An eigenvector's sign is arbitrary. Making its largest loading positive gives every machine the same figures.
        loadings = axes * (moments.sd / scale)[:, None]
        largest = loadings[np.abs(loadings).argmax(axis=0), np.arange(axes.shape[1])]
        weights = {"mean": moments.mean, "scale": scale, "axes": axes * np.sign(largest)}
        return weights | {"centroids": self.project(weights, moments.class_means)}

    def project(self, weights: Weights, frames: np.ndarray) -> np.ndarray:
        return (frames - weights["mean"]) / weights["scale"] @ weights["axes"]

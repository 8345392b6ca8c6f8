"""What every network's method does around the network: scaling, cutting clips into pieces, and pooling them."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np
from pydantic import Field

from earmark_analysis.learning.dataset import Clips, Training
from earmark_analysis.learning.inputs import Input
from earmark_analysis.learning.learners.base import nested, part
from earmark_analysis.learning.learners.scaling import fit_scaling, scaled
from earmark_analysis.learning.methods.base import Method, Weights
from earmark_analysis.learning.networks.inputs import evenly
from earmark_analysis.progress import Progress, silent

if TYPE_CHECKING:
    from torch import nn

    from earmark_analysis.learning.networks.fitting import Loss, Schedule

MOST_SCALING_ROWS = 20_000

Epochs = Annotated[int, Field(title="Epochs", description="Passes through the training clips.", ge=1, le=10_000)]
BatchSize = Annotated[int, Field(title="Batch size", description="Examples in each step of training.", ge=4, le=4096)]
LearningRate = Annotated[float, Field(title="Learning rate", description="Adam’s step size.", gt=0, le=1)]
Dropout = Annotated[
    float, Field(title="Dropout", description="The share of units left out in each step of training.", ge=0, le=0.9)
]
Gamma = Annotated[
    float,
    Field(
        title="Focal loss γ",
        description="How much less the slices count that are already right. With 0, only the classes are weighted.",
        ge=0,
        le=5,
    ),
]


class Network(Method):
    """A network sees pieces of clips, each with its clip's label. A clip's output is the mean of its pieces'."""

    quick = False
    packages: ClassVar[tuple[str, ...]] = ("torch",)
    small: ClassVar[bool] = True
    """Whether one thread is best for it."""

    epochs: Epochs
    batch_size: BatchSize
    learning_rate: LearningRate

    @property
    @abstractmethod
    def input(self) -> Input: ...

    @property
    def inputs(self) -> tuple[Input, ...]:
        return (self.input,)

    @property
    def _gamma(self) -> float | None:
        """The focal loss's, or None for the plain cross-entropy."""
        return None

    @abstractmethod
    def _schedule(self) -> Schedule: ...

    @abstractmethod
    def _network(self, width: int, outputs: int, learnt: Weights) -> nn.Module:
        """A new one, for pieces with `width` on their last axis, and with the layers of `learnt` if there are any."""

    def _pieces(self, clips: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Each scaled clip as (pieces, …), in one shape."""
        return list(clips)

    def _start(self, width: int, outputs: int, progress: Progress) -> nn.Module:
        return self._network(width, outputs, {})

    def _train(
        self, network: nn.Module, pieces: np.ndarray, truth: np.ndarray, loss: Loss, progress: Progress
    ) -> list[float]:
        from earmark_analysis.learning.networks.fitting import descend

        return descend(network, pieces, truth, loss, self._schedule(), progress)

    def fit(self, training: Training, seed: int, progress: Progress = silent) -> Weights:
        from earmark_analysis.learning.networks import fitting, runtime

        data = training.dataset
        width = data.clips[self.input][0].shape[-1]
        rows = np.concatenate([each.reshape(-1, width) for each in data.clips[self.input]])
        scaling = fit_scaling(rows[evenly(len(rows), MOST_SCALING_ROWS)])
        pieces, counts = self._scaled_pieces(scaling, data.clips)
        truth = np.repeat(data.labels, counts)
        if data.classes:
            truth, sizes = truth.astype(np.int64), np.bincount(truth, minlength=len(data.classes))
            offset, unit = np.where(sizes > 0, 0, -np.inf), 1.0
        else:
            sizes, offset, unit = np.zeros(0, int), data.labels.mean(keepdims=True), data.labels.std() or 1.0
            truth = ((truth - offset) / unit).astype(np.float32)
        with runtime.seeded(seed), runtime.threads(one=self.small):
            network = self._start(width, len(offset), progress)
            losses = self._train(network, pieces, truth, fitting.loss_for(sizes, self._gamma), progress)
        learnt = {"offset": offset, "unit": np.array([unit]), "losses": np.array(losses)}
        return learnt | nested("scaling", scaling) | nested("network", runtime.arrays(network))

    def output(self, weights: Weights, clips: Clips, progress: Progress = silent) -> np.ndarray:
        from earmark_analysis.learning.networks import fitting, runtime

        scaling, learnt = part("scaling", weights), part("network", weights)
        pieces, counts = self._scaled_pieces(scaling, clips)
        with runtime.threads(one=self.small):
            network = runtime.restored(
                lambda: self._network(len(scaling["mean"]), len(weights["offset"]), learnt), learnt
            )
            found = fitting.outputs(network, pieces, self.batch_size, progress).astype(float)
        # The mean of logits differs from the mean of log probabilities by a constant.
        pooled = np.add.reduceat(found, counts.cumsum() - counts) / counts[:, None]
        return weights["offset"] + weights["unit"] * pooled

    def _scaled_pieces(self, scaling: Weights, clips: Clips) -> tuple[np.ndarray, np.ndarray]:
        """Every clip's pieces in one array, and how many each has."""
        pieces = self._pieces([scaled(scaling, each).astype(np.float32) for each in clips[self.input]])
        return np.concatenate(pieces), np.array([len(each) for each in pieces])

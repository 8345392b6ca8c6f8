"""An ImageNet network with a new last layer, and the two ways to train it."""

import numpy as np
import torch
from torch import nn

from earmark_analysis.learning.networks.fitting import Loss, Schedule, descend, outputs
from earmark_analysis.progress import Progress, span

MOST_SETTLING_SLICES = 512


class Picture(nn.Module):
    """Makes (slices, frames, bands) square grey images, with the low bands at the bottom."""

    def __init__(self, pixels: int) -> None:
        super().__init__()
        self.pixels = pixels

    def forward(self, slices: torch.Tensor) -> torch.Tensor:
        grey = nn.functional.interpolate(slices.mT.flip(1)[:, None], self.pixels, mode="bilinear", antialias=True)
        return grey.expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)


class Transferred(nn.Module):
    def __init__(self, body: nn.Module, features: int, outputs: int, pixels: int) -> None:
        super().__init__()
        self.picture, self.body, self.head = Picture(pixels), body, nn.Linear(features, outputs)
        # Random weights would first send noise through what the body has learnt.
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, slices: torch.Tensor) -> torch.Tensor:
        return self.head(self.body(self.picture(slices)))


def fine_tune(
    network: nn.Module, slices: np.ndarray, truth: np.ndarray, loss: Loss, schedule: Schedule, progress: Progress
) -> list[float]:
    """Train every layer."""
    losses = descend(network, slices, truth, loss, schedule, span(progress, 0, 0.98))
    _settle(network, slices, schedule.batch_size, span(progress, 0.98, 1))
    return losses


def probe(
    network: nn.Module, slices: np.ndarray, truth: np.ndarray, loss: Loss, schedule: Schedule, progress: Progress
) -> list[float]:
    """Train the last layer alone. The body's features are computed once, and their scaling ends up in that layer."""
    assert isinstance(network, Transferred)
    frozen, head = nn.Sequential(network.picture, network.body), network.head
    features = outputs(frozen, slices, schedule.batch_size, span(progress, 0, 0.9))
    mean, sd = features.mean(axis=0), features.std(axis=0)
    sd += 0.1 * sd.mean() or 1  # or a feature that was nearly constant in training could outweigh all the others
    losses = descend(head, (features - mean) / sd, truth, loss, schedule, span(progress, 0.9, 1))
    with torch.no_grad():
        head.weight.div_(head.weight.new_tensor(sd))
        head.bias.sub_(head.weight @ head.weight.new_tensor(mean))
    return losses


def _settle(network: nn.Module, slices: np.ndarray, batch_size: int, progress: Progress) -> None:
    """Measure batch normalisation's statistics anew. After a short training they are still partly ImageNet's."""
    norms = [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d)]
    for layer in norms:
        layer.reset_running_stats()
        layer.momentum = None  # every batch counts the same
    if norms:
        rows = torch.randperm(len(slices))[:MOST_SETTLING_SLICES].numpy()
        outputs(network, slices[rows], batch_size, progress, training=True)

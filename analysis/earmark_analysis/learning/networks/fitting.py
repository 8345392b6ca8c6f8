"""The training loop that every network shares."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import nn

from earmark_analysis.errors import InputError
from earmark_analysis.learning.networks.loss import class_weights, focal_loss
from earmark_analysis.learning.networks.runtime import device
from earmark_analysis.progress import Progress

WARM_UP = 0.15

Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


@dataclass(frozen=True)
class Schedule:
    """Adam's settings. An `annealed` rate rises for the first steps, and then falls to 0 along a cosine."""

    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.0
    annealed: bool = False

    def rate(self, done: float) -> float:
        if not self.annealed:
            return self.learning_rate
        return self.learning_rate * min(done / WARM_UP, (1 + math.cos(math.pi * (done - WARM_UP) / (1 - WARM_UP))) / 2)


def loss_for(sizes: np.ndarray, gamma: float | None) -> Loss:
    """By the classes' sizes: the focal loss, or without `gamma` the plain cross-entropy. With none, for values."""
    if not len(sizes):
        return lambda output, truth: nn.functional.mse_loss(output[:, 0], truth)
    if gamma is None:
        return nn.functional.cross_entropy
    weights = torch.tensor(class_weights(sizes), dtype=torch.float32, device=device())
    return partial(focal_loss, weights=weights, gamma=gamma)


def descend(
    network: nn.Module, pieces: np.ndarray, truth: np.ndarray, loss: Loss, schedule: Schedule, progress: Progress
) -> list[float]:
    """Train `network` in place, and return each epoch's mean loss."""
    where, inputs, targets = device(), torch.from_numpy(pieces), torch.from_numpy(truth)
    network.to(where).train()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=schedule.weight_decay, fused=True)
    batches = math.ceil(len(inputs) / schedule.batch_size)
    losses = []
    for epoch in range(schedule.epochs):
        total = 0.0
        for batch, rows in enumerate(torch.randperm(len(inputs)).tensor_split(batches)):
            done = (epoch + (batch + 0.5) / batches) / schedule.epochs
            optimiser.param_groups[0]["lr"] = schedule.rate(done)
            optimiser.zero_grad()
            with _reporting(network, partial(progress, done, f"Training, epoch {epoch + 1} of {schedule.epochs}")):
                error = loss(network(inputs[rows].to(where)), targets[rows].to(where))
                error.backward()
            optimiser.step()
            total += error.item() * len(rows)
        if not math.isfinite(total):
            raise InputError(f"Training diverged in epoch {epoch + 1}. Lower the learning rate.")
        losses.append(total / len(inputs))
    return losses


@torch.no_grad()
def outputs(
    network: nn.Module, pieces: np.ndarray, batch_size: int, progress: Progress, training: bool = False
) -> np.ndarray:
    where, found = device(), []
    network.to(where).train(training)
    batches = torch.from_numpy(pieces).tensor_split(math.ceil(len(pieces) / batch_size))
    for at, batch in enumerate(batches):
        with _reporting(network, partial(progress, at / len(batches), "Running the network")):
            found.append(network(batch.to(where)).cpu().numpy())
    return np.concatenate(found)


@contextmanager
def _reporting(network: nn.Module, report: Callable[[], None]) -> Iterator[None]:
    """Report now and, on a CPU, where a batch of images can take a minute, at each convolution in either direction."""
    report()
    with ExitStack() as hooks:
        for layer in network.modules():
            if isinstance(layer, nn.Conv2d) and layer.weight.is_cpu:
                hooks.enter_context(layer.register_forward_pre_hook(lambda *_: report()))
                hooks.enter_context(layer.weight.register_hook(lambda _: report()))
        yield

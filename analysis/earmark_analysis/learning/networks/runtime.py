"""Where torch runs, and between its modules and plain arrays."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from earmark_analysis.errors import InputError
from earmark_analysis.learning.methods.base import Weights

State = Mapping[str, np.ndarray | torch.Tensor]

_LOCK = threading.RLock()  # torch's random generators are global


def device() -> torch.device:
    """CUDA's or Apple's GPU, if there is one."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Draw from `seed`, and then leave torch's generators as they were."""
    where = device()
    gpus = [] if where.type == "cpu" else [torch.accelerator.current_device_index()]
    with _LOCK, torch.random.fork_rng(gpus, device_type=where.type), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.get_device_module(where).manual_seed(seed)
        try:
            yield
        except torch.OutOfMemoryError as error:
            raise InputError("The GPU’s memory is too small for this network. Lower batch_size.") from error


@contextmanager
def threads(one: bool) -> Iterator[None]:
    """A small network gains nothing from more threads than one, and loses much when the cores are busy."""
    before = torch.get_num_threads()
    torch.set_num_threads(1 if one else before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def arrays(network: nn.Module) -> Weights:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def restored(build: Callable[[], nn.Module], weights: State) -> nn.Module:
    """The network that `arrays` was given. It is built without values, which costs no time and no random numbers."""
    with torch.device("meta"):
        network = build()
    state = network.state_dict()  # which knows its layers' versions
    state.update({name: torch.asarray(weights[name], device="cpu", copy=True) for name in state})
    network.load_state_dict(state, assign=True)
    return network

"""An ImageNet network without its classifier, from a file of its weights."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from pathlib import Path

import safetensors.torch
import timm
import torch
import torchvision
from torch import nn

from earmark_analysis.errors import InputError
from earmark_analysis.learning.networks.architectures import ARCHITECTURES, Name
from earmark_analysis.learning.networks.runtime import State, restored

COUNTER = "num_batches_tracked"


def pretrained(name: Name, file: Path) -> nn.Module:
    """Every weight comes from `file`, which may be timm's or torchvision's."""
    title, state = ARCHITECTURES[name].title, _read(file)
    try:
        build, counters = layout(name, state)
    except LookupError:
        raise InputError(
            f"{file} does not hold the weights of {title}, as timm or torchvision saves them. Give that network’s "
            "file, or name this one’s network in the setting architecture."
        ) from None
    if not all(each.isfinite().all() for each in state.values()):
        raise InputError(f"{file} is damaged: some of its weights are not numbers. Download it again.")
    return restored(build, counters | state)


def verify(name: Name, file: Path) -> None:
    """Raise what `pretrained` would. A good file is read once, so that this adds nothing to later fits' times."""
    _verify(name, file, file.stat().st_mtime_ns)


@lru_cache
def _verify(name: Name, file: Path, changed: int) -> None:
    pretrained(name, file)


def layout(name: Name, state: State) -> tuple[Callable[[], nn.Module], dict[str, torch.Tensor]]:
    """How to build the version of the network that `state` fills, and the counters that an older file lacks."""
    for build in _versions(name):
        with torch.device("meta"):
            wanted = build().state_dict()
        counters = {key: torch.tensor(0) for key in wanted if key.endswith(COUNTER)}
        given = {key: tuple(each.shape) for key, each in {**counters, **state}.items()}
        # A deeper ResNet has all of a shallower one's layers, so only a classifier's weight and bias may be left over.
        if len(given) <= len(wanted) + 2 and all(given.get(key) == each.shape for key, each in wanted.items()):
            return build, counters
    raise LookupError(name)


def _versions(name: Name) -> Iterator[Callable[[], nn.Module]]:
    yield partial(_torchvisions, name)
    if tagged := ARCHITECTURES[name].timm:
        yield partial(timm.create_model, tagged, num_classes=0)


def _torchvisions(name: Name) -> nn.Module:
    network = torchvision.models.get_model(name)
    network.set_submodule(ARCHITECTURES[name].classifier, nn.Identity())
    return network


def _read(file: Path) -> dict[str, torch.Tensor]:
    """Tensors only: no code in the file is run."""
    try:
        with file.open("rb") as opened:
            is_safetensors = opened.read(9)[8:] == b"{"
        state = safetensors.torch.load_file(file) if is_safetensors else torch.load(file, "cpu", weights_only=True)
        if not isinstance(state, Mapping) or not all(isinstance(each, torch.Tensor) for each in state.values()):
            raise TypeError("not a state_dict")
        return {_renamed(key): each.float() if each.is_floating_point() else each for key, each in state.items()}
    except Exception as error:  # a file of another kind can fail in any way
        raise InputError(
            f"{file} cannot be read as weights. Give a safetensors file, or a state_dict that torch.save wrote in "
            "PyTorch 1.6 or later."
        ) from error


def _renamed(key: str) -> str:
    """torchvision's published DenseNet weights have “norm.1” for “norm1”."""
    return re.sub(r"(denselayer\d+\.(?:norm|conv))\.(?=[12]\.)", r"\1", key)

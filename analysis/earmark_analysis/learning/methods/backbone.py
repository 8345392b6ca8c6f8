"""The piano study's ImageNet networks on mel slices, by full fine-tuning or by a linear probe."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field, field_validator

from earmark_analysis.errors import InputError
from earmark_analysis.learning.learners.base import part
from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.learning.networks.architectures import ARCHITECTURES, Name, require_extra
from earmark_analysis.learning.networks.base import BatchSize, Epochs, LearningRate
from earmark_analysis.learning.networks.inputs import MelSlices, Slices
from earmark_analysis.learning.networks.sliced import SliceNetwork
from earmark_analysis.progress import Progress

if TYPE_CHECKING:
    from torch import nn

    from earmark_analysis.learning.networks.fitting import Loss

SLICES = MelSlices()
USUAL: Name = "mobilenet_v2"
SUFFIXES = (".safetensors", ".pth", ".pt", ".bin")


class Backbone(SliceNetwork):
    packages = ("torch", "torchvision", "timm")
    small = False
    mode: ClassVar[str] = "fine-tuned"

    epochs: Epochs = Field(10, description="Passes through the training clips, in fine-tuning.")
    batch_size: BatchSize = 16
    learning_rate: LearningRate = Field(0.001, description="Adam’s highest step size, in fine-tuning.")
    probe_epochs: Epochs = Field(40, title="Probe’s epochs", description="The same for the linear probe.")
    probe_learning_rate: LearningRate = Field(
        0.003, title="Probe’s learning rate", description="The same for the linear probe."
    )
    architecture: Name = Field(USUAL, title="Architecture", description="The ImageNet network to start from.")
    weights: str = Field(
        "",
        title="Weights",
        description="A file of its weights, or a folder of files named after architectures. Else they are downloaded.",
        json_schema_extra={"local": True},
    )
    pixels: int = Field(
        224, title="Image size", description="The side of the square that a slice fills.", ge=64, le=512
    )
    compare: list[Name] = Field([], title="Compare with", description="Further architectures for the report.")
    both_modes: bool = Field(
        True, title="Probe and fine-tune", description="Whether the report evaluates each architecture in both ways."
    )

    @field_validator("compare", mode="before")
    @classmethod
    def _split(cls, typed: object) -> object:
        return re.findall(r"[^,\s]+", typed) if isinstance(typed, str) else typed

    @property
    def name(self) -> str:
        return "backbone"

    @property
    def label(self) -> str:
        return self.name if self.architecture == USUAL else f"{self.name}_{self.architecture}"

    @property
    def title(self) -> str:
        return f"{ARCHITECTURES[self.architecture].title}, {self.mode}"

    @property
    def input(self) -> Slices:
        return SLICES

    @property
    def variants(self) -> list[SliceNetwork]:
        every = (
            kind(**self.model_dump() | {"architecture": name, "weights": str(self._file(name) or ""), "compare": []})
            for name in self._architectures
            for kind in ((Backbone, Probe) if self.both_modes else (type(self),))
        )
        return [each for each in every if each.label != self.label]

    def check(self) -> None:
        require_extra()
        for name in self._architectures:
            self._file(name)

    @property
    def _architectures(self) -> list[Name]:
        return list(dict.fromkeys([self.architecture, *self.compare]))

    def _file(self, name: Name) -> Path | None:
        """None if the weights come from a hub."""
        if not self.weights:
            return None
        path = Path(self.weights).expanduser()
        if path.is_file():
            return path if name == self.architecture else None
        if not path.is_dir():
            raise InputError(f"The setting 'weights' is '{self.weights}', and there is no such file or folder.")
        for suffix in SUFFIXES:
            if (file := path / f"{name}{suffix}").is_file():
                return file
        raise InputError(f"{path} has no weights for {name}. Name their file {name}.safetensors or {name}.pth.")

    def _network_in_words(self) -> str:
        architecture = ARCHITECTURES[self.architecture]
        hub = f"timm’s {architecture.timm}" if architecture.timm else "torchvision’s"
        source = f"the weights in “{Path(self.weights).name}”" if self.weights else f"ImageNet weights ({hub})"
        return (
            f"Each slice became a grey image of {self.pixels} × {self.pixels} pixels for {architecture.title}, with "
            f"{source} and a new last layer. {self._mode_in_words()}"
        )

    def _mode_in_words(self) -> str:
        return "Every layer was trained, and any batch normalisation was then measured anew on the training slices."

    def _start(self, width: int, outputs: int, progress: Progress) -> nn.Module:
        require_extra()
        from earmark_analysis.learning.networks.downloads import downloaded
        from earmark_analysis.learning.networks.pretrained import pretrained, verify

        def file(name: Name) -> Path:
            progress(0.0, f"Loading {ARCHITECTURES[name].title}")
            return self._file(name) or downloaded(name, progress)

        for name in self._architectures[1:]:  # now, and not after hours of training
            verify(name, file(name))
        return self._around(pretrained(self.architecture, file(self.architecture)), outputs)

    def _network(self, width: int, outputs: int, learnt: Weights) -> nn.Module:
        require_extra()
        from earmark_analysis.learning.networks.pretrained import layout

        return self._around(layout(self.architecture, part("body", learnt))[0](), outputs)

    def _around(self, body: nn.Module, outputs: int) -> nn.Module:
        from earmark_analysis.learning.networks.transfer import Transferred

        return Transferred(body, ARCHITECTURES[self.architecture].features, outputs, self.pixels)

    def _train(
        self, network: nn.Module, pieces: np.ndarray, truth: np.ndarray, loss: Loss, progress: Progress
    ) -> list[float]:
        from earmark_analysis.learning.networks.transfer import fine_tune

        return fine_tune(network, pieces, truth, loss, self._schedule(), progress)


class Probe(Backbone):
    mode = "linear probe"

    @property
    def name(self) -> str:
        return "backbone_probe"

    @property
    def _pace(self) -> tuple[int, float]:
        return self.probe_epochs, self.probe_learning_rate

    def _mode_in_words(self) -> str:
        return "Only that layer was trained, on the other layers’ standardised output."

    def _train(
        self, network: nn.Module, pieces: np.ndarray, truth: np.ndarray, loss: Loss, progress: Progress
    ) -> list[float]:
        from earmark_analysis.learning.networks.transfer import probe

        return probe(network, pieces, truth, loss, self._schedule(), progress)


PRESETS = (Backbone(), Probe())

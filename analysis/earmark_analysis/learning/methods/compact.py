"""A small network on slices at their own size, which needs no download."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.learning.networks.base import BatchSize, Dropout, Epochs, LearningRate
from earmark_analysis.learning.networks.inputs import FineSlices, MelSlices, Slices
from earmark_analysis.learning.networks.sliced import SliceNetwork

if TYPE_CHECKING:
    from torch import nn

SLICES = {"fine": FineSlices(), "mel": MelSlices()}


class Compact(SliceNetwork):
    epochs: Epochs = 20
    batch_size: BatchSize = 64
    learning_rate: LearningRate = 0.003
    slices: Literal["fine", "mel"] = Field(
        "fine", title="Slices", description="344 narrow bands of each slice, or the 128 mel bands that a backbone sees."
    )
    units: int = Field(128, title="Units", description="Units in the dense layer.", ge=1, le=4096)
    dropout: Dropout = 0.5

    @property
    def name(self) -> str:
        return "compact"

    @property
    def title(self) -> str:
        return "Compact network"

    @property
    def input(self) -> Slices:
        return SLICES[self.slices]

    def _network_in_words(self) -> str:
        return (
            "The compact network had a locally connected layer along frequency, a dense layer of "
            f"{self.units} units and dropout of {self.dropout:g}, and started from random weights."
        )

    def _network(self, width: int, outputs: int, learnt: Weights) -> nn.Module:
        from earmark_analysis.learning.networks.bandwise import Bandwise

        return Bandwise(width, outputs, self.units, self.dropout)


PRESETS = (Compact(),)

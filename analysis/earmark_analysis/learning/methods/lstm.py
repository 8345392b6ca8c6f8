"""The guzheng study's LSTM, on the descriptor table or on sequences of frames."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from earmark_analysis.descriptors.egemaps import Egemaps
from earmark_analysis.descriptors.mfcc import Mfcc
from earmark_analysis.descriptors.timbre import Timbre
from earmark_analysis.errors import InputError
from earmark_analysis.learning.inputs import SetInput
from earmark_analysis.learning.learners import scaling
from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.learning.networks.base import BatchSize, Dropout, Epochs, LearningRate, Network
from earmark_analysis.learning.networks.inputs import Row, Steps, evenly
from earmark_analysis.progress import Progress, silent

if TYPE_CHECKING:
    from torch import nn

    from earmark_analysis.learning.networks.fitting import Schedule
    from earmark_analysis.learning.study import Evaluated, Study

TEST_SHARE = 0.3
LONGEST_SEQUENCE = 200
MOST_SEQUENCES = 12
SETS = {"egemaps": Egemaps(), "timbre": Timbre(), "mfcc": Mfcc()}


class Lstm(Network):
    paper = "Performed or synthesised guzheng"
    regresses = True

    epochs: Epochs = 100
    batch_size: BatchSize = 32
    learning_rate: LearningRate = 0.001
    descriptors: Literal["egemaps", "timbre", "mfcc"] = Field(
        "egemaps", title="Descriptors", description="The set to read. The paper’s, egemaps, is an optional extra."
    )
    layers: int = Field(2, title="Layers", description="LSTM layers, one on another.", ge=1, le=8)
    units: int = Field(100, title="Units", description="Hidden units in each layer.", ge=1, le=2048)
    dropout: Dropout = 0.2

    @property
    def name(self) -> str:
        return "lstm"

    @property
    def title(self) -> str:
        return "LSTM on clip descriptors"

    @property
    def input(self) -> SetInput:
        return Row(SETS[self.descriptors])

    def in_words(self) -> str:
        return (
            f"{scaling.IN_WORDS} An LSTM of {self.layers} × {self.units} units read {self._reading()}. Then came "
            f"dropout of {self.dropout:g} and a dense layer. Adam trained it for {self.epochs} epochs, in batches of "
            f"{self.batch_size} at a learning rate of {self.learning_rate:g}, on the cross-entropy of classes or the "
            "squared error of values."
        )

    def check(self) -> None:
        try:
            self.input.columns  # noqa: B018
        except InputError as error:
            raise InputError(f"{error}\nOr do without it, by the setting descriptors=timbre.") from error

    def study(self, evaluated: Evaluated, progress: Progress = silent) -> Study:
        from earmark_analysis.learning.evaluation import PAPER_SPLIT, evaluate
        from earmark_analysis.learning.networks.history import with_history
        from earmark_analysis.learning.splits import single_split
        from earmark_analysis.learning.study import Study

        data, seed = evaluated.data, evaluated.seed
        test = single_split(data.strata, data.groups, TEST_SHARE, seed)
        split = evaluate(self, data, [test], PAPER_SPLIT, seed, progress, keep=1)
        words = (
            f"“{PAPER_SPLIT.title}” trains on {1 - TEST_SHARE:.0%} of the clips and tests on the other "
            f"{TEST_SHARE:.0%}, or as near as whole groups come."
        )
        fits = {"Stored model": evaluated.weights, PAPER_SPLIT.title: split.weights[0]}
        return with_history(Study([split], methods=[words]), fits)

    def _reading(self) -> str:
        return "each clip’s descriptors as a sequence of one step"

    def _schedule(self) -> Schedule:
        from earmark_analysis.learning.networks.fitting import Schedule

        return Schedule(self.epochs, self.batch_size, self.learning_rate)

    def _network(self, width: int, outputs: int, learnt: Weights) -> nn.Module:
        from earmark_analysis.learning.networks.recurrent import Recurrent

        return Recurrent(width, outputs, self.layers, self.units, self.dropout)

    def _pieces(self, clips: Sequence[np.ndarray]) -> list[np.ndarray]:
        return [each[None, None] for each in clips]


class FrameLstm(Lstm):
    step_ms: float = Field(
        50, title="Step (ms)", description="Frames are averaged over this time, to make one step.", ge=1, le=2000
    )

    @property
    def name(self) -> str:
        return "lstm_frames"

    @property
    def title(self) -> str:
        return "LSTM on frame sequences"

    @property
    def input(self) -> SetInput:
        return Steps(SETS[self.descriptors], self.step_ms / 1000)

    def _reading(self) -> str:
        return (
            f"each clip in up to {MOST_SEQUENCES} evenly spread sequences of at most {LONGEST_SEQUENCE} steps, and "
            "its states were averaged"
        )

    def _pieces(self, clips: Sequence[np.ndarray]) -> list[np.ndarray]:
        longest = min(LONGEST_SEQUENCE, max(map(len, clips)))

        def sequences(steps: np.ndarray) -> np.ndarray:
            if len(steps) < longest:
                return np.pad(steps, [(0, longest - len(steps)), (0, 0)], constant_values=np.nan)[None]
            starts = evenly(len(steps) - longest + 1, min(MOST_SEQUENCES, -(-len(steps) // longest)))
            return np.stack([steps[at : at + longest] for at in starts])

        return [sequences(each) for each in clips]


PRESETS = (Lstm(), FrameLstm())

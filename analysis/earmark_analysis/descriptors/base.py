"""What a descriptor set provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from earmark_analysis.audio.mono import Samples
from earmark_analysis.descriptors.silence import sounding_frames
from earmark_analysis.descriptors.statistics import BRIEF, brief


@dataclass(frozen=True)
class DescriptorSet(ABC):
    """A way to describe a sound frame by frame. Its fields are its settings, which a stored model keeps as JSON."""

    name: ClassVar[str]
    trims: ClassVar[bool] = True
    """Whether silence is taken off a sound's ends first."""
    rate: int

    @property
    @abstractmethod
    def highest_frequency(self) -> float:
        """The top of the range that is looked at, in Hz. A file needs twice this sample rate to hold it."""

    @property
    @abstractmethod
    def framing(self) -> tuple[int, int]:
        """A frame's length and the step between frames, in samples."""

    @property
    @abstractmethod
    def series(self) -> list[str]:
        """The names of what `frames` gives."""

    @abstractmethod
    def frames(self, samples: Samples) -> np.ndarray:
        """Describe mono `samples` at `rate` as (frames, series). Raise `TooLittleSoundError` if they are too few."""

    @abstractmethod
    def in_words(self) -> str:
        """Say what is computed, well enough for a methods section."""

    @property
    def columns(self) -> list[str]:
        """The names of what `summary` gives."""
        return [f"{name}_{statistic}" for name in self.series for statistic in BRIEF]

    def summary(self, samples: Samples) -> np.ndarray:
        """One number for each column, NaN where it is undefined: here the mean and SD of the frames that sound."""
        frames = self.frames(samples)
        frames[~sounding_frames(samples, *self.framing, len(frames))] = np.nan
        return brief(frames.T).ravel()

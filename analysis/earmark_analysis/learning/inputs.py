"""What a method reads of a clip."""

import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark_analysis.audio.mono import Mono
from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.descriptors.extract import describe, summarise

MOST_RANGES = 14
HIGHEST_RATE = 40_000
"""Above 20 kHz, files at 44.1 and 48 kHz differ by their filters alone."""


@dataclass(frozen=True)
class Input(ABC):
    """A way to make one array of a clip, with its descriptors on the last axis. Its `repr` keys the cache."""

    @property
    @abstractmethod
    def highest_frequency(self) -> float:
        """The top of the range that is looked at, in Hz."""

    @abstractmethod
    def read(self, mono: Mono) -> np.ndarray:
        """Depends on the sound alone. Raise `TooLittleSoundError` if there is too little of it."""

    @abstractmethod
    def in_words(self) -> str:
        """Continue "Each clip was described by …", well enough for a methods section."""

    @property
    @abstractmethod
    def families(self) -> dict[str, list[int]]:
        """Places on the last axis that belong together, by the name that a reader knows. Importance is by family."""


@dataclass(frozen=True)
class SetInput(Input):
    """Reads one of the descriptor sets."""

    descriptors: DescriptorSet

    @property
    def highest_frequency(self) -> float:
        return min(self.descriptors.highest_frequency, HIGHEST_RATE / 2)

    def limited(self, mono: Mono) -> Mono:
        wide = min(mono.rate / 2, self.descriptors.highest_frequency) > self.highest_frequency
        return mono.resampled(HIGHEST_RATE) if wide else mono

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The names along the last axis."""

    def in_words(self) -> str:
        return f"{self.descriptors.in_words()} (mono, up to {self.highest_frequency / 1000:.3g} kHz)"

    @cached_property
    def families(self) -> dict[str, list[int]]:
        """A series' statistics are one family. So are numbered series, or ranges of them if the set has no others."""
        longest_first = sorted(self.descriptors.series, key=len, reverse=True)
        series = [
            next((name for name in longest_first if f"{column}_".startswith(f"{name}_")), column)
            for column in self.columns
        ]
        stems = {name: re.sub(r"_\d+$", "", name) for name in series}
        members = Counter(stems.values())
        family = {name: stem if members[stem] > 2 else name for name, stem in stems.items()}
        if len(members) == 1:
            ranges = np.array_split(list(stems), min(MOST_RANGES, len(stems)))
            family = {name: " to ".join(dict.fromkeys(own[[0, -1]])) for own in ranges for name in own.tolist()}
        found = defaultdict(list)
        for place, name in enumerate(series):
            found[family[name]].append(place)
        return dict(found)


class Frames(SetInput):
    """(frames, series). A series that is undefined in a frame is NaN there."""

    @property
    def columns(self) -> list[str]:
        return self.descriptors.series

    def read(self, mono: Mono) -> np.ndarray:
        return describe(self.limited(mono), self.descriptors).frames


class Summary(SetInput):
    """(columns), those of `earmark features`, with NaN where one is undefined."""

    @property
    def columns(self) -> list[str]:
        return self.descriptors.columns

    def read(self, mono: Mono) -> np.ndarray:
        return summarise(self.limited(mono), self.descriptors).astype(np.float32)

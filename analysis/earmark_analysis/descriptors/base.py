"""What a descriptor set provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np


@dataclass(frozen=True)
class DescriptorSet(ABC):
    """A way to describe a sound frame by frame. Its fields are its settings, which a stored model keeps as JSON."""

    name: ClassVar[str]
    rate: int

    @property
    @abstractmethod
    def highest_frequency(self) -> float:
        """The top of the range that is looked at, in Hz. A file needs twice this sample rate to hold it."""

    @abstractmethod
    def frames(self, samples: np.ndarray) -> np.ndarray:
        """Describe mono `samples` at `rate` as (frames, descriptors). Raise `InputError` if they are too few."""

    @abstractmethod
    def in_words(self) -> str:
        """Say what is computed, well enough for a methods section."""

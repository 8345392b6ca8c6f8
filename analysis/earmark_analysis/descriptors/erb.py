"""The ERB representation: the power that passes each of 77 auditory filters."""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from earmark_analysis.audio.mono import Samples
from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.descriptors.spectra import band_powers, frame_count, hann, to_decibels

SIZE, HOP = 2048, 256
RANGE_DB = 80
CENTRES = (np.geomspace(1 + 0.00437 * 30, 1 + 0.00437 * 16_000, 77) - 1) / 0.00437
"""In Hz. Equal steps on Glasberg and Moore's scale, which is a multiple of log(1 + 4.37 f/kHz): two to an ERB."""
BANDS = [f"erb_{band}" for band in range(1, len(CENTRES) + 1)]


@dataclass(frozen=True)
class Erb(DescriptorSet):
    """Levels in dBFS over the first `seconds` of a note, or over all of it if that is 0."""

    name: ClassVar[str] = "erb"
    rate: int = 44_100
    seconds: float = 0.0

    @property
    def highest_frequency(self) -> float:
        return float(CENTRES[-1])

    @property
    def framing(self) -> tuple[int, int]:
        return SIZE, HOP

    @property
    def series(self) -> list[str]:
        return BANDS

    @property
    def columns(self) -> list[str]:
        return BANDS

    def frames(self, samples: Samples) -> np.ndarray:
        return to_decibels(self._powers(samples), RANGE_DB)

    def summary(self, samples: Samples) -> np.ndarray:
        powers = self._powers(samples)
        # A note that ends early is silent for the rest of the stretch.
        count = max(len(powers), frame_count(round(self.seconds * self.rate), SIZE, HOP))
        return to_decibels(powers.sum(axis=0, dtype=np.float64) / count, RANGE_DB)

    def in_words(self) -> str:
        stretch = f"the first {self.seconds:g} s" if self.seconds else "the whole"
        return (
            f"the mean power over {stretch} of each sound in 77 gammatone-shaped bands, half an ERB apart from 30 Hz "
            f"to 16 kHz, on Hann windows of {SIZE} samples every {HOP}, in dB with a floor {RANGE_DB} dB below the "
            "strongest band"
        )

    def _powers(self, samples: Samples) -> np.ndarray:
        stretch = samples[: round(self.seconds * self.rate) or None]
        return band_powers(stretch, hann(SIZE), HOP, _filters(self.rate), SIZE)


@cache
def _filters(rate: int) -> np.ndarray:
    """The power response of fourth-order gammatone filters. A sine at a band's centre reads its mean square."""
    widths = 1.019 * 24.7 * (1 + 0.00437 * CENTRES)
    response = (1 + ((np.fft.rfftfreq(SIZE, 1 / rate)[:, None] - CENTRES) / widths) ** 2) ** -4
    # The far skirts would give denormal numbers, which are slow.
    return np.where(response > 1e-12, response / 3, 0).astype(np.float32)

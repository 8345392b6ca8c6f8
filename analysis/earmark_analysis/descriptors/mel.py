"""The mel spectrogram, whole and in slices for networks."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from earmark_analysis.audio.limits import TooLittleSoundError
from earmark_analysis.audio.mono import Mono, Samples, mix_down, padded
from earmark_analysis.audio.segments import Segment, slices
from earmark_analysis.audio.sound import Sound
from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.descriptors.spectra import band_powers, mel_filters, to_decibels


@dataclass(frozen=True)
class Mel(DescriptorSet):
    """The power, in dB, in triangular bands of equal area on the HTK mel scale, on Hamming windows.

    Bands are floored `range_db` below the clip's strongest. `points` is the FFT's length, or 0 for the window's.
    """

    name: ClassVar[str] = "mel"
    rate: int = 44_100
    window_s: float = 2048 / 44_100
    hop_s: float = 441 / 44_100
    points: int = 0
    bands: int = 128
    low_hz: float = 20.0
    high_hz: float = 16_000.0
    pre_emphasis: float = 0.0
    range_db: float = 80.0

    @property
    def highest_frequency(self) -> float:
        return self.high_hz

    @property
    def framing(self) -> tuple[int, int]:
        return round(self.window_s * self.rate), round(self.hop_s * self.rate)

    @property
    def series(self) -> list[str]:
        return [f"mel_{band}" for band in range(1, self.bands + 1)]

    @property
    def has_empty_bands(self) -> bool:
        """Whether some band is so narrow that it falls between the FFT's bins."""
        return not self._filters.any(axis=0).all()

    def frames(self, samples: Samples) -> np.ndarray:
        size, hop = self.framing
        if len(samples) < size:
            raise TooLittleSoundError(
                f"it holds {1000 * len(samples) // self.rate} ms of sound once silence is trimmed, "
                f"and one frame needs {1000 * self.window_s:.3g} ms. Use a longer excerpt."
            )
        powers = band_powers(samples, self._window, hop, self._filters, self._points, self.pre_emphasis)
        return to_decibels(powers, self.range_db)

    def in_words(self) -> str:
        return f"the power {self._analysis_in_words()}"

    def _analysis_in_words(self) -> str:
        emphasis = f"after pre-emphasis by {self.pre_emphasis:g}, " if self.pre_emphasis else ""
        points = f" with a {self.points}-point FFT" if self.points else ""
        return (
            f"{emphasis}on {1000 * self.window_s:.3g} ms Hamming windows every {1000 * self.hop_s:.3g} ms{points}, "
            f"from {self.bands} mel bands between {self.low_hz:g} and {self.high_hz:g} Hz, in dB with a floor "
            f"{self.range_db:g} dB below the clip's strongest band"
        )

    @property
    def _points(self) -> int:
        return max(self.points, self.framing[0])

    @cached_property
    def _window(self) -> np.ndarray:
        return (np.hamming(self.framing[0] + 1)[:-1] * self._points).astype(np.float32)

    @cached_property
    def _filters(self) -> np.ndarray:
        hz = np.fft.rfftfreq(self._points, 1 / self.rate)
        return mel_filters(hz, self.bands, self.low_hz, self.high_hz).astype(np.float32)


def mel_slices(
    sound: Sound | Mono, seconds: float = 0.2, mel: Mel | None = None, *, recording: str = ""
) -> tuple[list[Segment], np.ndarray]:
    """A recording's slices that are not silent, and their spectrograms as (slices, bands, frames) in dB.

    Each is computed from its own samples alone, so neighbouring slices share nothing.
    """
    mel = mel or Mel()
    mono = mix_down(sound).resampled(mel.rate)
    found = slices(mono, seconds, recording=recording)
    size, hop = mel.framing
    length = round(seconds * mel.rate)
    images = np.empty((len(found), mel.bands, length // hop + 1), np.float32)
    for image, each in zip(images, found, strict=True):
        own = mono.part(each.start, each.end).samples
        image[:] = mel.frames(padded(own, -(size // 2), length + size - size // 2)).T
    return found, images

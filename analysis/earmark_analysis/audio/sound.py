"""Decoded audio."""

from dataclasses import dataclass

import numpy as np
import soxr
from numpy.typing import NDArray

SILENCE_DB = -80
"""A sound whose peak stays below this many dBFS is silent. Dither at 16 bits peaks near -90."""


@dataclass(frozen=True, eq=False)
class Sound:
    """Samples of shape (frames, channels), with full scale at 1, and their rate in Hz.

    Other float types and one-dimensional (mono) arrays are converted. Sounds may share samples, so never write to them.
    """

    samples: NDArray[np.float32]
    rate: int

    def __post_init__(self) -> None:
        samples = np.ascontiguousarray(self.samples, dtype=np.float32)
        if samples.ndim == 1:
            samples = samples[:, np.newaxis]
        if samples.ndim != 2 or samples.shape[1] == 0 or self.rate <= 0:
            raise ValueError(f"Need (frames, channels) at a positive rate, got {samples.shape} at {self.rate} Hz")
        object.__setattr__(self, "samples", samples)

    @property
    def frames(self) -> int:
        return self.samples.shape[0]

    @property
    def channels(self) -> int:
        return self.samples.shape[1]

    @property
    def duration(self) -> float:
        """Seconds."""
        return self.frames / self.rate

    @property
    def peak(self) -> float:
        """The largest magnitude of any sample; NaN if one of them is."""
        return float(np.maximum(self.samples.max(initial=0), -self.samples.min(initial=0)))

    @property
    def is_silent(self) -> bool:
        return self.peak < 10 ** (SILENCE_DB / 20)

    def mono(self) -> Sound:
        """The mean of the channels, still of shape (frames, 1)."""
        if self.channels == 1:
            return self
        return Sound(np.einsum("fc->f", self.samples) / self.channels, self.rate)

    def resampled(self, rate: int) -> Sound:
        """The same sound at another rate, by soxr at its very high quality."""
        if rate == self.rate:
            return self
        return Sound(soxr.resample(self.samples, self.rate, rate, quality="VHQ"), rate)


def waveform(sound: Sound, bins: int = 200) -> list[int]:
    """The peak of each of `bins` equal stretches, in percent of full scale. Only silence is drawn as 0."""
    if not sound.frames:
        return [0] * bins
    starts = np.arange(bins) * sound.frames // bins * sound.channels
    flat = sound.samples.ravel()
    peaks = np.maximum(np.maximum.reduceat(flat, starts), -np.minimum.reduceat(flat, starts))
    return np.clip(np.rint(peaks * 100), peaks >= 10 ** (SILENCE_DB / 20), 100).astype(int).tolist()

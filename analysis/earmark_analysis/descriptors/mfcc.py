"""Mel-frequency cepstral coefficients."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.errors import InputError

FRAMES_AT_ONCE = 512


@dataclass(frozen=True)
class Mfcc(DescriptorSet):
    """The orthonormal DCT-II of the power, in dB, in triangular bands of equal area on the HTK mel scale.

    The defaults are the violin-blend study's: 14 coefficients on 100 ms Hamming windows that overlap by 50 ms. It
    does not state its filter bank. Ours ends at 7 kHz, so that any file at 16 kHz or more holds every band.
    Coefficient 0 follows the level. Bands are floored `range_db` below the clip's strongest, which keeps dither
    and rounding noise out of the result.
    """

    name: ClassVar[str] = "mfcc"
    rate: int = 16_000
    coefficients: int = 14
    window_s: float = 0.1
    hop_s: float = 0.05
    bands: int = 40
    low_hz: float = 20.0
    high_hz: float = 7_000.0
    range_db: float = 80.0

    @property
    def highest_frequency(self) -> float:
        return self.high_hz

    def frames(self, samples: np.ndarray) -> np.ndarray:
        if len(samples) < len(self._window):
            raise InputError(
                f"it holds {1000 * len(samples) // self.rate} ms of sound once silence is trimmed, "
                f"and one frame needs {1000 * self.window_s:g} ms. Use a longer excerpt."
            )
        framed = sliding_window_view(samples, len(self._window))[:: round(self.hop_s * self.rate)]
        blocks = (framed[start : start + FRAMES_AT_ONCE] for start in range(0, len(framed), FRAMES_AT_ONCE))
        power = np.concatenate([self._band_power(block) for block in blocks])
        floor = max(power.max() * 10 ** (-self.range_db / 10), np.finfo(float).tiny)
        return 10 * np.log10(np.maximum(power, floor)) @ self._cosines

    def in_words(self) -> str:
        return (
            f"the first {self.coefficients} MFCCs (coefficient 0 included) on {1000 * self.window_s:g} ms Hamming "
            f"windows every {1000 * self.hop_s:g} ms, from {self.bands} mel bands between {self.low_hz:g} and "
            f"{self.high_hz:g} Hz, in dB with a floor {self.range_db:g} dB below the clip's strongest band"
        )

    def _band_power(self, framed: np.ndarray) -> np.ndarray:
        spectrum = np.fft.rfft(framed * self._window)
        return (spectrum.real**2 + spectrum.imag**2) @ self._filters

    @cached_property
    def _window(self) -> np.ndarray:
        return np.hamming(round(self.window_s * self.rate) + 1)[:-1]

    @cached_property
    def _filters(self) -> np.ndarray:
        """(FFT bins, bands). The mel scale is a multiple of log(700 + f), so the edges are a geometric series."""
        edges = np.geomspace(700 + self.low_hz, 700 + self.high_hz, self.bands + 2) - 700
        below, centre, above = edges[:-2], edges[1:-1], edges[2:]
        hz = np.fft.rfftfreq(len(self._window), 1 / self.rate)[:, None]
        triangles = np.minimum((hz - below) / (centre - below), (above - hz) / (above - centre))
        return np.maximum(triangles, 0) * 2 / (above - below)

    @cached_property
    def _cosines(self) -> np.ndarray:
        angles = np.outer(np.arange(self.bands) + 0.5, np.arange(self.coefficients)) * np.pi / self.bands
        cosines = np.cos(angles) * np.sqrt(2 / self.bands)
        cosines[:, 0] /= np.sqrt(2)
        return cosines

"""Mel-frequency cepstral coefficients."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from earmark_analysis.audio.mono import Samples
from earmark_analysis.descriptors.mel import Mel
from earmark_analysis.descriptors.spectra import cosines


@dataclass(frozen=True)
class Mfcc(Mel):
    """The orthonormal DCT-II of the mel spectrogram. Coefficient 0 follows the level.

    The defaults are the violin-blend study's: 14 coefficients on 100 ms Hamming windows that overlap by 50 ms. It
    does not state its filter bank. Ours ends at 7 kHz, so that any file at 16 kHz or more holds every band.
    """

    name: ClassVar[str] = "mfcc"
    rate: int = 16_000
    coefficients: int = 14
    window_s: float = 0.1
    hop_s: float = 0.05
    bands: int = 40
    high_hz: float = 7_000.0

    @property
    def series(self) -> list[str]:
        return [f"mfcc_{number}" for number in range(self.coefficients)]

    def frames(self, samples: Samples) -> np.ndarray:
        return super().frames(samples) @ cosines(self.bands, self.coefficients)

    def in_words(self) -> str:
        return f"the first {self.coefficients} MFCCs (coefficient 0 included) {self._analysis_in_words()}"


PRESETS = {
    "blend": Mfcc(),
    # The instrument study states the window, the FFT and the number of filters. 36 ms fit 1,024 points at 22.05 kHz.
    "instrument": Mfcc(
        rate=22_050, window_s=0.036, hop_s=0.018, points=1024, bands=20, high_hz=10_000.0, pre_emphasis=0.97
    ),
}

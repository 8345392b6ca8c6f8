"""Integrated loudness by ITU-R BS.1770-4, of a sound as it is played: mono counts once for each ear."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from earmark_analysis.audio import filters
from earmark_analysis.audio.sound import Sound

_OFFSET = -0.691
_ABSOLUTE_GATE = 10 ** ((-70 - _OFFSET) / 10)
_RELATIVE_GATE = 0.1


@dataclass(frozen=True)
class Measurement:
    """The K-weighted power of each 400 ms block. The absolute gate depends on level, so the blocks are kept."""

    powers: np.ndarray
    too_short: bool
    """Under 400 ms the standard gives no value, and `powers` holds one mean over the whole sound."""

    def lufs(self, gain_db: float = 0) -> float | None:
        """The loudness after a gain, or None where the standard gives none: too short, or all under -70 LUFS."""
        if self.too_short or self.powers.max() * 10 ** (gain_db / 10) <= _ABSOLUTE_GATE:
            return None
        return self.estimate(gain_db)

    def estimate(self, gain_db: float = 0) -> float:
        """As `lufs`, but always finite: an absolute gate that would leave nothing is skipped."""
        powers = self.powers * 10 ** (gain_db / 10)
        if powers.max() > _ABSOLUTE_GATE:
            powers = powers[powers > _ABSOLUTE_GATE]
        return _OFFSET + 10 * math.log10(powers[powers > _RELATIVE_GATE * powers.mean()].mean())

    def gain_to(self, target: float) -> float:
        """The gain in dB that gives `target` LUFS. A gain moves blocks across the absolute gate, hence the loop."""
        gain_db = 0.0
        for _ in range(10):
            miss = target - self.estimate(gain_db)
            gain_db += miss
            if abs(miss) < 1e-6:
                break
        return gain_db


def measure(sound: Sound) -> Measurement:
    """Measure a mono or stereo sound in blocks of 400 ms that overlap by 75%."""
    if sound.channels > 2:
        raise ValueError(f"Loudness is measured on mono or stereo, not on {sound.channels} channels")
    weighted = filters.run(_k_weighting(sound.rate), sound.samples)
    power = np.einsum("cf,cf->f", weighted, weighted) * (2 / sound.channels)
    tenths = sound.frames * 10 // sound.rate
    if tenths < 4:
        powers = power.mean(keepdims=True)
    else:
        edges = np.arange(tenths + 1) * sound.rate // 10
        energies = np.add.reduceat(power[: edges[-1]], edges[:-1])
        powers = np.convolve(energies, np.ones(4), "valid") / (edges[4:] - edges[:-4])
    return Measurement(np.maximum(powers, 1e-30), too_short=tenths < 4)


@lru_cache(maxsize=16)
def _k_weighting(rate: int) -> np.ndarray:
    """The standard's shelf and high-pass. It tabulates them at 48 kHz; these analogue prototypes give that table."""

    def poles(frequency: float, q: float) -> tuple[float, np.ndarray]:
        k = math.tan(math.pi * frequency / rate)
        return k, np.array([1 + k / q + k * k, 2 * (k * k - 1), 1 - k / q + k * k])

    q, top = 0.7071752370, 10 ** (3.9998438540 / 20)
    k, shelf = poles(1681.9744510, q)
    middle = top**0.4996667742 * k / q
    zeros = [top + middle + k * k, 2 * (k * k - top), top - middle + k * k]
    _, low_cut = poles(38.1354708760, 0.5003270373)
    return np.array([np.r_[zeros, shelf] / shelf[0], np.r_[1, -2, 1, low_cut / low_cut[0]]])

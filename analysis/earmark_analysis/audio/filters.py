"""Recursive filters."""

from functools import lru_cache

import numpy as np
from scipy import signal

from earmark_analysis.audio.sound import Sound


def run(sections: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Filter (frames, channels) through second-order sections. The result is (channels, frames), in 64 bits."""
    rows = samples.T.astype(np.float64, order="C")
    # In digital silence the filter's state would decay into denormal numbers, which are many times slower.
    rows[:, ::2] += 1e-30
    return signal.sosfilt(sections, rows)


def high_pass(sound: Sound, frequency: float) -> Sound:
    """Remove what lies below `frequency` Hz and keep what lies at it.

    A causal Butterworth filter of order 8, with its -3 dB point at 0.8 times `frequency`. At 200 Hz it takes 0.17 dB
    from the violin's open G (196 Hz), where a filter with its -3 dB point at 200 Hz would take more than 3 dB.
    """
    # Taking away the first sample is starting the filter at rest there, so a DC offset makes no thump.
    return Sound(run(_butterworth(frequency, sound.rate), sound.samples - sound.samples[0]).T, sound.rate)


@lru_cache(maxsize=16)
def _butterworth(frequency: float, rate: int) -> np.ndarray:
    return signal.butter(8, 0.8 * frequency, "highpass", fs=rate, output="sos")

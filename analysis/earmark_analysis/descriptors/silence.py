"""Finding where a sound starts and ends."""

import numpy as np

ENVELOPE_S = 0.01


def strip_zeros(samples: np.ndarray) -> np.ndarray:
    """Drop digital silence from both ends of a mono signal."""
    sounding = samples != 0
    if not sounding.any():
        return samples[:0]
    return samples[sounding.argmax() : len(samples) - sounding[::-1].argmax()]


def trim_silence(samples: np.ndarray, rate: int, below_db: float) -> np.ndarray:
    """Drop both ends of a mono signal for as long as its 10 ms level stays `below_db` under its loudest.

    The cut falls on a sample and not on a frame, so that padding of any length leaves the frames where they were.
    """
    if len(samples) == 0:
        return samples
    half = max(1, round(ENVELOPE_S * rate / 2))
    power = np.square(samples, dtype=np.float64)
    energy = np.cumsum(np.pad(power, half))
    level = (energy[2 * half :] - energy[: -2 * half]) / (2 * half)
    threshold = level.max() * 10 ** (-below_db / 10)
    sounding = (level > threshold) & (power > threshold)
    if not sounding.any():
        return samples[:0]
    return samples[sounding.argmax() : len(samples) - sounding[::-1].argmax()]

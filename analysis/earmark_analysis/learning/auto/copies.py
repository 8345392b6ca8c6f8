"""Altered copies of a sound, as another player, room and microphone might have given it."""

from functools import cache

import numpy as np
import soxr

from earmark_analysis.audio.mono import peak
from earmark_analysis.learning.auto.excerpts import RATE

SEMITONES = 3.0
EQUALISER_DB = 3.0
"""The SD of the gain at each octave."""
TILT_DB = 2.5
"""The SD of the slope, per octave."""
ECHO_S = 0.5
OVERSAMPLING = 4
_OCTAVES = np.arange(-6.0, 5.0)
"""From 1 kHz."""


class Original:
    """A sound from which copies are made."""

    def __init__(self, samples: np.ndarray) -> None:
        # Between samples this close, a straight line is interpolation enough.
        self._fine = np.append(soxr.resample(samples / peak(samples), RATE, OVERSAMPLING * RATE), np.zeros(2, "f"))

    def altered(self, rng: np.random.Generator) -> np.ndarray:
        return _recorded(_shaped(self._retuned(rng), rng), rng)

    def _retuned(self, rng: np.random.Generator) -> np.ndarray:
        """At another pitch and speed, and perhaps with vibrato."""
        step = OVERSAMPLING * 2 ** (rng.uniform(-SEMITONES, SEMITONES) / 12)
        places = np.arange(max(1, len(self._fine) // step)) * step
        if rng.random() < 0.4:
            times, turn = _times(len(places)), 2 * np.pi * rng.uniform(4.5, 6.5)
            reach = (2 ** (rng.uniform(3, 25) / 1200) - 1) / turn * RATE * step
            places += reach * np.sin(turn * times + rng.uniform(0, 2 * np.pi)) * np.minimum(1, times / 0.4)
        before = places.astype(np.intp).clip(0, len(self._fine) - 2)
        earlier = self._fine[before]
        return earlier + (self._fine[before + 1] - earlier) * (places - before).astype(np.float32)


def _shaped(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Perhaps with a swell and tremolo, a softer or a clipped attack, and an earlier end."""
    times = _times(len(samples))
    length = len(samples) / RATE
    gain = np.ones(len(samples), np.float32)
    if rng.random() < 0.5:
        gain *= np.interp(times, np.linspace(0, length, 5), 10 ** (rng.normal(0, 3, 5) / 20))
        gain *= 1 + rng.uniform(0, 0.2) * np.sin(2 * np.pi * rng.uniform(4, 6.5) * times)
    if (attack := rng.random()) < 0.3:
        gain *= np.minimum(1, times / rng.uniform(0.005, 0.15))
    elif attack < 0.6:
        gain *= np.clip((times - min(length / 4, rng.uniform(0, 0.15))) / 0.01, 0, 1)
    if rng.random() < 0.6:
        gain *= np.exp(np.clip((length * rng.uniform(0.35, 1) - times) / rng.uniform(0.02, 0.1), -20, 0))
    shaped = samples * gain
    return shaped if peak(shaped) > 1e-3 else samples  # a click may have been all that there was


def _recorded(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Through an equaliser, and perhaps with reverberation and noise."""
    from scipy import fft  # prediction imports this module, and must not wait for SciPy

    points = 8192 * int(np.ceil((len(samples) + ECHO_S * RATE) / 8192))
    octaves = _octaves(points)
    knots = _OCTAVES + rng.random()
    gains = rng.normal(0, EQUALISER_DB, len(knots)) + rng.normal(0, TILT_DB) * np.maximum(knots, -2)
    spectrum = fft.rfft(samples, points) * np.exp(np.interp(octaves, knots, gains * np.log(10) / 20).astype("f"))
    if rng.random() < 0.7:
        times = _times(round(ECHO_S * RATE))
        echo = rng.standard_normal(len(times), np.float32) * np.exp(-6.9 * times / rng.uniform(0.15, 1.5))
        echo *= 10 ** (rng.uniform(-15, 3) / 20) / np.linalg.norm(echo)
        echo[0] += 1
        spectrum *= fft.rfft(echo, points)
    if rng.random() < 0.5:
        noise = rng.standard_normal(2 * len(spectrum), np.float32).view(np.complex64) * np.exp2(-rng.random() * octaves)
        spectrum += noise * (np.linalg.norm(spectrum) / np.linalg.norm(noise) * 10 ** (-rng.uniform(30, 60) / 20))
    return fft.irfft(spectrum, points)[: len(samples)]


def _times(count: int) -> np.ndarray:
    return np.arange(count, dtype=np.float32) / RATE


@cache
def _octaves(points: int) -> np.ndarray:
    return np.log2(np.maximum(np.fft.rfftfreq(points, 1 / RATE), 30) / 1000).astype(np.float32)

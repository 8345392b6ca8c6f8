"""Descriptors of how a sound begins, decays and wavers."""

import numpy as np

from earmark_analysis.descriptors.spectra import cosines
from earmark_analysis.learning.auto.excerpts import RATE
from earmark_analysis.learning.auto.spectrograms import (
    SHORT,
    STEP_S,
    Families,
    Spectrograms,
    decibels,
    mean,
    mel_bands,
    slope,
    spread,
)

ATTACK = "attack time"
ONSET = "spectrum of the onset"
VARIATION = "spectral variation"
WAVERING = "vibrato and jitter"
RATES_HZ = (0.5, 3.5, 8, 18, 44)
"""The edges of the ranges of modulation: drift, vibrato, and two of jitter."""
_COSINES = cosines(40, 8).astype(np.float32)
_TRACKED = np.arange(2, 232, dtype=np.float32)
"""The short bins, up to 5 kHz, whose frequencies are followed."""
_ADVANCE = np.exp(-0.5j * np.pi * _TRACKED).astype(np.complex64)
_CENTS = 1200 / np.log(2)


def motion(sound: Spectrograms) -> Families:
    weights = sound.short_weights
    bands = sound.short @ mel_bands(SHORT, 40)
    cepstra = decibels(bands / (np.square(weights[:, None]) + 1e-6), -60) @ _COSINES
    colour = sound.band_levels - sound.level[:, None]
    opening = colour[sound.onset : sound.onset + 12] - mean(colour, weights)
    return {
        ATTACK: _attack(sound),
        ONSET: np.concatenate([opening[:4].mean(axis=0), opening[-8:].mean(axis=0)]),
        "partials at the onset": _first_partials(sound),
        "decay": _decay(sound),
        VARIATION: np.log(spread(cepstra, weights) + 0.3),
        WAVERING: _wavering(sound),
    }


def body(sound: Spectrograms) -> np.ndarray:
    """Weights for the short frames of the first second, after the attack."""
    return ((sound.times > 0.1) & (sound.times < 1)) * np.sqrt(sound.short_weights) + 1e-9


def steady(sound: Spectrograms) -> np.ndarray:
    """Weights for the short frames that are clear of both ends, with smooth edges."""
    inside = (sound.times > 0.1) * (sound.times < sound.times[-1] - 0.1) * np.minimum(1, 4 * sound.short_weights)
    return np.convolve(inside, np.hanning(9) / 4)[4:-4] + 1e-6


def modulation(changes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(ranges of `RATES_HZ`, series): the power of each series of changes from frame to frame."""
    points = max(256, len(changes))
    windowed = (changes - mean(changes, weights)) * weights[:, None]
    powers = np.square(np.abs(np.fft.rfft(windowed, points, axis=0))) / points / np.square(weights).sum()
    return np.add.reduceat(powers, np.searchsorted(np.fft.rfftfreq(points, STEP_S), RATES_HZ[:-1]), axis=0)


def _attack(sound: Spectrograms) -> np.ndarray:
    """The times until the level comes within about 12, 6 and 3 dB of its peak, and its steepest rise."""
    reached = np.maximum.accumulate(sound.level[sound.onset :])
    waits = np.clip(0.5 + (np.array([[-12], [-6], [-3]]) - reached) / 3, 0, 1).sum(axis=1) * STEP_S
    return np.log([*(waits + 0.015), np.diff(sound.level, prepend=-50).max() + 1])


def _first_partials(sound: Spectrograms) -> np.ndarray:
    """How much the lowest four stand out in the first 60 ms."""
    bins = np.rint(sound.pitch[0] * np.arange(1, 5) * SHORT / RATE).astype(int).clip(1, sound.short.shape[1] - 2)
    levels = decibels(sound.short[:, bins + np.array([[-1], [0], [1]])].max(axis=1), -60) - sound.level[:, None]
    ahead = levels[sound.onset : sound.onset + 5].mean(axis=0) - mean(levels, sound.short_weights)
    return np.arcsinh(ahead / 5) * (np.arange(4) < len(sound.partials))


def _decay(sound: Spectrograms) -> np.ndarray:
    """The slope of the level, its early fall, how much it rises again, and the centre of the first 0.7 s."""
    times, level = sound.times, sound.level
    early = (times >= 0) & (times < 0.7)
    smooth = np.convolve(level, np.ones(5) / 5)[2:-2][early]
    fall = np.interp(0.06, times, level) - np.interp(0.35, times, level)
    return np.array(
        [
            np.arcsinh(slope(level, times, body(sound)) / 5),
            np.arcsinh(fall / 4),
            np.log(0.1 + np.maximum(np.diff(smooth[8:]), 0).sum()),
            np.log(0.01 + mean(times[early], np.square(sound.short_weights[early]))),
        ]
    )


def _wavering(sound: Spectrograms) -> np.ndarray:
    """From the phase of the strong bins, so it needs no fundamental: how far they move together, and how far apart."""
    tracked = slice(int(_TRACKED[0]), int(_TRACKED[-1]) + 1)
    spectra, powers = sound.short_spectra[:, tracked], sound.short[:, tracked]
    offsets = np.angle(spectra[1:] * spectra[:-1].conj() * _ADVANCE) * np.float32(2 / np.pi)
    cents = np.diff(offsets, axis=0).clip(-1, 1) * (_CENTS / _TRACKED).astype(np.float32)
    strength = np.sqrt(np.minimum(powers[2:], powers[:-2])) * _TRACKED
    strength = np.maximum(strength - 0.05 * strength.max(axis=1, keepdims=True), 0)
    strength /= strength.sum(axis=1, keepdims=True) + 1e-12
    together = (cents * strength).sum(axis=1)
    apart = (np.abs(cents - together[:, None]) * strength).sum(axis=1)
    weights = steady(sound)[2:]
    sizes = np.square([mean(apart, weights), mean(np.abs(together), weights)])
    glide = np.arcsinh(together[sound.onset + 3 : sound.onset + 10].sum() / 10)
    return np.append(decibels(np.concatenate([modulation(together[:, None], weights)[:, 0], sizes]), -30), glide)

"""Descriptors of a sound's partials, and of the noise between them."""

import numpy as np

from earmark_analysis.descriptors.spectra import cosines
from earmark_analysis.learning.auto.spectrograms import (
    LONG,
    MOST_PARTIALS,
    UNCLEAR,
    Families,
    Spectrograms,
    boxes,
    decibels,
    frequencies,
    log_bands,
    mean,
    mel_bands,
)

PITCH = "pitch"
LEVELS = "levels of the partials"
RESONANCES = "resonances between the partials"
_ENVELOPE = np.log(np.geomspace(200, 7000, 14))
_MEL_COSINES, _NOISE_COSINES = cosines(24, 16), cosines(40, 16)[:, 1:]


def partials(sound: Spectrograms) -> Families:
    fundamental, clarity = sound.pitch
    shares = np.concatenate([sound.partials, np.zeros(MOST_PARTIALS - len(sound.partials))])
    levels = decibels(shares, -60)
    ranges = np.array([shares[10:14].mean(), shares[14:20].mean(), shares[20:30].mean()])
    bands = sound.spectrum @ mel_bands(LONG, 24)
    return {
        PITCH: np.array([np.log2(fundamental) if clarity >= UNCLEAR else np.nan]),
        LEVELS: np.concatenate([levels[:10], decibels(ranges, -60)]),
        "balance of the lowest partials": shares[:8] ** 0.3,
        "odd and even partials": _unevenness(shares, levels),
        "spectral envelope": np.concatenate([(bands / bands.sum()) ** 0.2 @ _MEL_COSINES, _envelope(sound)]),
        "inharmonicity": _inharmonicity(sound),
        "noise between the partials": _noise(sound),
        RESONANCES: _resonances(sound),
    }


def _unevenness(shares: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """How far partials stand out from their neighbours, which no smooth equaliser changes."""
    above = levels[1:-1] - (levels[:-2] + levels[2:]) / 2
    even = decibels(np.array([shares[1:8:2].sum(), shares[1:4:2].sum()]), -50)
    odd = decibels(np.array([shares[2:9:2].sum(), shares[0:4:2].sum()]), -50)
    weights = shares[1:-1] ** 0.15 + 1e-6
    jagged = [mean(np.abs(above[part]), weights[part]) for part in (slice(0, 12), slice(4, 24))]
    return np.concatenate([above[:6].clip(-30, 30), even - odd, [levels[0] - levels[1]], jagged])


def _envelope(sound: Spectrograms) -> np.ndarray:
    """Through the partials, at fixed frequencies. It bridges a single weak partial."""
    levels = decibels(sound.partials, -60)
    wide = np.concatenate([levels[:1], levels, levels[-1:]])
    upper = np.maximum(levels, np.minimum(wide[:-2], wide[2:]))
    return np.interp(_ENVELOPE, np.log(sound.partial_hz), upper - upper.max())


def _inharmonicity(sound: Spectrograms) -> np.ndarray:
    found = sound.by_partial(sound.spectrum * frequencies(LONG)) / sound.by_partial(sound.spectrum)
    ratios, weights = (found / sound.partial_hz)[:16], sound.partials[:16] ** 0.3
    return np.log([mean(np.abs(ratios - mean(ratios, weights)), weights) + 2e-4])


def _noise(sound: Spectrograms) -> np.ndarray:
    """By band, against the whole sound and against the band itself; then below the fundamental, and in all."""
    number = frequencies(LONG) / sound.pitch[0]
    between = (sound.spectrum * ((np.abs(number - np.rint(number)) > 0.3) & (number > 0.5))) @ boxes(LONG)
    levels = decibels(between, -70)
    totals = [decibels(sound.spectrum[number < 0.7].sum(), -60), decibels(between.sum(), -70)]
    return np.concatenate([levels, levels - decibels(sound.spectrum @ boxes(LONG), -60), totals])


def _resonances(sound: Spectrograms) -> np.ndarray:
    """The cepstrum of what lies between the partials: bow, breath and hammer sound a body at every frequency."""
    fundamental = sound.pitch[0]
    number = frequencies(LONG) / fundamental
    away_hz = np.abs(number - np.maximum(1, np.rint(number))) * fundamental
    clear = (np.abs(number - np.rint(number)) > 0.25) * np.minimum(1, away_hz / 40) ** 4 + np.float32(1e-4)
    levels = mean(decibels(sound.long, -100), sound.long_weights)
    return (levels * clear) @ log_bands(40) / (clear @ log_bands(40)) @ _NOISE_COSINES

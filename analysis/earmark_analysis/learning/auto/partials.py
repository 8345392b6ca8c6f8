"""Descriptors of a sound's partials."""

import numpy as np

from earmark_analysis.descriptors.spectra import cosines
from earmark_analysis.learning.auto.spectrograms import (
    LONG,
    MOST_PARTIALS,
    UNCLEAR,
    Families,
    Spectrograms,
    decibels,
    frequencies,
    mean,
    mel_bands,
    slope,
    spread,
)

PITCH = "pitch"
_ENVELOPE = np.log(np.geomspace(200, 7000, 14))
_MEL_COSINES = cosines(24, 16)
_JAGGED_OCTAVES = np.log2([0.5, 1.2, 2.5, 5])
"""From 1 kHz."""


def partials(sound: Spectrograms) -> Families:
    fundamental, clarity = sound.pitch
    shares = np.concatenate([sound.partials, np.zeros(MOST_PARTIALS - len(sound.partials))])
    levels = decibels(shares, -60)
    ranges = np.array([shares[10:14].mean(), shares[14:20].mean(), shares[20:30].mean()])
    bands = sound.spectrum @ mel_bands(LONG, 24)
    return {
        PITCH: np.array([np.log2(fundamental) if clarity >= UNCLEAR else np.nan]),
        "levels of the partials": np.concatenate([levels[:10], decibels(ranges, -60)]),
        "odd and even partials": _unevenness(shares, levels),
        "spectral envelope": np.concatenate([(bands / bands.sum()) ** 0.2 @ _MEL_COSINES, _envelope(sound)]),
        "inharmonicity": _inharmonicity(sound),
        "slope and jaggedness of the partials": _jaggedness(sound),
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


def _jaggedness(sound: Spectrograms) -> np.ndarray:
    """A string's body has many sharp resonances, so its partials stray from a smooth curve more than a horn's."""
    if len(sound.partials) < 4:
        return np.full(3 + len(_JAGGED_OCTAVES), np.nan)
    levels, octaves, weights = decibels(sound.partials, -60), np.log2(sound.partial_hz / 1000), sound.partials**0.1
    astray = levels - np.polyval(np.polyfit(octaves, levels, 2, w=weights), octaves)
    whole = np.log(np.array([spread(astray, weights), mean(np.abs(np.diff(levels)), weights[1:])]) + 0.5)
    near = np.exp(-0.5 * np.square((octaves[1:-1, None] - _JAGGED_OCTAVES) / 0.6)) * weights[1:-1, None]
    # A band with no partials gets a usual 4 dB.
    by_band = (np.abs(np.diff(levels, 2)) / 2 @ near + 0.05 * 4) / (near.sum(axis=0) + 0.05)
    return np.array([slope(levels, octaves, weights), *whole, *np.log1p(by_band)])

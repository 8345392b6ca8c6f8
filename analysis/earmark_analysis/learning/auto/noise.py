"""Descriptors of what lies between the partials, where bow, breath and hammer sound a body at every frequency."""

import numpy as np

from earmark_analysis.descriptors.spectra import cosines
from earmark_analysis.learning.auto.spectrograms import (
    LONG,
    Families,
    Spectrograms,
    boxes,
    decibels,
    frequencies,
    log_bands,
    mean,
)

NOISE = "noise between the partials"
RESONANCES = "resonances between the partials"
_COSINES = cosines(40, 16)[:, 1:]


def noise(sound: Spectrograms) -> Families:
    number = frequencies(LONG) / sound.pitch[0]
    between = boxes(LONG) * ((np.abs(number - np.rint(number)) > 0.3) & (number > 0.5))[:, None]
    levels = decibels(sound.spectrum @ between, -70)
    against_band = levels - decibels(sound.spectrum @ boxes(LONG), -60)
    totals = [decibels(sound.spectrum[number < 0.7].sum(), -60), decibels((sound.spectrum @ between).sum(), -70)]
    opening, cepstrum = sound.long[:3].mean(axis=0), _to_cepstrum(sound.pitch[0])
    return {
        NOISE: np.concatenate([levels, against_band, totals]),
        "noise at the onset": decibels(opening @ between / opening.sum(), -70) - levels,
        RESONANCES: mean(decibels(sound.long, -100), sound.long_weights) @ cepstrum,
        "resonances at the onset": decibels(opening, -90) @ cepstrum,
    }


def _to_cepstrum(fundamental: float) -> np.ndarray:
    """(long bins, coefficients), in which only the bins that are clear of the partials count."""
    number = frequencies(LONG) / fundamental
    away_hz = np.abs(number - np.maximum(1, np.rint(number))) * fundamental
    clear = (np.abs(number - np.rint(number)) > 0.25) * np.minimum(1, away_hz / 40) ** 4 + np.float32(1e-4)
    bands = clear[:, None] * log_bands(40)
    return bands / bands.sum(axis=0) @ _COSINES

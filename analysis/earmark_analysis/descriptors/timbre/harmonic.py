"""Pitch, and what is measured on the partials of the frames that have one."""

import numpy as np

from earmark_analysis.descriptors.spectra import amplitudes, framed
from earmark_analysis.descriptors.timbre import pitch
from earmark_analysis.descriptors.timbre.cycles import perturbation
from earmark_analysis.descriptors.timbre.grid import SIZE, Series
from earmark_analysis.descriptors.timbre.partials import NUMBERS, partials
from earmark_analysis.descriptors.timbre.shape import balance, shape

LOWEST = np.array([125, 62.5])
"""Under each of these fundamentals, in Hz, the window is doubled so that the partials stay apart."""
LEAST_NOISE = 1e-4
"""Bounds the harmonics-to-noise ratio at 40 dB, beyond which it would measure the analysis."""


def harmonic(
    samples: np.ndarray, centres: np.ndarray, spectrum: np.ndarray, power: np.ndarray, floor: float
) -> tuple[Series, np.ndarray]:
    """The series and the chroma of the frames at `centres`, which have this amplitude `spectrum` and mean `power`."""
    fine = pitch.fine_spectra(samples, centres[0], len(centres))
    rough, salience = pitch.candidates(fine)
    doublings = (rough[:, None] < LOWEST).sum(axis=1)
    found = np.empty((len(centres), 2 + 2 * len(NUMBERS)), np.float32)
    for times in set(doublings.tolist()):
        rows = np.flatnonzero(doublings == times)
        half = (SIZE // 2) << times
        own = amplitudes(framed(samples, 2 * half, 1)[centres[rows] - half], half, floor) if times else spectrum[rows]
        found[rows] = partials(own, rough[rows])
    # Either sign alone would fail: rumble is periodic for a moment, and a stiff bass string hardly at all.
    unpitched = ~((salience + 0.2 * found[:, 1] > 0.22) & (found[:, 1] > 0.01))
    cycles = perturbation(samples, centres, found[:, 0])
    found[unpitched] = np.nan

    f0, noise = found[:, 0], np.maximum(1 - found[:, 1], LEAST_NOISE)
    hz, strengths = found[:, 2 : 2 + len(NUMBERS)], found[:, 2 + len(NUMBERS) :]
    powers = strengths * strengths
    series = {
        "f0": f0,
        "noisiness": noise,
        "hnr": 10 * np.log10(1 / noise - 1),
        "harmonic_energy": 10 * np.log10(power * (1 - noise)),
        "noise_energy": 10 * np.log10(power * noise),
        "inharmonicity": 2 * np.vecdot(np.abs(hz / f0[:, None] - NUMBERS), powers) / powers.sum(axis=1),
        **{name: np.where(unpitched | np.isinf(values), np.nan, values) for name, values in cycles.items()},
        **shape("harmonic", strengths, powers, hz),
        **balance("harmonic", strengths, powers),
    }
    return series, pitch.chroma(fine)

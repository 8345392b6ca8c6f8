"""Whether a sound is at all like the training clips. A model gives a class to anything, so this is asked first.

The traits are few and coarse on purpose. Another room, microphone or make of instrument must pass.
"""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark_analysis.audio.mono import Mono, padded
from earmark_analysis.descriptors.spectra import amplitudes, framed

RATE, SIZE, HOP = 16_000, 1024, 256
LONGEST_S = 10
_HZ = np.arange(SIZE // 2) * RATE / SIZE
_APART = SIZE // HOP
"""Frames this far apart share no sample."""
_REACH = 4
"""Bins to either side: 62 Hz."""
_FOREIGN = {
    "tonality": ("it is more like noise than", "it is more like a pure tone than"),
    "centroid": ("it is far duller than", "it is far brighter than"),
    "balance": ("it dies away far sooner than", "it is more sustained than"),
}
"""What a trait's being too low, and too high, means."""
TRAITS = tuple(_FOREIGN)


def traits(sounding: Mono) -> np.ndarray:
    """`TRAITS` of the start of a trimmed sound. None depends on its level.

    `tonality` is the correlation between the fine structures of successive spectra, which is near 0
    for noise. `centroid` is in octaves. `balance` is the share of the sound's length at which its energy is centred.
    """
    samples = sounding.part(0, LONGEST_S).resampled(RATE).samples
    spectra = amplitudes(framed(padded(samples, 0, max(len(samples), 2 * SIZE)), SIZE, HOP), SIZE // 2).astype(float)
    power = np.square(spectra) + 1e-30

    # Each bin beside its neighbours' median, so that a slope, an edge or a broad resonance is no structure.
    near = sliding_window_view(np.pad(spectra, ((0, 0), (_REACH, _REACH)), "reflect"), 2 * _REACH + 1, axis=1)
    middle, around = np.median(near, axis=2), near.mean(axis=2)
    fine = (spectra - middle) / (around + 1e-15)
    heard = (np.sqrt(around[:-_APART] * around[_APART:]) * (_HZ > 150)) + 1e-30
    before, after = fine[:-_APART], fine[_APART:]
    tonality = np.sum(heard * before * after) / (np.sum(heard * (before**2 + after**2)) / 2 + 1e-30)

    centroid = np.average(np.log2(_HZ[2:]), weights=power[:, 2:].sum(axis=0))
    energy = np.square(np.asarray(samples, float)) + 1e-30
    return np.array([tonality, centroid, np.average(np.linspace(0, 1, len(energy)), weights=energy)])


def ranges(of_clips: np.ndarray) -> dict[str, tuple[float, float]]:
    """What is familiar, from the training clips' (clips, traits): their range, widened for other recordings."""
    (tonality, centroid, balance), (most_tonal, brightest, steadiest) = of_clips.min(axis=0), of_clips.max(axis=0)
    # A steady sound's balance is 0.5. If every clip dies away, as a piano's notes do, a hum must not pass.
    sustained = min(steadiest + 0.25, 0.475) if steadiest < 0.44 else steadiest + 0.25
    return {
        "tonality": (float(tonality - max(0.15, 0.45 * tonality)), float(most_tonal + 0.4)),
        "centroid": (float(centroid - 2), float(brightest + 2)),
        "balance": (float(balance - 0.25), float(sustained)),
    }


def why_foreign(found: np.ndarray, familiar: Mapping[str, tuple[float, float]]) -> str:
    """A sentence that continues "<name>: ", or nothing if the sound is familiar."""
    for name, value in zip(TRAITS, found, strict=True):
        low, high = familiar[name]
        if not low <= value <= high:
            return f"{_FOREIGN[name][int(value > high)]} any clip that the model learnt from."
    return ""

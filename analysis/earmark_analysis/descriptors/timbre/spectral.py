"""What is read from each frame's spectrum: its shape, its cepstrum, its bands and its loudness."""

from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from earmark_analysis.descriptors.spectra import cosines, mel_filters
from earmark_analysis.descriptors.timbre.columns import OCTAVES
from earmark_analysis.descriptors.timbre.grid import HZ, SIZE, Series
from earmark_analysis.descriptors.timbre.shape import balance, shape

MELS, MEL_TOP = 40, 10_000
LAGS = 4 * np.arange(13)
"""In samples: whole samples at 11,025 Hz."""
BARKS = np.arange(1, 25, dtype=np.float32)
_SHARPNESS = (0.11 * BARKS * np.where(BARKS < 15, 1, 0.066 * np.exp(0.171 * BARKS))).astype(np.float32)
_COSINES = cosines(MELS, 13).astype(np.float32)
_LOW = 256
"""Above this bin, at 5.5 kHz, only a few mel and Bark bands reach."""
_OCTAVE_EDGES = np.searchsorted(HZ, [*OCTAVES, 2 * OCTAVES[-1]])
_OCTAVE_BINS = np.diff(_OCTAVE_EDGES).astype(np.float32)
_HAMMARBERG_EDGES = np.searchsorted(HZ, [0, 2000, 5000])
_PARTS = [slice(*ends) for ends in pairwise(accumulate([0, MELS, len(LAGS), len(OCTAVES), 2, len(BARKS), 1]))]
_MEAN = np.full(len(HZ), 1 / len(HZ), np.float32)
_DB = 10 / np.log(10)


def spectral(amplitudes: np.ndarray, floor: float) -> Series:
    """`amplitudes` is (frames, bins), with those under `floor` set to zero."""
    powers = amplitudes * amplitudes
    series = shape("spectral", amplitudes, powers, HZ)

    low, high, reached = _power_weights()
    sums = powers[:, :_LOW] @ low
    sums[:, reached] += powers[:, _LOW:] @ high
    mels, lags, octaves, alpha, barks, total = (sums[:, part] for part in _PARTS)
    least = np.float32(floor**2)
    series["mfcc"] = _DB * np.log(mels + least) @ _COSINES
    series["autocorrelation"] = lags[:, 1:] / lags[:, :1]
    series["alpha_ratio"] = _DB * np.log((alpha[:, 0] + least) / (alpha[:, 1] + least))

    powers += least
    below, above = _maxima(powers, _HAMMARBERG_EDGES).T
    series["hammarberg_index"] = _DB * np.log(below / above)
    octave_means = octaves / _OCTAVE_BINS + least
    series["band_crest"] = _maxima(powers, _OCTAVE_EDGES) / octave_means
    every = np.log(powers, out=powers)
    logs = every[:, :_LOW] @ _log_weights()
    series["band_flatness"] = np.exp(logs[:, :4]) / octave_means
    series["spectral_flatness"] = np.exp(every @ _MEAN) / (total[:, 0] / len(HZ) + least)
    series["slope_0_500"], series["slope_500_1500"] = logs[:, 4:].T
    return series | _perceptual(barks)


def _perceptual(excitation: np.ndarray) -> Series:
    specific = excitation**0.23
    loudness = specific.sum(axis=1)
    relative = specific / loudness[:, None]
    squares = relative * relative
    return {
        "loudness": loudness,
        "specific_loudness": relative,
        "sharpness": relative @ _SHARPNESS,
        "loudness_spread": np.square(1 - relative.max(axis=1)),
        **shape("perceptual", relative, squares, BARKS),
        **balance("band", relative, squares),
    }


def _maxima(powers: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.maximum.reduceat(powers[:, : edges[-1]], edges[:-1], axis=1)


def _between(low: float, high: float) -> np.ndarray:
    return (low <= HZ) & (high > HZ)


@cache
def _power_weights() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every weighted sum of a power spectrum, as (low bins, sums), (high bins, some sums), and which those are."""
    khz = np.maximum(HZ.astype(float), 1) / 1000
    bark = 13 * np.arctan(0.76 * khz) + 3.5 * np.arctan((khz / 7.5) ** 2)
    threshold = 3.64 * khz**-0.8 - 6.5 * np.exp(-0.6 * (khz - 3.3) ** 2) + 0.001 * khz**4  # Terhardt's, in dB
    ear = 10 ** (-np.minimum(threshold, 100) / 10)
    mels = mel_filters(HZ, MELS, 20, MEL_TOP)
    weights = np.column_stack(
        [
            mels / mels.sum(axis=0),
            np.cos(2 * np.pi * np.outer(np.arange(len(HZ)), LAGS) / SIZE) * _between(0, 5512.5)[:, None],
            *(_between(low, 2 * low) for low in OCTAVES),
            _between(50, 1000),
            _between(1000, 5000),
            (np.floor(bark)[:, None] + 1 == BARKS) * ear[:, None] / 1.5,  # a Hann window spreads a sine over 1.5 bins
            np.ones(len(HZ)),
        ]
    ).astype(np.float32)
    reached = np.flatnonzero(weights[_LOW:].any(axis=0))
    return weights[:_LOW].copy(), np.ascontiguousarray(weights[_LOW:, reached]), reached


@cache
def _log_weights() -> np.ndarray:
    """For the low bins: means over the octaves, then two least-squares slopes in dB per kHz."""
    means = [inside / inside.sum() for inside in (_between(low, 2 * low) for low in OCTAVES)]
    centred = [(HZ - HZ[inside].mean()) * inside / 1000 for inside in (_between(1, 500), _between(500, 1500))]
    return np.column_stack([*means, *(_DB * each / (each @ each) for each in centred)])[:_LOW].astype(np.float32)

"""The frequencies and amplitudes of a pitched frame's partials, and how periodic it is."""

from functools import cache

import numpy as np

from earmark_analysis.descriptors.timbre.grid import RATE

NUMBERS = np.arange(1, 21, dtype=np.float32)
_GUIDES = 6
_INDEX = 0xFFF


def partials(spectrum: np.ndarray, rough: np.ndarray) -> np.ndarray:
    """From (frames, bins) amplitudes and each frame's rough fundamental, give (frames, 2 + 2 × 20).

    The columns are the fundamental, the periodic share of the energy, the partials' frequencies, and their amplitudes.
    """
    bins = np.arange(spectrum.shape[1], dtype=np.int32)
    bin_hz = RATE / 2 / len(bins)
    # Positive floats sort as their bits do. With its index in its lowest bits, a maximum also tells where it is.
    tagged = spectrum.view(np.int32) & ~_INDEX
    tagged |= bins

    guess = (rough / bin_hz)[:, None]
    place, amplitude = _peaks(spectrum, tagged, guess, NUMBERS[:_GUIDES])
    off = place / NUMBERS[:_GUIDES] - guess
    weight = np.square(amplitude) * (np.abs(off) < 0.06 * guess)  # within a semitone
    f0 = guess[:, 0] + np.vecdot(weight, off) / (weight.sum(axis=1) + 1e-30)

    place, amplitude = _peaks(spectrum, tagged, f0[:, None], NUMBERS)
    weight = (np.square(amplitude) + 1e-30) * NUMBERS
    period = (weight @ NUMBERS) / np.vecdot(weight, place)  # the best fit, as a share of the window
    # Boersma's measure: the autocorrelation one period on, over that of the window.
    powers = spectrum * spectrum
    phases = np.outer(2 * np.pi * period, _float_bins(len(bins)))
    periodic = np.vecdot(powers, np.cos(phases, out=phases)) / np.vecdot(spectrum, spectrum)
    periodic /= _hann_correlation(period) + _hann_correlation(1 - period)
    return np.column_stack([f0 * bin_hz, periodic, place * bin_hz, amplitude])


def _peaks(
    spectrum: np.ndarray, tagged: np.ndarray, f0: np.ndarray, numbers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The highest peak within half a fundamental of each harmonic, in bins. Where there is none, the amplitude is 0."""
    frames, bins = spectrum.shape
    rows = np.arange(0, frames * bins, bins)[:, None]
    edges = np.minimum(f0 * _halves(len(numbers)) + 0.5, bins - 2).astype(np.intp)
    index = np.maximum.reduceat(tagged.ravel(), (edges + rows).ravel()).reshape(frames, -1)[:, :-1] & _INDEX
    flat, at = spectrum.ravel(), index + rows
    below, top, above = flat[at - 1], flat[at], flat[at + 1]
    found = (top > below) & (top >= above) & (index < bins - 2)
    # Under a Hann window, three bins give a sine's frequency and amplitude exactly.
    offset = np.minimum(np.maximum(2 * (above - below) / (below + 2 * top + above + 1e-30), -0.5), 0.5)
    angle = np.pi * np.abs(offset) + 1e-6
    amplitude = top * found * (1 - offset * offset) * angle / np.sin(angle)
    return np.where(found, index.astype(np.float32) + offset, f0 * numbers), amplitude


def _hann_correlation(lag: np.ndarray) -> np.ndarray:
    angle = 2 * np.pi * lag
    return (1 - lag) * (2 + np.cos(angle)) / 3 + np.sin(angle) / (2 * np.pi)


@cache
def _halves(count: int) -> np.ndarray:
    return np.arange(count + 1, dtype=np.float32) + 0.5


@cache
def _float_bins(count: int) -> np.ndarray:
    return np.arange(count, dtype=np.float32)

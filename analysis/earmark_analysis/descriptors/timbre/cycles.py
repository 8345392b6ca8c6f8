"""Jitter and shimmer: how one cycle of a waveform differs from the next."""

import numpy as np

from earmark_analysis.descriptors.timbre.grid import RATE, Series

CYCLES, POINTS = 4, 64
MARGIN = 4
"""A cycle's peak is sought within so many points of the mean cycle's."""
_PHASES = np.arange(-MARGIN, CYCLES * POINTS + MARGIN, dtype=np.float32) / POINTS - CYCLES / 2
_NEAR = MARGIN + POINTS * np.arange(CYCLES)[:, None] + np.arange(1 - MARGIN, MARGIN)
_HARMONICS = np.arange(1, 9, dtype=np.float32)
_FOURIER = np.exp(-2j * np.pi * np.outer(np.arange(POINTS), _HARMONICS) / POINTS).astype(np.complex64).view(np.float32)


def perturbation(samples: np.ndarray, centres: np.ndarray, f0: np.ndarray) -> Series:
    """Compare four cycles around each centre by their first eight harmonics, and by their peaks.

    A cycle that is longer than the mean period delays the next one, which turns each harmonic's phase in proportion
    to its number. So the periods are read from the phases, and no pulses need to be marked.
    """
    offsets = np.outer(RATE / f0, _PHASES)
    whole = np.floor(offsets)
    wave = _cubic(samples, whole.astype(np.intp) + (centres - 1)[:, None], offsets - whole)
    cycles = wave[:, MARGIN:-MARGIN].reshape(-1, CYCLES, POINTS)
    harmonics = (cycles.reshape(-1, POINTS) @ _FOURIER).view(np.complex64).reshape(len(f0), CYCLES, -1)
    turns = harmonics[:, 1:] * harmonics[:, :-1].conj()
    weights = np.abs(turns) * _HARMONICS
    periods = np.vecdot(weights, np.angle(turns)) / (weights @ (2 * np.pi * _HARMONICS))
    levels = 20 * np.log10(_peaks(np.abs(wave), np.abs(cycles.sum(axis=1)).argmax(axis=1)))
    return {"jitter": 100 * _mean_step(periods), "shimmer": _mean_step(levels)}


def _peaks(heights: np.ndarray, phase: np.ndarray) -> np.ndarray:
    """Each cycle's greatest height near `phase`, read from a parabola through three points."""
    near = (phase + heights.shape[1] * np.arange(len(phase)))[:, None, None] + _NEAR
    top = near[..., 0] + heights.take(near).argmax(axis=2)
    before, peak, after = (heights.take(top + step) for step in (-1, 0, 1))
    slope, bend = (after - before) / 2, np.minimum(before + after - 2 * peak, -1e-12)
    shift = np.clip(-slope / bend, -0.5, 0.5)
    return peak + shift * (slope + shift * bend / 2)


def _mean_step(values: np.ndarray) -> np.ndarray:
    return np.abs(values[:, 1:] - values[:, :-1]).sum(axis=1) / (values.shape[1] - 1)


def _cubic(samples: np.ndarray, first: np.ndarray, fraction: np.ndarray) -> np.ndarray:
    """Lagrange interpolation through the four samples from `first` on, at `fraction` past the second."""
    a, b, c, d = (samples[step:].take(first) for step in range(4))
    slope = c - b
    bend = (slope - b + a) * (2 - fraction) + (d - c - slope) * (1 + fraction)
    return b + fraction * (slope + (fraction - 1) * bend / 6)

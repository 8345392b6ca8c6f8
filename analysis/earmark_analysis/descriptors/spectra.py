"""Short-time spectra and the filter banks that the sets share."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from earmark_analysis.audio.mono import Samples, padded

SAMPLES_AT_ONCE = 2**17
"""Of windowed frames: few enough to stay in the processor's cache."""
MEL_CORNER = 700.0
"""The HTK mel scale is a multiple of log(700 + f)."""


@cache
def hann(size: int) -> np.ndarray:
    """A periodic Hann window, with the gain at which `spectra` reads a sine's amplitude."""
    return (4 * np.hanning(size + 1)[:-1]).astype(np.float32)


def frame_count(length: int, size: int, hop: int) -> int:
    """Frames lie wholly inside a signal. One that is shorter than a frame still gets one."""
    return max(0, length - size) // hop + 1


def framed(samples: np.ndarray, size: int, hop: int) -> np.ndarray:
    """A view of contiguous `samples` as (frames, size)."""
    strides = (hop * samples.itemsize, samples.itemsize)
    return np.ndarray((frame_count(len(samples), size, hop), size), samples.dtype, samples, strides=strides)


def spectra(frames: np.ndarray, window: np.ndarray, points: int | None = None) -> np.ndarray:
    """The FFT of each windowed frame, divided by its length. With no scaling, NumPy would compute it in 64 bits."""
    return np.fft.rfft(frames * window, points, norm="forward")


def amplitudes(frames: np.ndarray, bins: int, floor: float = 0) -> np.ndarray:
    """The first `bins` of each frame's amplitude spectrum under a Hann window, with 0 for those under `floor`.

    A constant offset is no part of a sound, and is taken out. It lies in bin 0 and, by half, in bin 1.
    """
    found = np.empty((len(frames), bins), np.float32)
    at_once = SAMPLES_AT_ONCE // frames.shape[1]
    for first in range(0, len(frames), at_once):
        spectrum = spectra(frames[first : first + at_once], hann(frames.shape[1]))
        spectrum[:, 1] += spectrum[:, 0] / 2
        part = np.abs(spectrum[:, :bins], out=found[first : first + at_once])
        if floor:
            part *= part > floor
    found[:, 0] = 0
    return found


def band_powers(
    samples: Samples, window: np.ndarray, hop: int, bands: np.ndarray, points: int, pre_emphasis: float = 0
) -> np.ndarray:
    """(frames, bands): each frame's power spectrum, weighted by `bands`, which is (bins, bands)."""
    powers = np.empty((frame_count(len(samples), len(window), hop), bands.shape[1]), np.float32)
    for first, frames in _frame_blocks(samples, len(window), hop, pre_emphasis):
        powers[first : first + len(frames)] = np.square(np.abs(spectra(frames, window, points))) @ bands
    return powers


def to_decibels(powers: np.ndarray, range_db: float) -> np.ndarray:
    """Convert in place, with a floor `range_db` under the strongest value, which keeps dither out of the result."""
    np.maximum(powers, max(powers.max() * 10 ** (-range_db / 10), np.finfo(powers.dtype).tiny), out=powers)
    np.log10(powers, out=powers)
    powers *= 10
    return powers


def band_edges(bands: int, low: float, high: float, corner: float = MEL_CORNER) -> np.ndarray:
    """The feet and peaks of overlapping triangles, equally spaced in log(`corner` + f)."""
    return np.geomspace(corner + low, corner + high, bands + 2) - corner


def mel_filters(hz: np.ndarray, bands: int, low: float, high: float, corner: float = MEL_CORNER) -> np.ndarray:
    """(bins, bands): triangles of equal area."""
    edges = band_edges(bands, low, high, corner)
    below, centre, above = edges[:-2], edges[1:-1], edges[2:]
    triangles = np.minimum((hz[:, None] - below) / (centre - below), (above - hz[:, None]) / (above - centre))
    return np.maximum(triangles, 0) * 2 / (above - below)


def cosines(bands: int, coefficients: int) -> np.ndarray:
    """(bands, coefficients): the orthonormal DCT-II."""
    table = np.cos(np.outer(np.arange(bands) + 0.5, np.arange(coefficients)) * np.pi / bands) * np.sqrt(2 / bands)
    table[:, 0] /= np.sqrt(2)
    return table


def _frame_blocks(samples: Samples, size: int, hop: int, pre_emphasis: float) -> Iterator[tuple[int, np.ndarray]]:
    count, at_once = frame_count(len(samples), size, hop), max(1, SAMPLES_AT_ONCE // size)
    lead = max(0, size - len(samples)) // 2
    for first in range(0, count, at_once):
        stop = (min(first + at_once, count) - 1) * hop + size
        block = padded(samples, first * hop - lead - 1, stop - lead)
        yield first, framed(block[1:] - pre_emphasis * block[:-1], size, hop)

"""Where notes begin: at the moments when much of the sound is new."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from earmark_analysis.audio.mono import Mono, padded, peak

STEP_S = 0.01
WINDOW_S = 0.046
RANGE_DB = 70
BEFORE, GAP, AFTER = 20, 3, 10
"""In steps: the past that is compared, the stretch on either side that is skipped, and the future."""
NEW_SHARE = 0.12
NEAREST = 15
"""In steps: of two onsets closer than this, the weaker is dropped."""
STEPS_AT_ONCE = 2000


def step_size(rate: int) -> int:
    return round(STEP_S * rate)


def onsets(mono: Mono) -> np.ndarray:
    """The steps at which notes begin.

    The spectrum of the next 100 ms is compared with the most that each band, or its neighbour, held in the last 200 ms.
    So a soft note counts as much as a loud one, and neither vibrato nor the beating of a decay counts at all.
    """
    count = -(-len(mono.samples) // step_size(mono.rate))
    floor = peak(mono.samples) * 10 ** (-RANGE_DB / 20)
    parts = [_novelty(mono, at, min(at + STEPS_AT_ONCE, count), floor) for at in range(0, count, STEPS_AT_ONCE)]
    share, rise = np.concatenate(parts, axis=1)
    found = np.flatnonzero((share > NEW_SHARE) & (share == ndimage.maximum_filter1d(share, 2 * NEAREST + 1)))
    # The share is high for some steps around an onset. The steepest rise among them places it.
    placed = np.array([max(0, at - GAP) + rise[max(0, at - GAP) : at + AFTER].argmax() for at in found], dtype=int)
    return placed[np.diff(placed, prepend=-NEAREST) >= AFTER]


def _novelty(mono: Mono, first: int, last: int, floor: float) -> np.ndarray:
    """For each step, the share of the coming sound that is new, and the rise across the step itself."""
    window, bands = _analysis(mono.rate)
    step, lead = step_size(mono.rate), BEFORE + GAP
    start = (first - lead) * step - len(window) // 2
    samples = padded(mono.samples, start, start + (last - first + lead + AFTER) * step + len(window))
    spectra = np.abs(fft.rfft(sliding_window_view(samples, len(window))[::step] * window)[:, : len(bands)])
    level = np.sqrt(np.maximum(spectra @ bands, floor))
    wide = ndimage.maximum_filter1d(level, 3, axis=1)
    count = last - first
    past = ndimage.maximum_filter1d(wide, BEFORE, axis=0)[BEFORE // 2 :][:count]
    coming = ndimage.uniform_filter1d(level, AFTER, axis=0)[lead + AFTER // 2 :][:count]
    share = np.maximum(coming - past, 0).sum(axis=1) / (coming - 0.8 * floor**0.5).sum(axis=1)
    rise = np.maximum(level[lead:][:count] - np.maximum(past, wide[lead - 2 :][:count]), 0).sum(axis=1)
    return np.stack([share, rise])


@lru_cache(maxsize=8)
def _analysis(rate: int) -> tuple[np.ndarray, np.ndarray]:
    """The window, and triangular bands up to 8 kHz that are a quarter tone apart, or one bin where that is wider."""
    size = fft.next_fast_len(round(WINDOW_S * rate), real=True)
    window = np.hanning(size + 1)[:-1]
    top = min(8000, rate / 2) * size / rate
    edges = np.unique(np.rint(2 ** np.arange(0, np.log2(top), 1 / 24)))
    bins = np.arange(edges[-1] + 1)
    bands = np.stack([np.interp(bins, edges[at : at + 3], [0, 1, 0]) for at in range(len(edges) - 2)], axis=1)
    return (2 * window / window.sum()).astype(np.float32), (bands / bands.sum(axis=0)).astype(np.float32)

"""Where notes begin: at the moments when much of the sound is new."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark_analysis.audio.mono import Mono, padded, peak

STEP_S = 0.01
WINDOW_S = 0.0928
RANGE_DB = 70
BEFORE, GAP, AFTER = 20, 5, 10
"""In steps: the past that is compared, the stretch after it that is skipped, and the future."""
NEAREST = 12
"""In steps: of two onsets closer than this, the weaker is dropped."""
CLEAR, FAINT = 0.45, 0.2
"""Shares of new sound. A faint onset counts only once the note before it has had `SWELL` steps to speak."""
SWELL = 50
DIP_DB = 12
STEPS_AT_ONCE = 1000


def step_size(rate: int) -> int:
    return round(STEP_S * rate)


def onsets(mono: Mono, peaks: np.ndarray) -> np.ndarray:
    """The steps at which notes begin. `peaks` has each step's peak.

    The spectrum of the next 100 ms is compared with the most that lay within a quarter tone of each band in the last
    200 ms. So a soft note counts as much as a loud one, and vibrato and the beating of a decay count for little.
    A brief, deep dip in level is an onset too: that is all that shows of a bowed or blown note that is played again.
    """
    floor = peak(mono.samples) * 10 ** (-RANGE_DB / 20)
    starts = range(0, len(peaks), STEPS_AT_ONCE)
    share, rise = np.concatenate([_novelty(mono, at, min(at + STEPS_AT_ONCE, len(peaks)), floor) for at in starts], 1)
    found = [-SWELL]
    for at in _summits(share, FAINT):
        # The share is high for some steps around an onset. The steepest rise among them places it.
        first = max(0, at - GAP)
        placed = first + int(rise[first : at + AFTER].argmax())
        if placed - found[-1] >= (AFTER if share[at] > CLEAR else SWELL):
            found.append(placed)
    known = np.array([*found, len(peaks) + SWELL])
    dips = _dips(peaks)
    following = np.searchsorted(known, dips)
    alone = (dips - known[following - 1] >= SWELL // 2) & (known[following] - dips >= SWELL // 2)
    return np.sort(np.concatenate([known[1:-1], dips[alone]]))


def _summits(values: np.ndarray, least: float) -> np.ndarray:
    return np.flatnonzero(
        (values > least) & (_runs(np.pad(values, NEAREST), 2 * NEAREST + 1).argmax(axis=1) == NEAREST)
    )


def _dips(peaks: np.ndarray) -> np.ndarray:
    """Steps that lie `DIP_DB` under both the 0.2 s before them and the 0.2 s after."""
    level = np.maximum(_runs(np.pad(peaks, 1), 3).max(axis=1), peaks.max() * 10 ** (-RANGE_DB / 20))
    around = _runs(np.pad(level, BEFORE), BEFORE).max(axis=1)
    sides = np.minimum(around[: len(level)], around[BEFORE + 1 :])
    # In a dying note, strings that beat dip as deeply.
    return _summits(sides / level * (sides > 0.1 * peaks.max()), 10 ** (DIP_DB / 20))


def _novelty(mono: Mono, first: int, last: int, floor: float) -> np.ndarray:
    """For each step, the share of the coming sound that is new, and the rise across the step itself."""
    window, edges, neighbours = _analysis(mono.rate)
    step, lead, count = step_size(mono.rate), BEFORE + GAP, last - first
    start = (first - lead) * step - len(window) // 2
    samples = padded(mono.samples, start, start + (count + lead + AFTER) * step + len(window))
    spectra = np.fft.rfft(_runs(samples, len(window))[::step] * window, norm="forward")
    level = np.maximum(np.maximum.reduceat(np.abs(spectra[:, : edges[-1]]), edges[:-1], axis=1), floor)
    wide = level[:, neighbours].max(axis=1)
    past = _runs(wide, BEFORE)[:count].max(axis=-1)
    coming = _runs(level[lead:], AFTER)[:count].mean(axis=-1)
    share = np.maximum(coming - past, 0).sum(axis=1) / (coming - 0.8 * floor).sum(axis=1)
    rise = np.maximum(level[lead:][:count] - np.maximum(past, wide[lead - 2 :][:count]), 0).sum(axis=1)
    return np.stack([share, rise])


def _runs(values: np.ndarray, size: int) -> np.ndarray:
    return sliding_window_view(values, size, axis=0)


@lru_cache(maxsize=8)
def _analysis(rate: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The window, the bins at which bands begin, and (5, bands): the bands within a quarter tone of each.

    Bands reach 6 kHz and are an eighth of a tone wide, or one bin where that is wider.
    """
    size = 256 * max(1, round(WINDOW_S * rate / 256))
    top = min(6000, rate / 2) * size / rate
    edges = np.unique(np.rint(2 ** np.arange(1, np.log2(top), 1 / 48))).astype(int)
    own = np.arange(len(edges) - 1)
    near = np.clip(own + np.arange(-2, 3)[:, None], 0, own[-1])
    neighbours = np.where(np.abs(edges[near] / edges[own] - 1) < 0.03, near, own)
    return (4 * np.hanning(size + 1)[:-1]).astype(np.float32), edges, neighbours

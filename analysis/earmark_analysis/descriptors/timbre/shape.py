"""The shape of a spectrum, whether its (frames, places) amplitudes are those of bins, partials or bands."""

import math
from functools import cache

import numpy as np

from earmark_analysis.descriptors.timbre.grid import Series

ROLLOFF = 0.95
_GROUP = 32


def shape(of: str, amplitudes: np.ndarray, powers: np.ndarray, places: np.ndarray) -> Series:
    """Moments, slope, decrease, roll-off and flux, named `<of>_…`. `places` may differ from frame to frame.

    `powers` are the squares of `amplitudes`. The first frame's flux is NaN.
    """
    count = amplitudes.shape[1]
    total, centroid, variance, third, fourth = (_moments if count <= _GROUP else _bin_moments)(amplitudes, places)
    falling = amplitudes @ _decrease(count)
    # A lone partial has no width. Giving it a thousandth of its frequency keeps these two finite.
    width = np.maximum(variance, np.square(0.001 * centroid))

    middle = places @ _ones(count) / count
    scatter = np.vecdot(places, places) - count * middle**2
    energy, place = _rolloff(powers)
    flux = np.empty(len(total))
    flux[0] = np.nan
    flux[1:] = np.maximum(
        1 - np.vecdot(amplitudes[1:], amplitudes[:-1]) / np.sqrt(energy[1:]) / np.sqrt(energy[:-1]), 0
    )
    return {
        f"{of}_centroid": centroid,
        f"{of}_spread": np.sqrt(variance),
        f"{of}_skewness": third / (width * np.sqrt(width)),
        f"{of}_kurtosis": fourth / width**2,
        f"{of}_slope": (centroid - middle) / scatter,
        f"{of}_decrease": falling / np.maximum(total - amplitudes[:, 0], 0.001 * total),
        f"{of}_rolloff": places[place] if places.ndim == 1 else places[np.arange(len(place)), place],
        f"{of}_flux": flux,
    }


def balance(of: str, amplitudes: np.ndarray, powers: np.ndarray) -> Series:
    """Tristimulus, odd-to-even ratio, and deviation from the mean of three neighbours, named `<of>_…`."""
    count = amplitudes.shape[1]
    sums = amplitudes @ _tristimulus(count)
    shares = sums[:, :3] / sums[:, 3:]
    odd, even = (powers @ _odd_and_even(count)).T
    return {
        f"{of}_deviation": np.abs(amplitudes @ _deviations(count)) @ _ones(count - 2) / sums[:, 3],
        f"{of}_odd_even_ratio": 10 * np.log10(odd / even),
        **{f"{of}_tristimulus_{number + 1}": shares[:, number] for number in range(3)},
    }


def _moments(amplitudes: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each frame's sum, its centroid, and its central moments of order 2, 3 and 4."""
    total = amplitudes @ _ones(amplitudes.shape[1])
    shares = amplitudes / total[:, None]
    centroid = np.vecdot(shares, places)
    distances = places - centroid[:, None]
    squares = distances * distances
    weighted = shares * squares
    return total, centroid, np.vecdot(shares, squares), np.vecdot(weighted, distances), np.vecdot(weighted, squares)


def _bin_moments(amplitudes: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, ...]:
    """The same for many bins, spaced evenly from 0, in one pass over them.

    Moments about 0 would lose a narrow peak's shape in 32 bits. So they are taken about the middle of each group of
    bins, and only then moved, in 64 bits.
    """
    within, moved = _moment_weights(len(places), float(places[1]))
    raw = ((amplitudes.reshape(-1, _GROUP) @ within).reshape(len(amplitudes), -1).astype(np.float64) @ moved).T
    mean, second, third, fourth = raw[1:] / raw[0]
    square = mean * mean
    variance = np.maximum(second - square, 0)
    skew = third - mean * (3 * variance + square)
    return raw[0], mean, variance, skew, fourth - 4 * mean * skew - square * (6 * variance + square)


def _rolloff(powers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's energy, and the place at which it reaches `ROLLOFF` of it."""
    frames, count = powers.shape
    if count <= _GROUP:
        running = powers @ _running(count)
        return running[:, -1], (running >= ROLLOFF * running[:, -1:]).argmax(axis=1)
    # A running sum over every bin would cost more than the FFT. So find the group first, then the bin within it.
    groups = powers.reshape(-1, _GROUP)
    running = (groups @ _ones(_GROUP)).reshape(frames, -1) @ _running(count // _GROUP)
    beyond = running - ROLLOFF * running[:, -1:]
    group, each = (beyond >= 0).argmax(axis=1), np.arange(frames)
    within = groups[each * (count // _GROUP) + group] @ _running(_GROUP)
    return running[:, -1], group * _GROUP + (within[:, -1:] - within <= beyond[each, group, None]).argmax(axis=1)


@cache
def _ones(count: int) -> np.ndarray:
    return np.ones(count, np.float32)


@cache
def _running(count: int) -> np.ndarray:
    return np.triu(np.ones((count, count), np.float32))


@cache
def _decrease(count: int) -> np.ndarray:
    weights = 1 / np.arange(1, count)
    return np.r_[-weights.sum(), weights].astype(np.float32)


@cache
def _moment_weights(count: int, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """Powers 0 to 4 of each bin's place in its group, and the binomial terms that move them to the origin."""
    within = np.vander(np.arange(_GROUP) - _GROUP // 2, 5, increasing=True)
    moved = [
        [math.comb(order, power) * middle ** max(order - power, 0) * spacing**order for order in range(5)]
        for middle in range(_GROUP // 2, count, _GROUP)
        for power in range(5)
    ]
    return within.astype(np.float32), np.array(moved)


@cache
def _tristimulus(count: int) -> np.ndarray:
    number = np.arange(1, count + 1)
    return np.stack([number == 1, (number > 1) & (number < 5), number >= 5, number > 0], axis=1).astype(np.float32)


@cache
def _odd_and_even(count: int) -> np.ndarray:
    """Each sum gets a millionth of the other, which bounds their ratio at ±60 dB."""
    odd = np.arange(1, count + 1) % 2 == 1
    return np.where(np.stack([odd, ~odd], axis=1), 1, 1e-6).astype(np.float32)


@cache
def _deviations(count: int) -> np.ndarray:
    return (np.diff(np.eye(count), 2) / 3).astype(np.float32)

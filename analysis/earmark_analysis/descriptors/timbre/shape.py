"""The shape of a spectrum, whether its (frames, places) amplitudes are those of bins, partials or bands."""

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
    total, falling = (amplitudes @ _sum_and_decrease(count)).T
    centroid = np.vecdot(amplitudes, places) / total
    distances = places - centroid[:, None]
    weighted = amplitudes * distances
    weighted *= distances
    variance = weighted @ _ones(count) / total
    third = np.vecdot(weighted, distances) / total
    weighted *= distances
    fourth = np.vecdot(weighted, distances) / total
    # A lone partial has no width. Giving it a thousandth of its frequency keeps these two finite.
    width = np.maximum(variance, np.square(0.001 * centroid))

    middle = places @ _ones(count) / count
    scatter = np.vecdot(places, places) - count * middle**2
    energy, place = _rolloff(powers)
    flux = np.full_like(total, np.nan)
    flux[1:] = np.maximum(
        1 - np.vecdot(amplitudes[1:], amplitudes[:-1]) / np.sqrt(energy[1:]) / np.sqrt(energy[:-1]), 0
    )
    return {
        f"{of}_centroid": centroid,
        f"{of}_spread": np.sqrt(variance),
        f"{of}_skewness": third / width**1.5,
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
def _sum_and_decrease(count: int) -> np.ndarray:
    weights = 1 / np.arange(1, count)
    return np.stack([np.ones(count), np.r_[-weights.sum(), weights]], axis=1).astype(np.float32)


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

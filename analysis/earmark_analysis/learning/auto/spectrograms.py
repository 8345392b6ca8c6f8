"""One excerpt's spectrograms, pitch and partials, which its descriptors share."""

from functools import cache, cached_property

import numpy as np

from earmark_analysis.audio.mono import padded, peak
from earmark_analysis.audio.segments import SILENCE_DB
from earmark_analysis.descriptors.silence import trim_silence
from earmark_analysis.descriptors.spectra import framed, hann, mel_filters, spectra
from earmark_analysis.descriptors.timbre import pitch
from earmark_analysis.learning.auto.excerpts import HIGHEST_HZ, RATE

LONG, SHORT = 4096, 1024
"""Windows of 186 and 46 ms, each every quarter of its length. The long one has the bins that `pitch` expects."""
STEP_S = SHORT / 4 / RATE
EDGES_HZ = (0, 400, 1000, 2200, 4500, HIGHEST_HZ)
UNCLEAR = 0.04
"""Under this share of the spectrum in its partials, a sound has no pitch. Noise has about 0.02."""
NOMINAL_HZ = 220.0
"""Stands in for the fundamental of a sound with no pitch."""
MOST_PARTIALS = 60

Families = dict[str, np.ndarray]
"""Descriptors, by the name that a reader knows them by."""


class Spectrograms:
    """Of an excerpt scaled to a peak of 1, so that nothing computed from them depends on its level."""

    def __init__(self, samples: np.ndarray) -> None:
        self.samples = np.asarray(trim_silence(samples / peak(samples), RATE, SILENCE_DB), np.float32)

    @cached_property
    def long(self) -> np.ndarray:
        """(frames, bins) of power, as a share of the strongest frame's."""
        powers = np.square(np.abs(self._spectra(LONG, LONG // 4)))
        powers[:, :4] = 0
        return _scaled(powers)

    @cached_property
    def long_weights(self) -> np.ndarray:
        return np.sqrt(self.long.sum(axis=1))

    @cached_property
    def spectrum(self) -> np.ndarray:
        """The mean of the long frames, which count by their amplitude and not by their power."""
        return mean(self.long / (np.square(self.long_weights[:, None]) + 1e-6), self.long_weights) + 1e-14

    @cached_property
    def pitch(self) -> tuple[float, float]:
        """The fundamental in Hz, and the share of the spectrum that speaks for it."""
        hz, support = pitch.candidates(np.sqrt(self.long[:, : len(pitch.HZ)]) + 1e-9)
        clarity = float(mean(support, self.long_weights))
        if clarity < UNCLEAR:
            return NOMINAL_HZ, clarity
        order = hz.argsort()
        votes = np.cumsum((self.long_weights * np.maximum(support, 0.01))[order])
        rough = float(hz[order[np.searchsorted(votes, votes[-1] / 2)]])
        number = np.rint(frequencies(LONG) / rough)
        near = (np.abs(frequencies(LONG) / rough - number) < 0.25) & (number >= 1) & (number <= 6)
        return float(mean(frequencies(LONG)[near] / number[near], self.spectrum[near])), clarity

    @cached_property
    def partial_hz(self) -> np.ndarray:
        fundamental = self.pitch[0]
        return fundamental * np.arange(1, np.clip(int(HIGHEST_HZ / fundamental - 0.5), 1, MOST_PARTIALS) + 1)

    def by_partial(self, powers: np.ndarray) -> np.ndarray:
        """Sums over the long bins within half a fundamental of each partial."""
        edges = np.rint((np.arange(len(self.partial_hz) + 1) + 0.5) * self.pitch[0] * LONG / RATE).astype(int)
        return np.add.reduceat(powers[..., : edges[-1] + 1], edges[:-1], axis=-1)

    @cached_property
    def partials(self) -> np.ndarray:
        """Each partial's share of their power."""
        powers = self.by_partial(self.spectrum)
        return powers / powers.sum()

    @cached_property
    def short_spectra(self) -> np.ndarray:
        return self._spectra(SHORT, SHORT // 2)

    @cached_property
    def short(self) -> np.ndarray:
        """(frames, bins) of power, as a share of the strongest frame's."""
        powers = np.square(np.abs(self.short_spectra))
        powers[:, 0] = 0
        return _scaled(powers)

    @cached_property
    def short_weights(self) -> np.ndarray:
        return np.sqrt(self.short.sum(axis=1)) + 1e-9

    @cached_property
    def level(self) -> np.ndarray:
        """Of each short frame, in dB under the strongest."""
        return decibels(np.square(self.short_weights), -50)

    @cached_property
    def band_levels(self) -> np.ndarray:
        return decibels(self.short @ boxes(SHORT), -60)

    @cached_property
    def onset(self) -> int:
        """The first short frame within 30 dB of the strongest."""
        return int(np.argmax(self.level > -30))

    @cached_property
    def times(self) -> np.ndarray:
        """Of the short frames, in seconds from the onset."""
        return (np.arange(len(self.level)) - self.onset) * STEP_S

    def _spectra(self, size: int, lead: int) -> np.ndarray:
        """At least four frames, however short the sound."""
        whole = padded(self.samples, -lead, max(len(self.samples), size * 7 // 4 - lead))
        return spectra(framed(whole, size, size // 4), hann(size))[:, : len(frequencies(size))]


def decibels(powers: np.ndarray, floor_db: float) -> np.ndarray:
    """With a soft floor, under which dither and a codec's noise count for nothing."""
    return 10 * np.log10(powers + 10 ** (floor_db / 10))


def mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Along the first axis, as are `spread` and `slope`."""
    return weights @ values / weights.sum()


def spread(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.sqrt(mean(np.square(values - mean(values, weights)), weights))


def slope(values: np.ndarray, along: np.ndarray, weights: np.ndarray) -> np.ndarray:
    centred = along - mean(along, weights)
    return (weights * centred) @ values / weights.sum() / (mean(np.square(centred), weights) + 1e-4)


@cache
def frequencies(size: int) -> np.ndarray:
    return np.arange(int(HIGHEST_HZ * size / RATE) + 1, dtype=np.float32) * (RATE / size)


@cache
def boxes(size: int) -> np.ndarray:
    """(bins, 5): 1 in the band between `EDGES_HZ` that holds the bin."""
    return np.eye(len(EDGES_HZ) - 1, dtype=np.float32)[np.digitize(frequencies(size), EDGES_HZ[1:-1])]


@cache
def mel_bands(size: int, count: int) -> np.ndarray:
    """(bins, count): triangles of equal height."""
    filters = mel_filters(frequencies(size), count, 30, HIGHEST_HZ)
    return (filters / filters.max(axis=0)).astype(np.float32)


@cache
def log_bands(count: int) -> np.ndarray:
    """(long bins, count): triangles that each take a mean, spaced by ratio above about 100 Hz."""
    hz, edges = frequencies(LONG)[:, None], np.geomspace(75, 60 + HIGHEST_HZ, count + 2) - 60
    rising, falling = (hz - edges[:-2]) / np.diff(edges)[:-1], (edges[2:] - hz) / np.diff(edges)[1:]
    triangles = np.maximum(0, np.minimum(rising, falling))
    return (triangles / triangles.sum(axis=0)).astype(np.float32)


def _scaled(powers: np.ndarray) -> np.ndarray:
    powers += 1e-20
    return powers / powers.sum(axis=1).max()

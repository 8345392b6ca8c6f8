"""Which note sounds, from A0 to C8, and the chroma. Both need a finer spectrum than the frames give."""

from functools import cache

import numpy as np

from earmark_analysis.descriptors.spectra import amplitudes, framed
from earmark_analysis.descriptors.timbre.grid import HOP, PITCH_EVERY, RATE

DECIMATION = 4
SIZE = 2048
"""At a quarter of the rate: 186 ms, or five periods of A0."""
REACH = DECIMATION * SIZE // 2
HZ = np.arange(928) * RATE / DECIMATION / SIZE
CANDIDATES = (440 * 2 ** (np.arange(-49 * 3, 40 * 3 + 1) / 36)).astype(np.float32)
PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31)
_EMPHASIS = (1 + HZ / 1500).astype(np.float32)
"""Lifts a piano's top notes above the thump of their hammers."""
_WEAKEST = 0.02
_FINE, _POOL = 256, 4
"""Above this bin the sieve's teeth are wide, so bins are taken four at a time."""
_ROW = 64


def fine_spectra(samples: np.ndarray, first: int, count: int) -> np.ndarray:
    """Amplitudes up to 5 kHz around `count` pitch frames, of which the first is centred on sample `first`."""
    step = HOP * PITCH_EVERY
    rows = samples[first - REACH - _ROW // 2 : first + (count - 1) * step + REACH + _ROW // 2].reshape(-1, _ROW)
    earlier, later = _decimator()
    low = (rows[:-1] @ earlier + rows[1:] @ later).ravel()
    return amplitudes(framed(low, SIZE, step // DECIMATION), len(HZ))


def candidates(spectrum: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's likeliest fundamental, to a third of a semitone, and the share of the spectrum that speaks for it.

    As in Camacho's SWIPE′, a candidate gains from the square root of the spectrum at its first and its prime
    harmonics, and loses from that between them. A subharmonic of the true pitch then gains from one partial only.
    """
    peaks = spectrum * _EMPHASIS
    peaks -= _WEAKEST * peaks.max(axis=1, keepdims=True)
    peaks = np.sqrt(np.maximum(peaks, 0, out=peaks), out=peaks)
    pooled = (peaks.reshape(-1, _POOL) @ np.ones(_POOL, np.float32)).reshape(len(peaks), -1)
    scores = np.concatenate([peaks[:, :_FINE], pooled[:, _FINE // _POOL :]], axis=1) @ _sieve()
    best = scores.argmax(axis=1)
    return CANDIDATES[best], scores[np.arange(len(best)), best] / pooled.sum(axis=1)


def chroma(spectrum: np.ndarray) -> np.ndarray:
    powers = np.square(spectrum) @ _pitch_classes()
    return powers / powers.sum(axis=1, keepdims=True)


@cache
def _decimator() -> np.ndarray:
    """A low-pass filter that keeps every fourth sample, as the weights of two rows of samples in one row of results.

    For so short a filter, matrix products are three times faster than a resampler.
    """
    taps = np.sinc(np.arange(-_ROW // 2, _ROW // 2 + 1) / DECIMATION) * np.kaiser(_ROW + 1, 5)
    weights = np.zeros((2 * _ROW, _ROW // DECIMATION), np.float32)
    for result in range(weights.shape[1]):
        weights[DECIMATION * result :, result][: len(taps)] = taps / taps.sum()
    return weights.reshape(2, _ROW, -1)


@cache
def _sieve() -> np.ndarray:
    """(single and pooled bins, candidates). Teeth widen with frequency, for vibrato and stiff strings."""
    number = (HZ[:, None] / CANDIDATES).astype(np.float32)
    half = np.minimum(np.rint(2 * number), 2 * PRIMES[-1] + 2).astype(np.intp)
    weights = np.zeros(2 * PRIMES[-1] + 3, np.float32)
    for harmonic in (1, *PRIMES):
        weight = 0.6 if harmonic == 2 else harmonic**-0.25
        weights[2 * harmonic - 1 : 2 * harmonic + 2] += weight * np.array([-0.5, 1, -0.5])
    centre = half.astype(np.float32) / 2
    teeth = np.maximum(0, 1 - np.square((number - centre) / np.minimum(0.25, 0.02 * centre + 12 / CANDIDATES)))
    sieve = weights[half] * teeth * (CANDIDATES / 440) ** -0.1
    return np.concatenate([sieve[:_FINE], sieve[_FINE:].reshape(-1, _POOL, len(CANDIDATES)).mean(axis=1)])


@cache
def _pitch_classes() -> np.ndarray:
    """(bins, 12): 1 where the bin's nearest semitone is that class, from 60 Hz up."""
    semitone = np.rint(69 + 12 * np.log2(np.maximum(HZ, 1) / 440))
    return ((semitone[:, None] % 12 == np.arange(12)) & (HZ[:, None] >= 60)).astype(np.float32)

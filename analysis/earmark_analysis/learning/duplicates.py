"""Finding the same sound at another gain, sample rate or coding, so that no split divides it from its copy."""

from collections.abc import Sequence

import numpy as np

from earmark_analysis.audio.mono import Mono, padded, peak
from earmark_analysis.descriptors.spectra import amplitudes, framed

RATE, SIZE = 11_025, 512
LENGTH = 8192
"""Samples from the start of a sound: 0.74 s."""
_EDGES = np.unique(np.geomspace(2, 0.88 * SIZE / 2, 30).astype(int))
"""The bins at which bands begin, up to 4.8 kHz."""
RANGE_DB = 35
MOST_DB_APART = 1.5
LEAST_CORRELATION = 0.98
NEAREST = 4
ROWS_AT_ONCE = 256


def excerpt(sounding: Mono) -> np.ndarray:
    """All that is kept of a clip to know its copies by."""
    samples = padded(sounding.part(0, LENGTH / RATE + 0.01).resampled(RATE).samples, 0, LENGTH)
    return (samples / max(peak(samples), 1e-30)).astype(np.float16)


def originals(excerpts: Sequence[np.ndarray]) -> list[int]:
    """For each clip, the earlier one that it is a copy of, or itself. A copy has the same band levels and waveform.

    Only an original can have copies, so a fine gradation of synthesised tones is not chained into one group.
    """
    levels = np.array([_levels(each) for each in excerpts])
    found = list(range(len(levels)))
    squares = np.square(levels).sum(axis=1)
    for first in range(0, len(levels), ROWS_AT_ONCE):
        distances = squares - 2 * levels[first : first + ROWS_AT_ONCE] @ levels.T
        for row, own in enumerate(distances, start=first):
            nearest = np.argpartition(own[:row], NEAREST)[:NEAREST] if row > NEAREST else np.arange(row)
            for other in dict.fromkeys(found[each] for each in nearest[np.argsort(own[nearest])]):
                alike = np.abs(levels[row] - levels[other]).max() < MOST_DB_APART
                if alike and _correlation(excerpts[row], excerpts[other]) > LEAST_CORRELATION:
                    found[row] = other
                    break
    return found


def _levels(samples: np.ndarray) -> np.ndarray:
    """Each band's share of the power, in dB."""
    spectra = amplitudes(framed(np.pad(samples.astype(np.float32), SIZE), SIZE, SIZE // 4), _EDGES[-1])
    powers = np.add.reduceat(np.square(spectra).sum(axis=0), _EDGES[:-1]) + 1e-30
    return 10 * np.log10(powers / powers.sum() + 10 ** (-RANGE_DB / 10))


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    """The largest at any delay, in quarters of a sample, over the stretch that both then hold."""
    one, other = one.astype(float), other.astype(float)
    products = 4 * np.abs(
        np.fft.irfft(np.fft.rfft(one, 2 * LENGTH) * np.fft.rfft(other, 2 * LENGTH).conj(), 8 * LENGTH)
    )
    best = int(products.argmax())
    delay = round(best / 4) - 2 * LENGTH * (best > 4 * LENGTH)
    one, other = (one[delay:], other[: LENGTH - delay]) if delay >= 0 else (one[:delay], other[-delay:])
    return float(products[best] / (np.sqrt((one @ one) * (other @ other)) + 1e-30))

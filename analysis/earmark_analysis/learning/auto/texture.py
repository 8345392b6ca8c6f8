"""Descriptors that tell much within one collection, but change with the room, the player and the editing."""

import numpy as np

from earmark_analysis.descriptors.spectra import cosines
from earmark_analysis.learning.auto.excerpts import RATE
from earmark_analysis.learning.auto.motion import body, modulation, steady
from earmark_analysis.learning.auto.spectrograms import (
    EDGES_HZ,
    LONG,
    SHORT,
    Families,
    Spectrograms,
    decibels,
    frequencies,
    log_bands,
    mean,
    mel_bands,
    slope,
    spread,
)

_TIMES_S = np.geomspace(0.012, 1.4, 11)
_COSINES = cosines(40, 14)
_ROUGH_HZ = (15, 30, 60, 120, 240, 480)
_FINE_FLOOR_DB = -70


def texture(sound: Spectrograms) -> Families:
    weights, times = sound.short_weights, sound.times
    bands = sound.short @ mel_bands(SHORT, 40) / (np.square(weights[:, None]) + 1e-6)
    cepstra = decibels(bands, -60) @ _COSINES
    flux = mean(np.abs(np.diff(cepstra[:, :8], axis=0)), np.minimum(weights[1:], weights[:-1]))
    levels = np.column_stack([sound.level, sound.band_levels])
    slopes = slope(sound.band_levels - sound.level[:, None], times, body(sound))
    crest = -np.log(np.square(sound.samples).mean())
    return {
        "MFCCs": mean(cepstra, weights),
        "spectral flux": np.log(flux + 0.1),
        "brightness and bandwidth": _brightness(sound),
        "change of brightness": _brightening(sound),
        "level over time": np.append(np.interp(_TIMES_S, times, sound.level, right=-50).clip(-40), crest),
        "decay by band": np.arcsinh(slopes / 5),
        "tremolo and shimmer": decibels(modulation(np.diff(levels, axis=0), steady(sound)[1:]), -50).ravel(),
        "beating of the partials": _beating(sound),
        "roughness": _roughness(sound),
        "clarity of pitch": np.array([sound.pitch[1]]),
    }


def fine(sound: Spectrograms) -> Families:
    """Means of logarithms look between the partials, where a body's and a room's resonances lie."""
    narrow, wide = log_bands(120), log_bands(40)
    bins, bands = decibels(sound.long, _FINE_FLOOR_DB), decibels(sound.long @ narrow, _FINE_FLOOR_DB)
    late = slice(len(bins) // 2, None)
    return {
        "fine spectrum of the onset": np.concatenate([bands[:3].mean(axis=0), bins[:3].mean(axis=0) @ narrow]),
        "fine spectrum of the whole": np.concatenate([bands.mean(axis=0), bins.mean(axis=0) @ narrow]),
        "fine spectrum of the second half": bins[late].mean(axis=0) @ wide,
        "variation of the fine spectrum": bands.std(axis=0),
        "flux of the fine spectrum": np.concatenate(
            [np.abs(np.diff(bins, order, axis=0)).mean(axis=0) @ wide for order in (1, 2)]
        ),
    }


def _brightness(sound: Spectrograms) -> np.ndarray:
    """Centroids and spread, and the frequencies above which 3 to 40 dB less than the whole is left."""
    hz = frequencies(LONG) + 20
    amplitudes = np.sqrt(sound.spectrum)
    centre = mean(hz, amplitudes)
    left = -decibels(np.cumsum(sound.spectrum[::-1])[::-1] / sound.spectrum.sum(), -90)
    edges = np.interp([3, 10, 20, 30, 40], left, hz)
    return np.log([centre, centre / sound.pitch[0], mean(hz, sound.spectrum), spread(hz, amplitudes) + 1, *edges])


def _brightening(sound: Spectrograms) -> np.ndarray:
    amplitudes, weights = np.sqrt(sound.short + 1e-9), sound.short_weights
    centre = np.log(amplitudes @ frequencies(SHORT) / amplitudes.sum(axis=1) + 20)
    early = np.interp([0.02, 0.05, 0.1, 0.2], sound.times, centre) - mean(centre, weights)
    trend = np.arcsinh(5 * slope(centre, sound.times, body(sound)))
    return np.array([*early, np.log(spread(centre, weights) + 0.005), trend])


def _beating(sound: Spectrograms) -> np.ndarray:
    """How far the lowest ten partials' levels stray from one another, and from straight lines."""
    levels = decibels(sound.by_partial(sound.long)[:, :10], -60)
    shares, weights = sound.partials[:10] ** 0.25, sound.long_weights
    steps, bends = np.diff(levels, axis=0), np.abs(np.diff(levels, 2, axis=0))
    common = mean(steps.T, shares)
    pairs, triples = np.minimum(weights[1:], weights[:-1]), np.minimum(weights[2:], weights[:-2])
    found = [
        mean(spread(levels - decibels(np.square(weights), -60)[:, None], weights), shares),
        mean(mean(np.abs(steps - common[:, None]), pairs), shares),
        mean(np.abs(common), pairs),
        mean(mean(bends, triples), shares),
        mean(bends[:, 0], triples),
    ]
    return np.log(np.array(found) + 0.02)


def _roughness(sound: Spectrograms) -> np.ndarray:
    """The depth of each band's amplitude modulation in octaves from 15 to 480 Hz, too fast for frames to follow."""
    points = 2**16
    spectrum = np.fft.rfft(sound.samples, points, norm="forward")
    edges = np.rint(np.array(EDGES_HZ[1:]) * points / RATE).astype(int)
    ranges = np.rint(np.array(_ROUGH_HZ) * points / RATE).astype(int)
    found = []
    for band in np.split(spectrum[: edges[-1]], edges[:-1]):
        envelope = np.abs(np.fft.ifft(band, max(4096, 2 ** int(np.ceil(np.log2(len(band))))), norm="forward"))
        powers = np.square(np.abs(np.fft.rfft(envelope, norm="forward")))
        found.append(np.add.reduceat(powers[: ranges[-1]], ranges[:-1]) / (powers.sum() + 1e-7))
    return decibels(np.concatenate(found), -50)

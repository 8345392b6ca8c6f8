"""What is read from the waveform and its envelope."""

from functools import cache
from itertools import chain

import numpy as np

from earmark_analysis.audio.mono import Samples, blocks
from earmark_analysis.descriptors.spectra import framed, spectra
from earmark_analysis.descriptors.timbre.grid import HOP, PITCH_EVERY, RATE, SIZE, Series

STEP = 64
"""Samples between two points of the envelope."""
_SMOOTHING = np.hanning(17)[:-1].astype(np.float32) / 8
_ATTACK = (0.1, 0.9)
_EFFECTIVE = 0.4
_LOWEST_DB = -50
_MODULATION_S = 1.5


def waveform(samples: np.ndarray) -> tuple[Series, np.ndarray]:
    """The series of the frames that tile `samples`, and their mean power."""
    hops = samples.reshape(-1, HOP)
    negative = samples < 0
    crossings = np.zeros(len(samples), bool)
    np.not_equal(negative[1:], negative[:-1], out=crossings[1:])
    counts = np.bitwise_count(crossings.view(np.uint64)).reshape(len(hops), -1).sum(axis=1)
    frame = np.ones(SIZE // HOP) / SIZE
    power = np.convolve(np.vecdot(hops, hops), frame, "valid")
    series = {
        "zero_crossing_rate": RATE * np.convolve(counts, frame, "valid"),
        "rms": np.sqrt(power),
        "total_energy": 10 * np.log10(power),
    }
    return series, power


def envelope_shape(samples: Samples) -> dict[str, float]:
    """Attack, decay, centre and modulation of the RMS envelope, which is smoothed by a 23 ms Hann window."""
    whole = len(samples) - len(samples) % STEP
    steps = chain((each.reshape(-1, STEP) for each in blocks(samples[:whole])), [np.asarray(samples[whole:])[None]])
    energy = np.concatenate([np.vecdot(rows, rows) for rows in steps])
    # The envelope starts at zero, half a smoothing window before the sound.
    envelope = np.sqrt(np.convolve(energy, _SMOOTHING))
    top = int(envelope.argmax())
    envelope /= envelope[top]
    tick, lead = STEP / RATE, len(_SMOOTHING) // 2

    start, end = (_crossing(envelope, level) for level in _ATTACK)
    attack = (end - start) * tick
    decibels = 20 * np.log10(np.maximum(envelope, 10 ** (_LOWEST_DB / 20)))
    frequency, amplitude = modulation(decibels[2 * lead : -2 * lead : HOP // STEP].copy(), RATE / HOP, 1, 0.02)
    return {
        "duration": len(samples) / RATE,
        "log_attack_time": np.log10(attack),
        "temporal_increase": (_ATTACK[1] - _ATTACK[0]) / attack,
        "temporal_decrease": _slope(decibels[int(end) + 1 : -2 * lead]) / tick,
        "temporal_centroid": (envelope @ np.arange(len(envelope), dtype=float) / envelope.sum() - lead + 0.5) * tick,
        "effective_duration": np.count_nonzero(envelope > _EFFECTIVE) * tick,
        "energy_modulation_frequency": frequency,
        "energy_modulation_amplitude": amplitude,
    }


def vibrato(f0: np.ndarray) -> dict[str, float]:
    """The modulation of the pitched frames about their running median, which follows a melody's steps."""
    cents = 1200 * np.log2(f0[~np.isnan(f0)])
    if len(cents):
        around = framed(np.concatenate([cents[:1]] * 5 + [cents] + [cents[-1:]] * 5), 11, 1)
        cents -= np.sort(around, axis=1)[:, 5]
        cents[np.abs(cents) > 200] = 0  # another note, or an error
    frequency, amplitude = modulation(cents, RATE / HOP / PITCH_EVERY, 2, 0.5)
    return {"vibrato_frequency": frequency, "vibrato_amplitude": amplitude}


def modulation(values: np.ndarray, rate: float, lowest: float, faintest: float) -> tuple[float, float]:
    """The frequency and amplitude of the strongest swing from `lowest` to 10 Hz, by Welch's method.

    It needs 0.3 s. Both are 0 if the swing is under `faintest`.
    """
    if len(values) < 0.3 * rate:
        return np.nan, np.nan
    size = min(len(values), round(_MODULATION_S * rate))
    stretches = framed(values, size, size // 2)
    line, window = _line_and_window(size)
    flat = stretches - (stretches @ line) @ line.T
    points = round(rate * 512 * 1024 / RATE)  # a power of two, in steps of 0.08 Hz
    power = np.square(np.abs(spectra(flat.astype(np.float32), window, points))).sum(axis=0) / len(flat)
    first = round(lowest * points / rate)
    best = first + int(power[first : round(10 * points / rate) + 1].argmax())
    amplitude = points * np.sqrt(power[best])
    return (best * rate / points, amplitude) if amplitude > faintest else (0, 0)


def _crossing(envelope: np.ndarray, level: float) -> float:
    after = int((envelope >= level).argmax())
    return after - (envelope[after] - level) / (envelope[after] - envelope[after - 1])


def _slope(values: np.ndarray) -> float:
    if len(values) < 2:
        return np.nan
    steps = np.arange(len(values)) - (len(values) - 1) / 2
    return steps @ values / (steps @ steps)


@cache
def _line_and_window(size: int) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormal basis of the straight lines, and a Hann window whose sum is 2."""
    basis = np.stack([np.ones(size), np.arange(size) - (size - 1) / 2], axis=1)
    return basis / np.linalg.norm(basis, axis=0), (np.hanning(size + 2)[1:-1] * 4 / (size + 1)).astype(np.float32)

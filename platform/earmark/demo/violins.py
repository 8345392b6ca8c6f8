"""Two synthesised violins in unison, which blend more or less.

A bowed string drives the bridge with a sawtooth whose corner sharpens under bow pressure. That wave, with the noise of
the bow, passes through the fixed resonances of a body. Vibrato sweeps each partial across those resonances, so each
flickers in its own way, and that is most of what tells a violin from an organ.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import fft

from earmark_analysis.audio.sound import Sound

RATE = 44100
_HOP = 63  # Pitch and bowing are drawn 700 times a second.
_TABLE = 4096
_BODY_TAPS = 4096
_VIOLINS = 9
_TAIL = 0.4
_MAJOR = np.array([0, 2, 4, 5, 7, 9, 11])

# The smooth outline of a body's response (Hz, dB): little below the air mode, then the wood modes, the nasal dip,
# the bridge hill and the fall above it.
_OUTLINE = np.array(
    [(50, -50), (190, -16), (280, -4), (360, -7), (480, 0), (700, -1), (1000, 2), (1400, 0), (2400, 6), (3300, 5),
     (4500, 5), (7000, 2), (11000, -3), (20000, -12)]
)  # fmt: skip


@dataclass(frozen=True)
class _Phrase:
    """When each note starts and the last one ends (s), and each note's MIDI pitch, weight and change of bow."""

    times: np.ndarray
    pitches: np.ndarray
    weights: np.ndarray
    new_bow: np.ndarray


@dataclass(frozen=True)
class _Player:
    cents: float  # Off the written pitch throughout.
    lag: float  # Seconds behind the beat.
    unsteadiness: float  # 0 to 1: how far single notes stray in pitch and time.
    vibrato_rate: float  # Hz
    vibrato_cents: float
    brightness: float  # 0 is over the fingerboard, 1 at the bridge.


def violin_duet(blend: float, seed: int, rate: int = RATE) -> Sound:
    """A mono phrase of 3 to 5 s. The seed picks the fragment, the two violins and the players' habits.

    At `blend` 1 the two agree in tuning, timing, vibrato and tone. Towards 0 the second plays out of tune and late,
    with another vibrato, nearer the bridge and on an unlike body.
    """
    if not 0 <= blend <= 1:
        raise ValueError(f"blend must be from 0 to 1, not {blend}")
    random = np.random.default_rng(seed)
    apart = 1 - blend
    phrase = _compose(random)
    frames = round((phrase.times[-1] + _TAIL) * RATE / _HOP) * _HOP

    speed, depth, tone = random.uniform(5.4, 6.1), random.uniform(13, 19), random.uniform(0.2, 0.4)
    detuning = random.choice([-1, 1]) * (1 + apart * random.uniform(22, 34))
    first = _Player(-0.3 * detuning, 0, 0.3 * apart, speed, depth * (1 - 0.4 * apart), tone)
    second = _Player(0.7 * detuning, 0.07 * apart, apart, speed + 1.2 * apart, depth + 14 * apart, tone + 0.6 * apart)
    one, other = (_body(int(number)) for number in random.choice(_VIOLINS, 2, replace=False))
    likeness = 0.75 * blend
    bodies = one, likeness * one + (1 - likeness) * other + apart * _nasality()

    room = _room()
    size = fft.next_fast_len(frames + len(room), real=True)
    spectrum = np.zeros(size // 2 + 1, np.complex64)
    for player, body in zip((first, second), bodies, strict=True):
        violin = fft.rfft(_bow(phrase, player, frames, random), size) * fft.rfft(_impulse_response(body), size)
        spectrum += violin / np.sqrt(np.sum(np.abs(violin) ** 2))
    samples = fft.irfft(spectrum * fft.rfft(room, size), size)[:frames]

    release = RATE // 8
    samples[-release:] *= np.linspace(1, 0, release) ** 2
    samples *= min(0.07 / samples.std(), 0.8 / np.abs(samples).max())
    return Sound(samples, RATE).resampled(rate)


def _compose(random: np.random.Generator) -> _Phrase:
    """A walk along a major scale, mostly by step, that closes with a long note of the tonic chord."""
    beats = np.append(random.choice([1, 1, 1.5, 2, 2, 3], random.integers(4, 8)), 3.5)
    times = 0.04 + np.append(0, np.cumsum(beats)) / beats.sum() * random.uniform(2.8, 4.5)
    moves = random.choice([-2, -1, -1, -1, 1, 1, 1, 2, 3], len(beats) - 1)
    degrees = [int(random.choice([2, 4, 7]))]
    for move in moves:
        degrees.insert(0, degrees[0] + (move if 0 <= degrees[0] + move <= 9 else -move))
    octaves, steps = np.divmod(degrees, 7)
    pitches = random.choice([58, 60, 62, 64, 65]) + 12 * octaves + _MAJOR[steps]
    return _Phrase(times, pitches, random.uniform(0.7, 1, len(beats)), random.random(len(beats)) < 0.5)


def _bow(phrase: _Phrase, player: _Player, frames: int, random: np.random.Generator) -> np.ndarray:
    """The force of the string on the bridge."""
    pitch, level = _gestures(phrase, player, frames // _HOP + 1, random)
    frequency = 440 * 2 ** ((pitch - 69) / 12)
    cycles = np.cumsum(_to_audio_rate(frequency / RATE), dtype=np.float64) + random.random()
    position = (cycles * _TABLE).astype(np.int64)
    between = (cycles * _TABLE - position).astype(np.float32)
    position &= _TABLE - 1

    def wave(corner: float) -> np.ndarray:
        partials = np.arange(1, int(0.49 * RATE / frequency.max()) + 1)
        strengths = 1 / partials / np.hypot(1, partials * np.median(frequency) / corner)
        table = fft.irfft(np.append(0, 0.5j * _TABLE * strengths), _TABLE).astype(np.float32)
        return table.take(position) + between * (np.roll(table, -1) - table).take(position)

    corner = 2500 * 5**player.brightness
    soft, hard = wave(corner / 3), wave(corner)
    pressure = _to_audio_rate(level / level.max())
    string = _to_audio_rate(level) * (soft + pressure * (hard - soft))

    # The hair scrapes once a period, as the string slips, and most where a stroke begins.
    bite = np.maximum(np.gradient(level), 0) * RATE / _HOP
    scrape = _to_audio_rate((0.03 + 0.08 * player.brightness) * (level + 0.1 * bite))
    slip = (0.3 + np.cos(np.linspace(0, np.pi, _TABLE, dtype=np.float32)) ** 8).take(position)
    return string + scrape * slip * (2 * random.random(frames, np.float32) - 1)


def _gestures(
    phrase: _Phrase, player: _Player, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Pitch (MIDI) and level over time."""
    time = np.arange(count) * _HOP / RATE
    notes = len(phrase.pitches)

    def wander(per_second: float) -> np.ndarray:
        knots = np.arange(0, time[-1] + 1, 1 / per_second)
        return np.interp(time, knots, random.standard_normal(len(knots)))

    def smooth(curve: np.ndarray, seconds: float) -> np.ndarray:
        half = round(seconds * RATE / _HOP / 2)
        window = np.hanning(2 * half + 1)
        return np.convolve(np.pad(curve, half, "edge"), window / window.sum(), "valid")

    times = phrase.times + player.lag + random.uniform(-1, 1, notes + 1) * (0.004 + 0.04 * player.unsteadiness)
    note = np.clip(np.searchsorted(times, time) - 1, 0, notes - 1)
    age = np.maximum(time - times[note], 0)

    cents = player.cents + random.standard_normal(notes) * (1 + 7 * player.unsteadiness)
    vibrato = np.sin(2 * np.pi * np.cumsum(player.vibrato_rate + 0.2 * wander(2)) * _HOP / RATE)
    vibrato *= player.vibrato_cents * (1 + 0.15 * wander(3)) * smooth(np.minimum(0.25 + age / 0.3, 1), 0.06)
    pitch = smooth((phrase.pitches + cents / 100)[note], 0.035) + (vibrato + 2 * wander(5) + 1.5 * wander(90)) / 100

    swell = 0.75 + 0.25 * np.sin(np.pi * np.minimum(age / np.diff(times)[note], 1))
    level = smooth(phrase.weights[note] * swell, 0.1) * (1 + 0.05 * wander(4) + 0.015 * wander(60))
    for change, new_bow in zip(times[1:-1], phrase.new_bow[1:], strict=True):
        dip, width = (0.75, 0.035) if new_bow else (0.4, 0.018)
        level *= 1 - dip * np.exp(-(((time - change) / width) ** 2))
    attack = np.sin(np.pi / 2 * np.clip((time - max(times[0], 0)) / 0.12, 0, 1)) ** 2
    return pitch, level * attack * np.exp(-((np.maximum(time - times[-1] + 0.15, 0) / 0.16) ** 2))


def _to_audio_rate(curve: np.ndarray) -> np.ndarray:
    points = curve.astype(np.float32)[:, np.newaxis]
    return (points[:-1] + np.diff(points, axis=0) * (np.arange(_HOP, dtype=np.float32) / _HOP)).ravel()


def _body_frequencies() -> np.ndarray:
    return np.maximum(fft.rfftfreq(_BODY_TAPS, 1 / RATE), 1)


@cache
def _body(number: int) -> np.ndarray:
    """One violin's response in dB: the four signature modes, then a thicket of its own, under the common outline."""
    random = np.random.default_rng([1, number])
    frequencies = _body_frequencies()
    signature = np.array([278, 405, 465, 545]) * random.uniform(0.96, 1.04, 4)
    modes = np.append(signature, 620 * np.exp(np.cumsum(random.uniform(0.008, 0.05, 120))))
    strengths = np.append([1.5, 0.5, -1.4, 1.6], random.standard_normal(120))
    ratio = frequencies[:, np.newaxis] / modes
    response = np.sum(strengths / (1 + 35j * (ratio - 1 / ratio)), axis=1)
    tilt = random.normal(0, 1, len(_OUTLINE))
    outline = np.interp(np.log(frequencies), np.log(_OUTLINE[:, 0]), _OUTLINE[:, 1] + tilt)
    return outline + 20 * np.log10(np.abs(response) + 0.12)


def _nasality() -> np.ndarray:
    """What sets an ill-matched violin apart, in dB: a honk near 1.4 kHz, an edge near 5.6 kHz and a thin bottom."""
    octaves = np.log2(_body_frequencies() / 1400)
    honk, edge, bottom = (np.exp(-(((octaves - centre) / 0.45) ** 2)) for centre in (0, 2, -1.8))
    return 10 * honk + 10 * edge - 4 * bottom


def _impulse_response(decibels: np.ndarray) -> np.ndarray:
    """The minimum-phase filter with this response, by folding its cepstrum."""
    cepstrum = fft.irfft(decibels * np.log(10) / 20)
    cepstrum[1 : _BODY_TAPS // 2] *= 2
    cepstrum[_BODY_TAPS // 2 + 1 :] = 0
    return fft.irfft(np.exp(fft.rfft(cepstrum))).astype(np.float32)


@cache
def _room() -> np.ndarray:
    """The direct sound and, 11 dB under it, a second of reverberation whose treble dies first."""
    time = np.arange(int(0.7 * RATE)) / RATE
    noise = np.random.default_rng(2).standard_normal(len(time))
    dull = np.convolve(noise, np.hanning(11) / 5, "same")
    response = (dull * 10 ** (-3 * time) + 0.3 * noise * 10 ** (-7 * time)) * np.clip((time - 0.012) / 0.02, 0, 1)
    response *= 10 ** (-11 / 20) / np.abs(fft.rfft(response))[150:2100].mean()  # Over 200 Hz to 3 kHz.
    response[0] = 1
    return response.astype(np.float32)

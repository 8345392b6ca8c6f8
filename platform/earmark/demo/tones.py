"""Simple synthesised instruments for the demo studies other than the blend study."""

from collections.abc import Sequence

import numpy as np

from earmark_analysis.audio.sound import Sound

RATE = 32_000


def sustained(
    brightness: float,
    roughness: float,
    thinness: float,
    seed: int,
    pitches: Sequence[int] = (60, 64, 67),
    seconds: float = 0.55,
) -> Sound:
    """Notes of a wind instrument, one after another. Each quality runs from 0 to 1."""
    random = np.random.default_rng(seed)
    notes = []
    for midi in pitches:
        time, numbers, frequencies = _partials(midi, seconds)
        levels = numbers ** (2 * brightness - 2.6) * np.where(numbers % 2, 1, 1 - 0.85 * thinness)
        levels[0] *= 1 - 0.7 * thinness
        wobble = time + 0.00012 * np.sin(2 * np.pi * 5.2 * time)
        tone = (levels * np.sin(2 * np.pi * frequencies * wobble)).sum(axis=0)
        tone *= 1 + 0.7 * roughness * np.sin(2 * np.pi * 55 * time)
        tone += 0.08 * roughness * tone.std() * random.standard_normal(time.size)
        notes.append(tone * np.minimum(1, np.minimum(time / 0.04, time[::-1] / 0.08)))
    return _finished(np.concatenate(notes))


def struck(midi: int, quality: float, seed: int) -> Sound:
    """A piano's note. With less `quality` it is stiffer, duller, shorter, and its two strings disagree."""
    random = np.random.default_rng(seed)
    time, numbers, frequencies = _partials(midi, 0.9)
    frequencies = frequencies * np.sqrt(1 + (0.0012 - 0.001 * quality) * numbers**2)
    levels = numbers ** (0.9 * quality - 2) * np.exp(-time * (4 - 2.5 * quality) * numbers**0.5)
    strings = (1, 1 + 0.009 * (1 - quality) + 0.0005 * random.random())
    tone = sum((levels * np.sin(2 * np.pi * frequencies * string * time)).sum(axis=0) for string in strings)
    return _finished(tone * np.minimum(1, np.minimum(time / 0.003, time[::-1] / 0.05)))


def with_soundboard(note: Sound, piano: int) -> Sound:
    """Adds the knock of a soundboard, whose modes are the same under every note of one piano."""
    random, time = np.random.default_rng(piano), np.arange(note.frames) / RATE
    modes = np.exp(random.uniform(np.log(80), np.log(3000), (24, 1)))
    knock = (np.sin(2 * np.pi * modes * time) * np.exp(-time * (5 + modes / 400))).sum(axis=0)
    return _finished(note.samples[:, 0] + 0.003 * knock * np.minimum(1, time[::-1] / 0.05))


def plucked(technique: str, position: float, irregular: bool, seed: int) -> Sound:
    """A zither's glissando, tremolo or bend, or one note. `irregular` adds a player's unevenness."""
    random = np.random.default_rng(seed)
    first = int(random.choice([55, 57, 60, 62]))
    steps = {"glissando": [0, 2, 5, 7, 9, 12, 14], "tremolo": [12] * 9}.get(technique, [7])
    total = np.zeros(round(1.9 * RATE))
    for count, step in enumerate(steps):
        time, numbers, frequencies = _partials(first + step + irregular * random.normal(0, 0.08), 1.0)
        levels = np.sin(np.pi * numbers * (position + irregular * random.normal(0, 0.015))) / numbers**1.5
        bent = time + (0.12 * np.logaddexp(0, 25 * (time - 0.3)) / 25 if technique == "bend" else 0)
        tone = (levels * np.exp(-time * (3 + 0.8 * numbers)) * np.sin(2 * np.pi * frequencies * bent)).sum(axis=0)
        tone += irregular * 0.1 * np.exp(-150 * time) * random.standard_normal(time.size)
        start = round(RATE * (0.02 + 0.095 * count + irregular * random.uniform(0, 0.03)))
        total[start : start + time.size] += (
            tone * np.minimum(1, time[::-1] / 0.1) * random.uniform(1 - irregular / 2, 1)
        )
    return _finished(np.trim_zeros(total, "b"))


def _partials(midi: float, seconds: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The times, and as columns the numbers and frequencies of the harmonics that fit well under the Nyquist limit."""
    pitch = 440 * 2 ** ((midi - 69) / 12)
    numbers = np.arange(1.0, min(16, 0.3 * RATE // pitch) + 1)[:, np.newaxis]
    return np.arange(round(seconds * RATE)) / RATE, numbers, pitch * numbers


def _finished(samples: np.ndarray) -> Sound:
    return Sound(0.4 * samples / np.abs(samples).max(), RATE)

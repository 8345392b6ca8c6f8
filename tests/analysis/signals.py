"""Signals whose descriptors are known."""

import numpy as np

RATE = 44_100


def seconds(duration=2.0, rate=RATE):
    return np.arange(round(duration * rate)) / rate


def partials(cycles, amplitudes=tuple(0.3 / h for h in range(1, 11))):
    """A harmonic tone, given the number of cycles that have passed at each sample."""
    return sum(amplitude * np.sin(2 * np.pi * h * cycles) for h, amplitude in enumerate(amplitudes, start=1))


def tone(f0=220.0, duration=2.0):
    return partials(f0 * seconds(duration))


def pluck(f0=220.0, duration=1.0, rate=RATE, decay=4.0):
    """A decaying note with soft edges and nothing above 7 kHz, which is the same sound at any usual rate."""
    t = seconds(duration, rate)
    envelope = np.sin(np.pi / 2 * np.minimum(1, np.minimum(t / 0.01, (duration - t) / 0.03))) ** 2 * np.exp(-decay * t)
    return envelope * partials(f0 * t, [0.3 / h for h in range(1, min(10, int(7000 / f0)) + 1)])


def noise(duration=2.0, sd=0.1, seed=0):
    return np.random.default_rng(seed).normal(0, sd, round(duration * RATE))


def laid_out(sounds, starts, duration):
    """The sum of `sounds`, each from its start in seconds."""
    whole = np.zeros(round(duration * RATE))
    for sound, start in zip(sounds, starts, strict=True):
        whole[round(start * RATE) :][: len(sound)] += sound
    return whole

"""Clips for the networks, and what must hold for every one of them."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from threadpoolctl import threadpool_limits

from earmark_analysis.audio.mono import Mono
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.networks.runtime import threads
from earmark_analysis.learning.storage import pack_weights
from tests.analysis.signals import RATE, partials, seconds


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """Work this small gains nothing from more, and other tests run beside it."""
    with threadpool_limits(1, "blas"), threads(one=True):
        yield


def note(bright, seed, duration=0.45, rate=RATE):
    """At a random pitch and level. Only its roll-off tells its class."""
    random, t = np.random.default_rng(seed), seconds(duration, rate)
    envelope = np.sin(np.pi / 2 * np.minimum(1, np.minimum(t, duration - t) / 0.01)) ** 2
    amplitudes = random.uniform(0.02, 0.1) / np.arange(1, 21) ** (2.5 - 2 * bright)
    return Mono((envelope * partials(random.uniform(200, 300) * t, amplitudes)).astype(np.float32), rate)


def read(method, sounds):
    return Clips({method.input: [method.input.read(sound) for sound in sounds]})


def planted(method, clips=24):
    labels = np.arange(clips) % 2
    return Dataset(
        read(method, map(note, labels, range(clips), strict=True)), labels, ("dull", "bright"), np.arange(clips)
    )


def assert_held_out_clips_leave_no_trace(method, data):
    """Which also shows that a seed repeats a fit exactly."""
    arrays = [each * 3 + 50 if row < 2 else each for row, each in enumerate(data.clips[method.input])]
    other = replace(data, clips=Clips({method.input: arrays}), labels=np.append([1, 1], data.labels[2:]))
    first, second = (pack_weights(method.fit(each.without([0, 1]), seed=0)) for each in (data, other))
    assert first == second
    assert first != pack_weights(method.fit(data.without([0, 1]), seed=1))


def assert_only_the_sound_counts(method, weights):
    """Not how it was saved, which clips come with it, or whether the weights were stored."""
    plain = note(1, 96)
    copies = [
        plain,
        replace(plain, samples=np.pad(plain.samples, (1234, 20_000))),
        replace(plain, samples=plain.samples * 0.07),
        note(1, 96, rate=48_000),
    ]
    alone = method.output(weights, read(method, [plain]))
    stored = safetensors.numpy.load(pack_weights(weights))
    found = method.output(stored, read(method, [*copies, note(0, 98, 0.12), note(0, 97, 1.5)]))
    np.testing.assert_allclose(found[:2], alone[[0, 0]], atol=1e-4)
    np.testing.assert_allclose(found[2:4], alone[[0, 0]], rtol=0.1)
    assert np.isfinite(found).all()


def assert_progress_can_cancel(method, data, after):
    calls = itertools.count()

    def progress(done, step):
        assert 0 <= done <= 1
        if step.startswith("Training") and next(calls) == after:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        method.fit(data.without(), 0, progress)

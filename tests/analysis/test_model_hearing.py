"""What a model hears of a recording, and which clips are copies of one sound."""

import io

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark_analysis.audio.decode import read_mono
from earmark_analysis.audio.mono import Mono, mix_down
from earmark_analysis.learning.audible import audible
from earmark_analysis.learning.duplicates import excerpt, originals
from earmark_analysis.learning.examples import Example
from earmark_analysis.learning.loading import load_examples
from earmark_analysis.learning.projections.moments import MFCC
from earmark_analysis.learning.train import _groups
from earmark_analysis.progress import silent
from tests.analysis.test_model_use import RATE, note


def samples(slope=1.0, seed=0):
    return note(slope, seed, seconds=0.8).samples[:, 0]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.floats(0.11, 2), st.floats(0, 1), st.floats(-66, -42))
def test_a_note_begins_where_it_does_however_long_the_room_was_heard(before, after, noise_db):
    clean = samples()
    padded = np.pad(clean, (round(before * RATE), round(after * RATE)))
    noisy = padded + np.random.default_rng(0).normal(scale=clean.max() * 10 ** (noise_db / 20), size=len(padded))
    heard = audible(Mono(noisy.astype(np.float32), RATE))
    assert np.argmax(heard.samples > clean.max() / 2) - np.argmax(clean > clean.max() / 2) == pytest.approx(0, abs=320)
    assert 0.4 < heard.duration < 0.92


def test_a_slow_attack_is_not_taken_for_the_room():
    swell = np.sin(np.arange(RATE) / 10) * np.linspace(0, 1, RATE)
    assert audible(Mono(swell.astype(np.float32), RATE)).duration > 0.99


def saved_as(form, sound):
    file = io.BytesIO()
    soundfile.write(file, sound, RATE, format=form)
    return read_mono(io.BytesIO(file.getvalue()), f"copy.{form.lower()}")


def test_copies_are_found_and_other_notes_are_not():
    notes = [samples(seed=seed) for seed in range(20)]
    copies = [saved_as("MP3", notes[3]), saved_as("OGG", notes[7]), Mono(-notes[9] / 50, RATE).resampled(22_050)]
    duller = Mono(samples(slope=1.5, seed=3), RATE)
    found = originals([excerpt(audible(each)) for each in (*(Mono(each, RATE) for each in notes), *copies, duller)])
    assert found == [*range(20), 3, 7, 9, 23]


def test_a_fine_gradation_is_not_chained_into_one_group():
    found = originals([excerpt(Mono(samples(slope), RATE)) for slope in np.linspace(0.5, 2.5, 200)])
    assert 15 < len(set(found)) < 100


def test_one_tone_at_many_levels_can_still_be_learnt_from():
    tone = note(1, 0)
    gains = np.repeat(np.geomspace(0.01, 1, 6), 2) * np.tile([1, 0.99], 6)
    examples = [
        Example(str(n), lambda gain=gain: Mono(mix_down(tone).samples * np.float32(gain), RATE), float(n // 2))
        for n, gain in enumerate(gains)
    ]
    loaded = load_examples(examples, [MFCC], silent)
    groups = _groups(loaded, originals([each.excerpt for each in loaded.described]))
    assert groups.tolist() == np.repeat(range(6), 2).tolist()

"""Splitting recordings whose notes and pauses are known."""

import csv
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark_analysis.audio.decode import read_sound
from earmark_analysis.audio.segments import Segment, notes, phrases, slices, sounding
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError
from tests.analysis.signals import RATE, laid_out, noise, partials, pluck, seconds, tone
from tests.shared_data import DATA, needs_data


def starts(segments):
    return [segment.start for segment in segments]


@pytest.mark.parametrize("rate", [16_000, 44_100, 96_000])
def test_notes_that_ring_into_one_another(rate):
    times, pitches = [0.5, 1.1, 1.4, 2.2, 2.8, 3.4], [55, 220, 233, 233, 1760, 440]
    played = [pluck(f0, 2) * gain for f0, gain in zip(pitches, [1, 1, 0.7, 1, 0.3, 0.5], strict=True)]
    sound = Sound(laid_out(played, times, 6) + noise(6, 1e-3), RATE).resampled(rate)
    found = notes(sound, recording="take")
    assert starts(found) == pytest.approx(times, abs=0.04)
    assert {segment.recording for segment in found} == {"take"}
    assert found[-1].end < 5.4


def test_slurred_notes_with_vibrato():
    t = seconds(4)
    pitch = 392 * 2 ** (np.array([0, 2, 4, 9])[t.astype(int)] / 12 + 25 / 1200 * np.sin(2 * np.pi * 6 * t))
    found = notes(Sound(partials(np.cumsum(pitch) / RATE) * np.minimum(1, t / 0.3), RATE))
    assert starts(found) == pytest.approx([0, 1, 2, 3], abs=0.05)


def test_silence_is_removed_by_frame_peak():
    sound = Sound(laid_out([tone(duration=1), 0.01 * tone(duration=0.5), 0.001 * tone(duration=1)], [1, 3, 4], 6), RATE)
    assert sounding(sound) == [Segment(1, 2), Segment(3, 3.5)]
    assert sounding(sound, below_db=30) == [Segment(1, 2)]
    assert sounding(sound)[0].of(sound).frames == RATE


def test_phrases_are_cut_in_the_pauses():
    times = [first + 0.5 * step for first, count in ((1, 12), (8, 16), (17, 11)) for step in range(count)]
    played = [pluck(220 * 2 ** (number % 7 / 6), 0.6) for number in range(len(times))]
    found = phrases(Sound(laid_out(played, times, 24), RATE))
    assert [(each.start, each.end) for each in found] == [
        pytest.approx(span, abs=0.03) for span in ((1, 7.1), (8, 16.1), (17, 22.6))
    ]


def test_an_unbroken_sound_is_still_cut_into_phrases():
    found = phrases(Sound(np.tile(tone(duration=1), 23), RATE))
    assert all(5 <= each.duration <= 10 for each in found)
    assert sum(each.duration for each in found) == pytest.approx(23)


def test_slices_drop_silence_and_the_remainder():
    sound = Sound(laid_out([tone(duration=0.4), tone(duration=0.3)], [0, 0.8], 1.1), RATE)
    assert starts(slices(sound, 0.2)) == pytest.approx([0, 0.2, 0.8])
    assert slices(sound, 2) == []
    with pytest.raises(InputError, match="cannot last 0 s"):
        slices(sound, 0)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from([0, 1e-3, 0.05, 1]), st.integers(0, 60_000)), max_size=6))
def test_segments_are_ordered_and_lie_inside_any_sound(stretches):
    sound = Sound(np.concatenate([[], *(gain * noise()[:length] for gain, length in stretches)]), 8000)
    for split in (notes, phrases, sounding, lambda sound: slices(sound, 0.5)):
        found = split(sound)
        assert all(0 <= each.start < each.end <= sound.duration for each in found)
        assert all(first.end <= second.start for first, second in pairwise(found))
        assert not (sound.is_silent and found)
    assert all(each.duration <= 10 for each in phrases(sound))


@needs_data
@pytest.mark.parametrize(
    ("folder", "column", "value", "step"),
    [
        ("pianos", "piano", "yamaha_c3", 0.8),
        ("pianos", "piano", "kawai_upright", 1.5),
        ("violins", "violin", "vsco", 4.2),
    ],
)
def test_recorded_notes_joined_end_to_end(folder, column, value, step):
    with (DATA / "audio" / folder / "clips.csv").open() as file:
        names = [each["clip"] for each in csv.DictReader(file) if each[column] == value][:26]
    played = [read_sound(DATA / "audio" / folder / name).samples[:, 0] for name in names]
    times = 0.3 + step * np.arange(len(played))
    found = np.array(starts(notes(Sound(laid_out(played, times, times[-1] + 5), RATE))))
    assert (np.abs(found[:, None] - times).min(axis=0) < 0.06).mean() >= 0.95
    assert len(found) <= len(times) + 1

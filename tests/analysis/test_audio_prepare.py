"""Mixing and preparing, checked on the files that come out."""

import io
import threading

import numpy as np
import pydantic
import pyloudnorm
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from earmark_analysis.audio.decode import read_sound
from earmark_analysis.audio.files import find_audio
from earmark_analysis.audio.loudness import measure
from earmark_analysis.audio.mix import excerpt, mix
from earmark_analysis.audio.prepare import Prepared, Refused, prepare_all
from earmark_analysis.audio.recipe import Recipe
from earmark_analysis.audio.sound import Sound, waveform
from earmark_analysis.errors import InputError
from tests.shared_data import DATA, needs_data

RATE = 48000
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def tone(frequency=997.0, seconds=1.0, peak=0.1, rate=RATE, channels=1):
    wave = peak * np.sin(2 * np.pi * frequency * np.arange(round(seconds * rate)) / rate)
    return Sound(np.tile(wave[:, None], channels), rate)


def joined(*sounds):
    return Sound(np.concatenate([sound.samples for sound in sounds]), RATE)


def prepare(*sounds, rate=RATE, **recipe):
    sources = {f"clip{index}": lambda sound=sound: sound for index, sound in enumerate(sounds)}
    return list(prepare_all(sources, Recipe(**recipe), rate))


def heard(clip):
    return soundfile.read(io.BytesIO(clip.flac), always_2d=True)[0]


def meter(clip):
    samples = heard(clip)
    return pyloudnorm.Meter(RATE, "DeMan").integrated_loudness(np.broadcast_to(samples, (len(samples), 2)))


def decibels(ratio):
    return 20 * np.log10(ratio)


@pytest.mark.parametrize("rate", [44100, 48000, 96000])
@pytest.mark.parametrize("channels", [1, 2])
def test_a_sine_in_both_ears_measures_its_peak_level(rate, channels):
    assert measure(tone(peak=0.1, rate=rate, channels=channels)).lufs() == pytest.approx(-20, abs=0.03)


def test_gates_leave_out_silence_and_quiet_stretches():
    sound = joined(tone(seconds=2, peak=0), tone(seconds=2, peak=0.01), tone(seconds=20), tone(seconds=2, peak=1e-4))
    assert measure(sound).lufs() == pytest.approx(-20, abs=0.1)
    assert measure(tone(peak=2e-4)).lufs() is None


@needs_data
def test_real_recordings_are_balanced_by_an_independent_meter():
    sounds = [read_sound(path) for path in find_audio(DATA / "audio" / "formats")]
    for clip in prepare(*sounds, loudness=-26, high_pass=200, fade_out=0.1, bit_depth=16):
        assert meter(clip) == pytest.approx(-26, abs=0.05)
        assert (clip.loudness, clip.duration) == pytest.approx((-26, 2), abs=0.03)


def test_one_peaky_clip_lowers_all_and_is_named():
    spiky = tone(peak=0.02).samples.copy()
    spiky[1000] = 0.5
    clips = prepare(tone(), Sound(spiky, RATE), tone(peak=2e-4, channels=2), loudness=-14)
    assert [meter(clip) for clip in clips] == pytest.approx([clips[1].loudness] * 3, abs=0.02)
    assert clips[1].loudness < -25
    assert decibels(heard(clips[1]).max()) == pytest.approx(-1, abs=0.001)
    assert np.allclose(heard(clips[1]), spiky * 10 ** (clips[1].gain_db / 20), atol=1e-6), "a gain, not a limiter"
    assert all("clip1 would clip" in clip.notes[0] for clip in clips)
    assert "raised by" in clips[2].notes[1]


def test_odd_audio_is_named_and_the_others_go_on():
    blip, zeros, note, usual = prepare(tone(seconds=0.01), tone(peak=0), tone(seconds=0.2), tone(), loudness=-23)
    assert isinstance(zeros, Refused) and zeros.name == "clip1" and "silent" in zeros.reason
    for clip in (blip, note):
        assert clip.gain_db == pytest.approx(-3, abs=0.2)
        assert clip.loudness is None and "400 ms" in clip.notes[0]
    assert usual.notes == [] and meter(usual) == pytest.approx(-23, abs=0.02)


def test_excerpts_that_are_outside_or_silent_are_refused():
    gap = joined(tone(), tone(seconds=2, peak=0))
    early, late, quiet, kept = prepare(tone(seconds=0.5), tone(seconds=1.5), gap, tone(seconds=3), start=1, duration=1)
    assert "starts at 1 s" in early.reason and "ends at 2 s" in late.reason and "silent" in quiet.reason
    assert np.allclose(heard(kept), tone(seconds=3).samples[RATE : 2 * RATE], atol=1e-6)


@pytest.mark.parametrize(("frequency", "loss"), [(100, 32.66), (160, 3.0), (196, 0.17), (1000, 0)])
def test_the_high_pass_spares_the_open_g(frequency, loss):
    (clip,) = prepare(tone(frequency), high_pass=200)
    assert decibels(0.1 / 2**0.5 / heard(clip)[RATE // 2 :].std()) == pytest.approx(loss, abs=0.03)


def test_trim_cuts_the_ends_and_keeps_a_pause():
    hiss = tone(seconds=0.3, peak=1e-4)
    (clip,) = prepare(joined(hiss, tone(seconds=0.2), hiss, tone(seconds=0.2), hiss), trim=True)
    assert clip.duration == pytest.approx(0.7, abs=0.005)


def test_fades_are_raised_cosines_and_shrink_to_fit():
    long, short = prepare(*(Sound(np.full(frames, 0.5), RATE) for frames in (RATE, 480)), fade_in=0.1, fade_out=0.3)
    assert heard(long)[[0, 2400, 4800, RATE - 7201, -1], 0] == pytest.approx([0, 0.25, 0.5, 0.25, 0], abs=1e-4)
    assert heard(short)[[0, 120, -1], 0] == pytest.approx([0, 0.5, 0], abs=1e-4)
    assert not long.notes and "fades were cut" in short.notes[0]


def test_resampling_keeps_pitch_and_length():
    for clip in prepare(tone(rate=44100, channels=2), tone(rate=96000)):
        assert np.allclose(heard(clip)[500:-500], tone().samples[500:-500], atol=1e-5)


def test_many_channels_are_mixed_down_and_noted():
    centre = Sound(tone().samples * [0, 0, 1, 0, 0, 0], RATE)
    surround, array = prepare(centre, tone(channels=16))
    assert surround.channels == 2 and "5.1" in surround.notes[0]
    assert np.allclose(heard(surround), tone().samples * 0.5**0.5, atol=1e-6)
    assert array.channels == 1 and "16 channels" in array.notes[0]
    (cancelled,) = prepare(Sound(tone().samples * [1, -1], RATE), mono=True)
    assert "leaves silence" in cancelled.reason


def test_without_balance_only_what_would_clip_is_lowered():
    hot, usual = prepare(tone(peak=2), tone(peak=0.99))
    assert hot.gain_db == pytest.approx(-6.02, abs=0.01) and "full scale" in hot.notes[0]
    assert (usual.gain_db, usual.notes) == (0, [])


def test_dither_is_repeatable_and_keeps_detail_under_one_step():
    level = Sound(np.full(RATE, 100.25 / 2**15), RATE)
    first, second = prepare(level, level, bit_depth=16)
    assert first.flac == second.flac and soundfile.info(io.BytesIO(first.flac)).subtype == "PCM_16"
    steps = heard(first) * 2**15
    assert (steps.mean(), steps.std()) == pytest.approx((100.25, 0.5), abs=0.01)


@quick
@given(arrays(np.int16, st.tuples(st.integers(1, 500), st.integers(1, 2))), st.sampled_from([None, 16, 24]))
def test_an_empty_recipe_changes_nothing(steps, bit_depth):
    steps[0, 0] = -(2**15)
    (clip,) = prepare(Sound(steps / 2**15, RATE), bit_depth=bit_depth)
    assert np.array_equal(heard(clip) * 2**15, steps)
    assert (clip.gain_db, clip.notes) == (0, [])


@quick
@given(
    seed=st.integers(0, 99),
    frames=st.integers(1, 12000),
    channels=st.integers(1, 7),
    scale=st.sampled_from([1e-3, 0.9, 1, 40]),
    recipe=st.fixed_dictionaries(
        {
            "mono": st.booleans(),
            "trim": st.booleans(),
            "high_pass": st.none() | st.floats(10, 2000),
            "fade_in": st.none() | st.floats(0, 2),
            "loudness": st.none() | st.floats(-60, 0),
            "bit_depth": st.sampled_from([None, 16, 24]),
        }
    ),
    rate=st.sampled_from([8000, 16000, 44100]),
)
def test_no_recipe_clips(seed, frames, channels, scale, recipe, rate):
    """The output is the same recipe's output for a sound too quiet to clip, times one gain."""
    samples = np.sign(np.random.default_rng(seed).normal(size=(frames, channels)))
    (clip,) = prepare(Sound(samples * scale, 16000), rate=rate, **recipe)
    (safe,) = prepare(Sound(samples / 8, 16000), rate=rate, **recipe | {"loudness": None, "bit_depth": 24})
    if isinstance(clip, Prepared) and isinstance(safe, Prepared):
        gain = 8 * scale * 10 ** (clip.gain_db / 20)
        assert np.allclose(heard(clip), heard(safe) * gain, rtol=0, atol=1.6 / 2**15 + gain * 1e-6)
    else:
        assert "silen" in (clip if isinstance(clip, Refused) else safe).reason


def test_work_stays_a_few_clips_ahead_and_can_be_cancelled():
    loaded, reports = [], []

    def progress(done, step):
        reports.append((done, threading.current_thread()))
        if done > 0.1:
            raise KeyboardInterrupt

    sources = {str(index): lambda: loaded.append(1) or tone(seconds=0.01) for index in range(100)}
    names = []
    with pytest.raises(KeyboardInterrupt):
        for clip in prepare_all(sources, Recipe(), RATE, progress):
            names.append(clip.name)
    assert names == list(sources)[:10] and len(loaded) < 20
    assert {thread for _, thread in reports} == {threading.current_thread()}


def test_a_broken_file_is_refused_but_a_storage_fault_ends_the_work():
    def outage():
        raise ConnectionError

    (clip,) = prepare_all({"a.wav": lambda: read_sound(io.BytesIO(), "a.wav")}, Recipe(loudness=-23), RATE)
    assert clip.reason.startswith("The file is empty")
    with pytest.raises(ConnectionError):
        list(prepare_all({"a.wav": outage}, Recipe(), RATE))


@pytest.mark.parametrize("setting", [{"loudness": float("nan")}, {"start": -1}, {"highpass": 200}, {"bit_depth": 8}])
def test_a_recipe_refuses_nonsense(setting):
    with pytest.raises(pydantic.ValidationError):
        Recipe(**setting)


def test_the_rate_of_a_study_is_one_that_browsers_support():
    assert [Recipe().rate_for(rates) for rates in ([44100, 48000], [192000], [4000])] == [48000, 96000, 8000]
    assert Recipe(sample_rate=16000).rate_for([48000]) == 16000


def test_a_mix_is_the_plain_sum():
    total = mix([tone(peak=0.8, seconds=0.5, rate=44100), tone(peak=0.8, channels=2)])
    assert (total.rate, total.channels, total.duration) == (RATE, 2, 1)
    assert np.allclose(total.samples[500:23000], tone(peak=1.6).samples[500:23000], atol=1e-4)
    assert np.array_equal(total.samples[24000:], tone(peak=0.8, channels=2).samples[24000:])
    with pytest.raises(InputError, match="2 and 6 channels"):
        mix([tone(channels=2), tone(channels=6)])


@pytest.mark.parametrize("span", [(-1, None), (1, None), (0, 1.1), (0.5, 0.4), (np.nan, None), (0, np.inf), (0, 0)])
def test_an_excerpt_lies_inside_the_sound(span):
    with pytest.raises(InputError, match="excerpt"):
        excerpt(tone(), *span)


def test_a_waveform_shows_the_peaks_of_any_channel():
    assert waveform(Sound(np.array([[0, 0], [0.1, -0.5], [0.001, 0], [0, 2]]), RATE), 4) == [0, 50, 1, 100]
    assert waveform(Sound(np.array([0.2, 0.4]), RATE), 4) == [20, 20, 40, 40]

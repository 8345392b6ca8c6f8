"""MFCCs against librosa, and the same sound saved in different ways."""

import io

import librosa
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.demo.violins import violin_duet
from earmark_analysis.audio.decode import read_sound
from earmark_analysis.audio.mono import mix_down
from earmark_analysis.audio.sound import Sound
from earmark_analysis.descriptors.extract import describe, fingerprint
from earmark_analysis.descriptors.mfcc import Mfcc
from earmark_analysis.descriptors.silence import trim_silence
from earmark_analysis.errors import InputError


@pytest.fixture(scope="module")
def duet():
    return violin_duet(0.5, seed=1)


def test_mfccs_equal_librosas(duet):
    samples = np.tile(duet.resampled(16_000).samples[:, 0].astype(float), 9)  # more frames than one block
    expected = librosa.feature.mfcc(
        y=samples, sr=16_000, n_mfcc=14, n_fft=1600, hop_length=800, window="hamming", center=False,
        n_mels=40, fmin=20, fmax=7000, htk=True,
    )  # fmt: skip
    assert expected.shape[1] > 512
    np.testing.assert_allclose(Mfcc().frames(samples), expected.T, atol=1e-4)


def test_level_moves_only_coefficient_zero(duet):
    loud, quiet = (describe(Sound(duet.samples * gain, duet.rate), Mfcc()).frames for gain in (1, 0.01))
    np.testing.assert_allclose(loud[:, 0] - quiet[:, 0], 40 * np.sqrt(40), atol=0.01)
    np.testing.assert_allclose(loud[:, 1:], quiet[:, 1:], atol=0.01)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 50_000), st.integers(0, 50_000), st.sampled_from([1, 2, 4]))
def test_padding_and_doubled_channels_change_nothing(duet, before, after, channels):
    padded = Sound(np.tile(np.pad(duet.samples, ((before, after), (0, 0))), channels), duet.rate)
    np.testing.assert_array_equal(describe(padded, Mfcc()).frames, describe(duet, Mfcc()).frames)
    assert fingerprint(mix_down(padded)) == fingerprint(mix_down(duet))


@pytest.mark.parametrize(
    ("rate", "container", "subtype"),
    [(16_000, "WAV", "FLOAT"), (22_050, "WAV", "PCM_16"), (48_000, "FLAC", "PCM_24"), (96_000, "AIFF", "PCM_16")],
)
def test_rate_container_and_a_dithered_pause_barely_move_the_centroid(duet, rate, container, subtype):
    pause = np.random.default_rng(0).uniform(-3e-5, 3e-5, (12_345, 1))
    file = io.BytesIO()
    soundfile.write(file, np.vstack([pause, duet.resampled(rate).samples, pause]), rate, subtype, format=container)
    plain, saved = (describe(sound, Mfcc()).frames for sound in (duet, read_sound(file, "copy")))
    assert (np.abs(saved.mean(axis=0) - plain.mean(axis=0)) < 0.05 * plain.std(axis=0)).all()


def test_trimming_cuts_at_the_sample_and_keeps_a_pause_inside():
    tone = np.cos(np.arange(3000) * 0.3)
    hiss = np.random.default_rng(0).normal(scale=1e-4, size=1234)
    sound = np.concatenate([tone, hiss, tone[::-1]])
    np.testing.assert_array_equal(trim_silence(np.concatenate([hiss, sound, hiss]), 16_000, 50), sound)


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (np.pad(np.full(441, 0.5), 44_100), "one frame needs 100 ms"),
        (np.array([0.5]), "one frame needs 100 ms"),
        (np.zeros(44_100), "silent"),
        (np.zeros(0), "silent"),
        (np.outer(np.sin(np.arange(44_100)), [1, -1]), "channels cancel"),
        (np.append(np.ones(44_100), np.nan), "not numbers"),
    ],
)
def test_unusable_sound_gives_its_reason(samples, reason):
    with pytest.raises(InputError, match=reason):
        describe(Sound(samples, 44_100), Mfcc())

"""The timbre set against signals whose values are known, librosa and labelled notes."""

import csv
import io

import librosa
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from earmark.demo.violins import violin_duet
from earmark_analysis.audio.decode import read_mono
from earmark_analysis.audio.sound import Sound
from earmark_analysis.descriptors import statistics, timbre
from earmark_analysis.descriptors.extract import summarise
from earmark_analysis.descriptors.timbre import Timbre
from tests.analysis.signals import RATE, noise, partials, pluck, seconds, tone
from tests.shared_data import DATA, needs_data

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
TIMBRE = Timbre()
T = seconds()
approx = pytest.approx


def row(samples, rate=RATE):
    return dict(zip(TIMBRE.columns, summarise(Sound(samples, rate), TIMBRE), strict=True))


def series(samples):
    return dict(zip(TIMBRE.series, TIMBRE.frames(samples.astype(np.float32)).T, strict=True))


def test_a_sine():
    found = row(0.5 * np.sin(2 * np.pi * 1000 * T))
    assert not np.isnan(list(found.values())).any()
    assert found["f0_mean"] == approx(1000, abs=0.01)
    assert found["spectral_centroid_mean"] == approx(1000, abs=1)
    assert found["spectral_rolloff_mean"] == approx(1000, abs=RATE / 2048)
    assert found["zero_crossing_rate_mean"] == approx(2000, abs=2)
    assert found["rms_mean"] == approx(0.5 / 2**0.5, rel=1e-3)
    assert [found["total_energy_mean"], found["harmonic_energy_mean"]] == approx([-9.03, -9.03], abs=0.01)
    assert found["spectral_flux_mean"] == approx(0, abs=1e-6)
    assert found["harmonic_tristimulus_1_mean"] == approx(1)
    assert found["chroma_b_mean"] == approx(1, abs=0.001)
    assert found["specific_loudness_9_mean"] > 0.7  # the ninth Bark band runs from 920 to 1,080 Hz
    assert found["perceptual_centroid_mean"] == approx(9, abs=0.1)
    assert found["sharpness_mean"] == approx(1, abs=0.03)  # the definition of the acum
    for lag in (1, 5, 12):
        assert found[f"autocorrelation_{lag}_mean"] == approx(np.cos(2 * np.pi * 1000 * lag / 11_025), abs=0.01)


def test_the_partials_of_a_known_tone():
    amplitudes = np.array([0.3, 0.1, 0.2, 0.05, 0.1, 0.02, 0.04, *[0] * 13])
    hz = 220 * np.arange(1, 21)
    found = row(partials(220 * T, amplitudes))
    shape = stats.rv_discrete(values=(hz, amplitudes / amplitudes.sum()))
    smooth = np.convolve(amplitudes, np.ones(3) / 3, "valid")
    expected = {
        "tristimulus_1": 0.3 / 0.81,
        "tristimulus_2": 0.35 / 0.81,
        "tristimulus_3": 0.16 / 0.81,
        "odd_even_ratio": 10 * np.log10((amplitudes[::2] ** 2).sum() / (amplitudes[1::2] ** 2).sum()),
        "deviation": np.abs(amplitudes[1:-1] - smooth).sum() / 0.81,
        "centroid": shape.mean(),
        "spread": shape.std(),
        "skewness": shape.stats(moments="s"),
        "kurtosis": shape.stats(moments="k") + 3,
        "slope": np.polyfit(hz, amplitudes, 1)[0] / 0.81,
        "decrease": ((amplitudes[1:] - 0.3) / np.arange(1, 20)).sum() / 0.51,
        "rolloff": 1100,
    }
    assert {name: found[f"harmonic_{name}_mean"] for name in expected} == approx(expected, rel=0.003)
    assert found["inharmonicity_mean"] == approx(0, abs=1e-3)


def test_sharp_and_flat_partials_do_not_cancel():
    hz, amplitudes = np.array([300, 600, 900, 1200, 1500, 1800, 2130, 2370]), np.array([0.1] * 8)
    found = row(amplitudes @ np.sin(2 * np.pi * np.outer(hz, T)))
    assert found["inharmonicity_mean"] == approx(2 / 300 * (30 + 30) / 8, rel=0.01)


def test_white_noise():
    found = row(noise(4))
    assert found["spectral_centroid_mean"] == approx(RATE / 4, rel=0.005)
    assert found["spectral_spread_mean"] == approx(RATE / 2 / 12**0.5, rel=0.005)
    assert found["spectral_skewness_mean"] == approx(0, abs=0.01)
    assert found["spectral_kurtosis_mean"] == approx(1.8, abs=0.01)
    assert found["spectral_rolloff_mean"] == approx(0.95 * RATE / 2, rel=0.005)
    assert found["spectral_flatness_mean"] == approx(np.exp(-np.euler_gamma), abs=0.01)
    assert found["band_flatness_2000_mean"] == approx(np.exp(-np.euler_gamma), abs=0.02)
    assert found["spectral_flux_mean"] > 0.1
    assert found["alpha_ratio_mean"] == approx(10 * np.log10(950 / 4000), abs=0.3)
    assert found["slope_500_1500_mean"] == approx(0, abs=0.5)


@pytest.mark.parametrize("power", [0, 0.5, 1])
def test_white_pink_and_brown_noise_have_no_pitch(power):
    coloured = np.fft.irfft(np.fft.rfft(noise()) / np.maximum(np.fft.rfftfreq(len(T), 1 / RATE), 20) ** power)
    found = row(coloured / np.abs(coloured).max())
    assert found["voiced_share"] < 0.05
    assert np.isfinite([value for name, value in found.items() if name.startswith(("spectral", "mfcc", "band"))]).all()


def test_band_measures():
    two = row(0.4 * np.sin(2 * np.pi * 28 * RATE / 2048 * T) + 0.04 * np.sin(2 * np.pi * 140 * RATE / 2048 * T))
    assert two["alpha_ratio_mean"] == approx(20, abs=0.01)
    assert two["hammarberg_index_mean"] == approx(20, abs=0.01)
    assert two["band_crest_500_mean"] == approx(23 / 1.5, rel=0.001)  # a sine fills 1.5 of the band's 23 bins
    khz = np.fft.rfftfreq(4 * RATE, 1000 / RATE)
    tilted = row(np.fft.irfft(np.fft.rfft(noise(4)) * 10 ** (np.interp(khz, [0, 0.5, 1.5], [-15, 0, -12]) / 20)))
    assert tilted["slope_0_500_mean"] == approx(30, abs=2.5)
    assert tilted["slope_500_1500_mean"] == approx(-12, abs=1)


@pytest.mark.parametrize("midi", range(21, 109, 3))
def test_pitch_covers_the_piano(midi):
    f0 = 440 * 2 ** ((midi - 69) / 12)
    for sound in (0.5 * np.sin(2 * np.pi * f0 * T[:RATE]), pluck(f0)):
        assert 1200 * np.log2(row(sound)["f0_median"] / f0) == approx(0, abs=10)


def test_pitch_follows_a_melody_and_needs_no_fundamental():
    melody = np.concatenate([partials(f0 * seconds(0.4), [0, 0.2, 0.2, 0.1, 0.1]) for f0 in (110, 330, 247)])
    assert series(melody)["f0"][[16, 50, 84]] == approx([110, 330, 247], rel=0.002)


@pytest.mark.parametrize(("f0", "snr"), [(55, 10), (110, 20), (220, 10), (220, 30), (1760, 20)])
def test_harmonics_to_noise_ratio(f0, snr):
    clean = tone(f0)
    found = row(clean + noise(sd=clean.std() * 10 ** (-snr / 20)))
    assert found["hnr_median"] == approx(snr, abs=1)
    assert found["harmonic_energy_median"] - found["noise_energy_median"] == approx(snr, abs=1)
    assert found["noisiness_median"] == approx(1 / (1 + 10 ** (snr / 10)), rel=0.25)


def test_jitter_and_shimmer_are_told_apart():
    steps = np.random.default_rng(0).normal(size=500)
    planted = np.abs(np.diff(steps)).mean()
    jittery = row(partials(np.interp(T, np.r_[0, np.cumsum(1 + 0.01 * steps) / 220], np.arange(501))))
    assert jittery["jitter_mean"] == approx(planted, rel=0.2)
    assert jittery["shimmer_mean"] < 0.05
    shimmering = row(tone() * 10 ** (0.5 * steps[(220 * T).astype(int)] / 20))
    assert shimmering["shimmer_mean"] == approx(0.5 * planted, rel=0.1)
    assert shimmering["jitter_mean"] < 0.15
    assert row(tone())["jitter_mean"] < 0.005


@pytest.mark.parametrize(("second_note", "error"), [(440, 0.04), (587, 0.2)])
def test_vibrato_and_tremolo(second_note, error):
    pitch = np.where(T < 1, 440, second_note) * 2 ** (40 / 1200 * np.sin(2 * np.pi * 6 * T))
    found = row(partials(np.cumsum(pitch) / RATE) * 10 ** (3 / 20 * np.sin(2 * np.pi * 4 * T)))
    assert found["vibrato_frequency"] == approx(6, rel=error / 3)
    assert found["vibrato_amplitude"] == approx(40, rel=error)
    assert found["energy_modulation_frequency"] == approx(4, abs=0.1)
    assert found["energy_modulation_amplitude"] == approx(3, rel=0.03)


def test_the_envelope():
    envelope = np.where(T < 0.2, T / 0.2, 10 ** (0.2 - T))
    found = row(np.pad(tone() * envelope, RATE))
    assert found["duration"] == approx(2, abs=0.005)
    assert 10 ** found["log_attack_time"] == approx(0.16, abs=0.005)
    assert found["temporal_increase"] == approx(5, rel=0.03)
    assert found["temporal_decrease"] == approx(-20, rel=0.01)
    assert found["temporal_centroid"] == approx(T @ envelope / envelope.sum(), abs=0.005)
    assert found["effective_duration"] == approx((envelope > 0.4).sum() / RATE, abs=0.01)


def test_series_equal_librosas():
    # The noise lifts every bin above the floor, and nothing lies near 0 Hz, where librosa keeps an offset.
    duet = violin_duet(0.5, seed=1).resampled(RATE).samples[: 2 * RATE, 0]
    y = (duet + np.diff(noise(2.1, 0.02))[: len(duet)] + noise(2, 0.002, 1)).astype(np.float32)
    ours = series(y)
    spectrum = np.abs(librosa.stft(y, center=False))
    feature, framing = librosa.feature, {"center": False}
    expected = {
        "spectral_centroid": feature.spectral_centroid(S=spectrum, sr=RATE),
        "spectral_spread": feature.spectral_bandwidth(S=spectrum, sr=RATE),
        "spectral_rolloff": feature.spectral_rolloff(S=spectrum**2, sr=RATE, roll_percent=0.95),
        "spectral_flatness": feature.spectral_flatness(S=spectrum),
        "rms": feature.rms(y=y, **framing),
        "zero_crossing_rate": RATE * feature.zero_crossing_rate(y, **framing),
    }
    for name, values in expected.items():
        assert np.median(np.abs(ours[name] / values[0] - 1)) < (0.02 if "flat" in name else 0.002), name

    mels = librosa.filters.mel(sr=RATE, n_fft=2048, n_mels=40, fmin=20, fmax=10_000, htk=True, norm=1)
    mfccs = feature.mfcc(S=librosa.power_to_db(mels @ (spectrum / 512) ** 2, amin=1e-20, top_db=None), n_mfcc=13)
    for prefix in ("", "delta_", "delta_delta_"):
        found = np.array([ours[f"{prefix}mfcc_{number}"] for number in range(13)])
        assert np.abs(found - mfccs).mean() < 0.02 * mfccs.std(axis=1).mean(), prefix
        mfccs = feature.delta(mfccs, mode="nearest")


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(3, 200))
def test_statistics_equal_scipys(seed, count):
    values = np.random.default_rng(seed).gamma(2, size=count).astype(np.float32)
    gappy = np.insert(values, [0, 2], np.nan)
    x = values.astype(float)
    expected = [
        x.mean(),
        x.std(),
        x.var(),
        np.median(x),
        stats.iqr(x),
        x.min(),
        x.max(),
        stats.skew(x),
        stats.kurtosis(x),
    ]
    found = statistics.full(np.stack([gappy, gappy * np.nan]), np.zeros(2))
    assert found[0] == approx(expected, rel=1e-5, abs=1e-6)
    assert np.isnan(found[1]).all()


def test_silence_inside_a_sound_does_not_count():
    found = row(np.concatenate([pluck(decay=0), noise(2, 1e-4), pluck(decay=0)]))
    assert found["spectral_centroid_median"] == approx(row(pluck(decay=0))["spectral_centroid_median"], rel=0.001)


def test_an_offset_and_a_gain_change_no_shape():
    plain, changed = row(pluck()), row(0.1 * pluck())
    for name in ("spectral_centroid_mean", "f0_mean", "mfcc_3_mean", "sharpness_mean", "hnr_mean", "log_attack_time"):
        assert changed[name] == approx(plain[name], rel=1e-3), name
    assert plain["loudness_mean"] / changed["loudness_mean"] == approx(100**0.23, rel=1e-3)
    assert row(tone() + 0.2)["spectral_centroid_mean"] == approx(row(tone())["spectral_centroid_mean"], rel=1e-3)


def test_blocks_leave_no_seams(monkeypatch):
    sound = violin_duet(0.5, seed=1).resampled(RATE).samples[:, 0]
    whole = TIMBRE.frames(sound)
    monkeypatch.setattr(timbre, "FRAMES_AT_ONCE", 32)
    difference = np.abs(TIMBRE.frames(sound) - whole) / (np.nanstd(whole, axis=0) + 1e-12)
    np.testing.assert_array_equal(np.isnan(difference), np.isnan(whole))
    assert np.nanmax(difference) < 0.01


@pytest.mark.parametrize(
    ("rate", "container", "subtype", "layout"),
    [
        (44_100, "FLAC", "PCM_16", [1, 1]),
        (44_100, "AIFF", "PCM_24", [0, 1]),
        (22_050, "WAV", "PCM_16", [1]),
        (48_000, "CAF", "PCM_24", [0, 0, 1, 0, 0, 0]),
        (96_000, "WAV", "FLOAT", [1]),
    ],
)
def test_how_a_sound_was_saved_does_not_matter(rate, container, subtype, layout):
    duets = [violin_duet(blend, seed=2).resampled(16_000).resampled(RATE) for blend in (0, 1)]
    others = [summarise(Sound(pluck(f0), RATE), TIMBRE) for f0 in (110, 880)]
    plain = [summarise(duet, TIMBRE) for duet in duets]
    file = io.BytesIO()
    soundfile.write(file, duets[0].resampled(rate).samples * layout, rate, subtype, format=container)
    moved = np.abs(summarise(read_mono(file), TIMBRE) - plain[0]) / (np.std([*plain, *others], axis=0) + 1e-12)
    assert np.quantile(moved, 0.99) < 0.05
    assert moved[[name.endswith("_mean") for name in TIMBRE.columns]].max() < 0.1


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(1, 6000), st.sampled_from(["tone", "noise", "offset", "clicks"]), st.sampled_from([0.01, 1, 2**31]))
def test_odd_sounds_give_numbers_or_gaps_but_never_infinity(length, kind, gain):
    sounds = {
        "tone": tone(duration=0.2)[7:],
        "noise": noise(0.2),
        "offset": np.ones(6000),
        "clicks": np.arange(6000) % 2500 == 0,
    }
    found = row(sounds[kind][:length] * float(gain))
    assert not np.isinf(list(found.values())).any()
    assert 0 < found["duration"] <= length / RATE


@needs_data
@pytest.mark.parametrize(("folder", "least"), [("instruments", 0.98), ("pianos", 0.9)])
def test_pitch_of_labelled_notes(folder, least):
    with (DATA / "audio" / folder / "clips.csv").open() as file:
        notes = list(csv.DictReader(file))
    column = TIMBRE.columns.index("f0_median")
    f0 = np.array([summarise(read_mono(DATA / "audio" / folder / note["clip"]), TIMBRE)[column] for note in notes])
    assert np.mean(np.abs(69 + 12 * np.log2(f0 / 440) - [int(note["midi"]) for note in notes]) <= 1) >= least

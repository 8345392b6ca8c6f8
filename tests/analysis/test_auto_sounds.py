"""The default method on sound: what must change nothing, awkward clips, and real recordings."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import soundfile
from threadpoolctl import threadpool_limits

from earmark_analysis.audio.decode import read_mono
from earmark_analysis.audio.limits import TooLittleSoundError
from earmark_analysis.audio.mono import Mono
from earmark_analysis.learning.auto.inputs import COPIES, TONE
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import HELD_OUT, evaluate, predictions
from earmark_analysis.learning.methods.auto import Auto
from earmark_analysis.learning.splits import stratified_folds
from earmark_analysis.learning.storage import pack_weights
from tests.analysis.signals import RATE, laid_out, noise, partials, pluck, seconds
from tests.shared_data import DATA, needs_data

AUTO = Auto()
EVERY_INPUT = AUTO.inputs + AUTO.training_inputs


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


def mono(samples, rate=RATE):
    return Mono(samples.astype(np.float32), rate)


def described(sounds, inputs=AUTO.inputs):
    return Clips({each: [each.read(sound) for sound in sounds] for each in inputs})


def fitted(sounds, labels, classes=()):
    data = Dataset(described(sounds, EVERY_INPUT), labels, classes, np.arange(len(labels)))
    return AUTO.fit(data.without(), seed=0)


@pytest.fixture(scope="module")
def decay_model():
    random, decays = np.random.default_rng(0), np.linspace(2, 10, 20)
    return fitted(
        [mono(random.uniform(0.3, 1) * pluck(random.uniform(200, 400), 0.4, decay=d)) for d in decays], decays
    )


@pytest.mark.parametrize(
    ("rate", "channels", "padding", "gain", "name"),
    [
        (22_050, 1, 0, 1, "a.wav"),
        (96_000, 1, 0, 1, "a.wav"),
        (RATE, 2, 0, 1, "a.flac"),
        (RATE, 1, 54_321, 1, "a.aiff"),
        (RATE, 1, 0, 0.05, "a.wav"),
    ],
)
def test_rate_channels_padding_gain_and_container_leave_a_prediction(
    decay_model, tmp_path, rate, channels, padding, gain, name
):
    samples = gain * np.pad(pluck(300, 0.4, rate, decay=5), padding)
    soundfile.write(tmp_path / name, np.tile(samples[:, None], channels), rate, "PCM_24")
    plain, saved = AUTO.output(decay_model, described([mono(pluck(300, 0.4, decay=5)), read_mono(tmp_path / name)]))
    assert plain == pytest.approx(5, abs=0.6)
    assert saved == pytest.approx(plain, abs=0.08)  # a hundredth of the range


def test_level_is_used_where_it_is_the_target():
    random, levels = np.random.default_rng(0), np.linspace(-30, 0, 16)
    weights = fitted([mono(10 ** (db / 20) * pluck(random.uniform(200, 400), 0.2)) for db in levels], levels)
    found = AUTO.output(weights, described([mono(10 ** (db / 20) * pluck(300, 0.2)) for db in (-22, -8)]))
    assert found[:, 0] == pytest.approx([-22, -8], abs=2)


def test_odd_partials_are_recognised_through_another_microphone():
    random, labels = np.random.default_rng(0), np.arange(24) % 2
    numbers = np.arange(1, 13)

    def note(hollow, slope, sd):
        amplitudes = 0.2 * numbers**-slope * np.where(numbers % 2, 1, 0.1**hollow)
        return mono(partials(random.uniform(200, 400) * seconds(0.3), amplitudes) + noise(0.3, sd))

    weights = fitted([note(label, 1.0, 1e-4) for label in labels[:12]], labels[:12], ("full", "hollow"))
    other = [note(label, random.uniform(0.5, 1.8), 0.003) for label in labels]
    assert predictions(AUTO.output(weights, described(other))).tolist() == labels.tolist()


def test_copies_depend_on_the_sound_alone_and_differ_from_one_another():
    samples = pluck(duration=0.3)
    copies = COPIES.read(mono(samples))
    np.testing.assert_allclose(COPIES.read(mono(np.pad(samples / 4, 999))), copies, atol=1e-3)
    assert len(np.unique(copies, axis=0)) == COPIES.count


@pytest.mark.parametrize(
    "samples",
    [pluck(duration=0.1), noise(0.1), noise(3), np.eye(1, 4410, 2000)[0], np.full(4410, 0.5), pluck(30), pluck(6000)],
    ids=["short", "short noise", "long noise", "click", "constant", "low", "high"],
)
def test_awkward_sounds_lack_only_what_needs_a_pitch_or_several_partials(samples):
    optional = TONE.families["pitch"] + TONE.families["slope and jaggedness of the partials"]
    for each in EVERY_INPUT:
        found = each.read(mono(samples))
        assert found.shape[-1] == sum(map(len, each.families.values()))
        assert np.isfinite(np.delete(found, optional if each in (TONE, COPIES) else [], axis=-1)).all()


def test_silence_is_refused():
    with pytest.raises(TooLittleSoundError):
        TONE.read(mono(np.zeros(RATE)))


def test_a_minute_of_notes_is_described_much_as_one_of_them(decay_model):
    note = pluck(300, 0.4, decay=7)
    phrase = mono(laid_out([note] * 60, np.arange(60), 60))
    alone, together = AUTO.output(decay_model, described([mono(note), phrase]))
    assert together == pytest.approx(alone, abs=1)
    assert 2 ** TONE.read(phrase)[TONE.families["pitch"]] == pytest.approx(300, rel=0.01)


def test_prediction_imports_no_library_for_learning(decay_model, tmp_path):
    (tmp_path / "weights").write_bytes(pack_weights(decay_model))
    script = """
import sys, numpy, safetensors.numpy
from earmark_analysis.audio.mono import Mono
from earmark_analysis.learning.dataset import Clips
from earmark_analysis.learning.methods.auto import Auto
phrase = Mono(numpy.sin(numpy.arange(200_000, dtype="f") / 10), 44_100)
Auto().output(safetensors.numpy.load_file("weights"), Clips({each: [each.read(phrase)] for each in Auto().inputs}))
assert not {"scipy", "sklearn", "pandas", "torch", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@needs_data
def test_six_real_pianos_are_told_apart_on_notes_that_were_not_heard():
    table = pd.read_csv(DATA / "audio/pianos/clips.csv")
    classes, labels = np.unique(table["piano"], return_inverse=True)
    clips = described([read_mono(DATA / "audio/pianos" / clip) for clip in table["clip"]], EVERY_INPUT)
    data = Dataset(clips, labels, tuple(classes), table["midi"].to_numpy())
    result = evaluate(AUTO, data, stratified_folds(labels, data.groups, 0), HELD_OUT, 0)
    assert np.mean(result.predicted == labels) > 0.9

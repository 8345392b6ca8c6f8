"""Using stored models: values, phrases, foreign sounds, expected quality, and comparing."""

import base64
import io
import re
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
import soundfile
from click.testing import CliRunner
from scipy import signal

from earmark.commands import predict
from earmark_analysis.audio.decode import read_mono
from earmark_analysis.audio.sound import Sound
from earmark_analysis.descriptors.extract import sounding_part
from earmark_analysis.errors import InputError
from earmark_analysis.learning import familiarity
from earmark_analysis.learning.class_table import read_worth
from earmark_analysis.learning.compare import compare_models
from earmark_analysis.learning.examples import Example, Judgements, Target
from earmark_analysis.learning.model import load_model
from earmark_analysis.learning.train import train
from earmark_analysis.learning.worth import accuracy_in_words
from tests.shared_data import DATA, needs_data

RATE = 32_000
SLOPES = {"bright": 0.6, "middle": 1.6, "dull": 2.6}
QUALITY = {"bright": 5.0, "middle": 3.0, "dull": 2.0}


def note(slope, seed, seconds=0.5):
    """A plucked note whose partials fall by `slope`."""
    random, time = np.random.default_rng(seed), np.arange(round(seconds * RATE)) / RATE
    numbers = np.arange(1, 21)[:, None]
    partials = np.sin(2 * np.pi * random.uniform(220, 330) * numbers * time) / numbers**slope
    fades = np.minimum(1, np.minimum(time, time[::-1]) / 0.01)
    return Sound(0.15 * partials.sum(axis=0) * np.exp(-5 * time) * fades, RATE)


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    labels = list(SLOPES) * 10
    examples = [Example(f"{n}.wav", partial(note, SLOPES[label], n), label) for n, label in enumerate(labels)]
    examples[4] = replace(examples[4], label="dull")  # a labeller's mistake
    heard = [(listener, f"{n}.wav", (n + listener) % 4 > 0) for listener in range(4) for n in (*range(12), 99)]
    target = Target("tone", judgements=Judgements(*map(np.array, zip(*heard, strict=True))), worth={"quality": QUALITY})
    train(examples, out := tmp_path_factory.mktemp("classes"), target=target)
    return out


@pytest.fixture(scope="module")
def regressor(tmp_path_factory):
    slopes = np.linspace(0.5, 2.5, 30)
    examples = [Example(f"{n}.wav", partial(note, slope, n), float(slope)) for n, slope in enumerate(slopes)]
    train(examples, out := tmp_path_factory.mktemp("values"), target=Target("slope", one_listener=0.5, ceiling=0.9))
    return out


def run_predict(*arguments):
    done = CliRunner().invoke(predict.command, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return pd.read_csv(io.StringIO(done.stdout)), done.stderr


def test_a_planted_value_is_recovered_with_an_interval(regressor, tmp_path):
    scores = pd.read_csv(regressor / "tables/scores.csv", index_col="metric")
    held_out = pd.read_csv(regressor / "tables/predictions.csv")
    assert scores.at["pearson_r", "value"] == pytest.approx(held_out["truth"].corr(held_out["predicted"]))
    assert scores.at["pearson_r", "value"] > 0.95 and np.isnan(scores.at["pearson_r", "chance"])
    assert "Ceiling (√alpha)" in (regressor / "report.html").read_text(encoding="utf-8")

    soundfile.write(tmp_path / "new.wav", note(1.23, 99).samples, RATE)
    soundfile.write(tmp_path / "silent.wav", np.zeros(RATE), RATE)
    found, warnings = run_predict(regressor, tmp_path)
    assert found.columns.tolist() == ["clip", "predicted", "low", "high"]
    assert found["low"][0] < 1.23 < found["high"][0] < found["low"][0] + 1
    assert found["predicted"][1] == "can't tell" and "silent.wav: it is silent" in warnings


def test_the_mislabelled_clip_is_the_worst_and_can_be_heard(classifier):
    worst = (classifier / "report.html").read_text(encoding="utf-8").split("<h2>Worst-predicted clips")[1]
    name, sound = re.search(r'<audio[^>]*aria-label="([^"]*)" src="data:audio/mpeg;base64,([^"]*)"', worst).groups()
    assert name == "4.wav"
    assert soundfile.info(io.BytesIO(base64.b64decode(sound))).duration == pytest.approx(0.5, abs=0.1)


def test_the_model_stands_beside_the_listeners_on_the_clips_that_both_heard(classifier):
    both = pd.read_csv(classifier / "tables/beside_listeners.csv", index_col="who")
    held_out = pd.read_csv(classifier / "tables/predictions.csv").head(12)
    assert both["n"].tolist() == [12, 48] and both.at["listeners", "value"] == 0.75
    assert both.at["model", "value"] == pytest.approx((held_out["truth"] == held_out["predicted"]).mean())


def test_a_phrase_is_recognised_note_by_note(classifier, tmp_path):
    played = ["bright", "dull", "dull", "bright", "middle"]
    notes = [np.pad(note(SLOPES[label], 50 + n).samples[:, 0], (RATE // 4, 0)) for n, label in enumerate(played)]
    soundfile.write(tmp_path / "phrase.wav", np.concatenate(notes), RATE)
    timeline, _ = run_predict(classifier, tmp_path / "phrase.wav", "--notes")
    assert timeline["predicted"].tolist() == played
    np.testing.assert_allclose(timeline["start"], 0.25 + 0.75 * np.arange(5), atol=0.03)
    whole, _ = run_predict(classifier, tmp_path / "phrase.wav")
    assert timeline["p_dull"].min() < whole["p_dull"][0] < timeline["p_dull"].max()
    model, phrase = load_model(classifier), read_mono(tmp_path / "phrase.wav")
    assert model.predict(phrase, model.timeline(phrase)) == model.predict(phrase)


def test_a_long_note_amid_the_rooms_noise_is_still_recognised(classifier):
    long = np.pad(note(SLOPES["bright"], 77, seconds=2).samples[:, 0], 2 * RATE)
    noisy = Sound(long + np.random.default_rng(0).normal(scale=3e-4, size=len(long)), RATE)
    assert load_model(classifier).predict(noisy).label == "bright"


@pytest.mark.parametrize("seconds", [0.5, 5])
@pytest.mark.parametrize(("colour", "decay"), [(0, 0), (0.9, 0), (0.999, 0), (0.9, 6)])
def test_noise_gets_cant_tell(classifier, colour, decay, seconds):
    noise = signal.lfilter([1], [1, -colour], np.random.default_rng(0).normal(size=round(seconds * RATE)))
    found = load_model(classifier).predict(
        Sound(0.1 * noise / noise.std() * np.exp(-decay * np.arange(len(noise)) / RATE), RATE)
    )
    assert (found.predicted, found.probabilities, found.expected) == ("can't tell", {}, {})
    assert "noise" in found.refusal


@pytest.mark.parametrize(
    "samples", [np.zeros(RATE), np.ones(3), np.eye(1, RATE, 99)[0], 0.3 * np.sin(np.arange(3 * RATE) / 20)]
)
def test_silence_a_click_and_a_hum_get_cant_tell(classifier, samples):
    model = load_model(classifier)
    assert model.predict(Sound(samples, RATE)).predicted == "can't tell"
    assert {each.predicted for each in model.timeline(Sound(samples, RATE))} == {"can't tell"}


def test_a_low_thud_gets_cant_tell(classifier):
    noise = signal.sosfilt(
        signal.butter(4, 100, fs=RATE, output="sos"), np.random.default_rng(0).normal(size=RATE // 2)
    )
    assert (
        "noise" in load_model(classifier).predict(Sound(noise * np.exp(-8 * np.arange(RATE // 2) / RATE), RATE)).refusal
    )


def test_sound_above_what_the_training_clips_held_changes_nothing(classifier):
    model, sound = load_model(classifier), note(1.1, 5)
    wide = sound.resampled(96_000).samples[:, 0]
    whistle = 0.02 * np.sin(2 * np.pi * 19_000 * np.arange(len(wide)) / 96_000) * np.hanning(len(wide))
    found = model.predict(Sound(wide + whistle, 96_000))
    assert found.probabilities == pytest.approx(model.predict(sound).probabilities, abs=0.03)


def test_expected_quality_follows_scores_that_are_replaced_without_training(classifier, tmp_path):
    soundfile.write(tmp_path / "a.wav", note(1.1, 5).samples, RATE)
    (tmp_path / "classes.csv").write_text("Class;Price\nDULL;100\nmiddle;250,5\nbright;900\nother;1\n")
    found = run_predict(classifier, tmp_path / "a.wav", "--classes", tmp_path / "classes.csv")[0].iloc[0]
    shares = found[[f"p_{label}" for label in SLOPES]].to_numpy(float)
    assert found["expected_quality"] == pytest.approx(shares @ [5, 3, 2])
    assert found["expected_price"] == pytest.approx(shares @ [900, 250.5, 100])
    unseen = pd.read_csv(classifier / "tables/expected_quality.csv", index_col="class")
    assert unseen["guess"].to_dict() == {"bright": 2.5, "dull": 4.0, "middle": 3.5}
    assert 2 <= unseen.at["bright", "expected_when_unseen"] <= 3
    assert "the others’ mean was off by 1.87" in accuracy_in_words(load_model(classifier).card, "quality")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("class,quality\nbright,1\ndull,2", "no quality for 'middle'"),
        ("class,price\nbright,$5\ndull,2\nmiddle,3", "line 2: the price “\\$5”"),
        ("class,price\ndull,2\nDull,3", "line 3: “dull” is listed twice"),
        ("class;price\nbright;4.000\ndull;200\nmiddle;300", "line 2: the price “4.000”"),
        ("class,score\ndull,2", "needs a column"),
    ],
)
def test_a_table_of_classes_that_cannot_be_used_says_why(classifier, tmp_path, table, message):
    (tmp_path / "classes.csv").write_text(table)
    model = load_model(classifier)
    with pytest.raises(InputError, match=message):
        model.with_worth(read_worth(tmp_path / "classes.csv", model.card))


def test_models_are_compared_clip_by_clip_only_where_they_learnt_the_same(classifier, regressor, tmp_path):
    worse = shutil.copytree(classifier, tmp_path / "worse")
    held_out = pd.read_csv(worse / "tables/predictions.csv")
    right = (held_out["truth"] == held_out["predicted"]).mean()
    held_out.assign(predicted="bright")[::-1].to_csv(worse / "tables/predictions.csv", index=False)
    assert compare_models([classifier, regressor, worse], tmp_path / "out") == "3 models of 2 targets compared."
    (difference,) = pd.read_csv(tmp_path / "out/tables/differences.csv").itertuples()
    assert (difference.model, difference.other) == (1, 3) and difference.p_holm < 0.01
    assert difference.low < difference.difference == pytest.approx(right - 1 / 3)
    assert set(pd.read_csv(tmp_path / "out/tables/scores.csv")["target"]) == {"tone", "slope"}
    html = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "Guessing" in html and "Ceiling (√alpha)" in html
    with pytest.raises(InputError, match="whose report would be replaced"):
        compare_models([classifier, regressor], worse)


@needs_data
def test_a_real_piano_that_was_never_heard_is_familiar_and_most_bowed_notes_are_not():
    def traits(folder):
        table = pd.read_csv(DATA / "audio" / folder / "clips.csv")
        sounds = (sounding_part(read_mono(DATA / "audio" / folder / clip)) for clip in table["clip"])
        return table, np.array([familiarity.traits(sound) for sound in sounds])

    (pianos, found), (_, violins) = traits("pianos"), traits("violins")
    for piano in set(pianos["piano"]):
        familiar = familiarity.ranges(found[pianos["piano"] != piano])
        assert not any(familiarity.why_foreign(each, familiar) for each in found[pianos["piano"] == piano])
    assert np.mean([bool(familiarity.why_foreign(each, familiarity.ranges(found))) for each in violins]) > 0.5

"""Training from sounds to a stored model, and using it."""

import json
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pingouin
import pytest

from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.examples import Example, Target
from earmark_analysis.learning.loading import load_examples
from earmark_analysis.learning.model import load_model
from earmark_analysis.learning.projections.moments import MFCC
from earmark_analysis.learning.splits import stratified_folds
from earmark_analysis.learning.train import train
from earmark_analysis.learning.traits import bandwidth_warnings, trait_warnings
from earmark_analysis.progress import silent

ROLL_OFF = {"bright": 0.5, "dull": 2.5}
TONE = Target("tone")


def tone(label, seed):
    random = np.random.default_rng(seed)
    time = np.arange(17_640) / 44_100
    harmonics = np.arange(1, 21)[:, None]
    partials = np.sin(2 * np.pi * (200 + 37 * seed % 101) * harmonics * time) / harmonics ** ROLL_OFF[label]
    return Sound(0.1 * partials.sum(axis=0) + random.normal(scale=0.002, size=len(time)), 44_100)


def tones(count=24):
    labels = [list(ROLL_OFF)[index % 2] for index in range(count)]
    return [Example(f"{index}.wav", partial(tone, label, index), label) for index, label in enumerate(labels)]


def broken():
    raise InputError("broken.wav: it is not audio.")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    out, steps = tmp_path_factory.mktemp("model"), []
    bad = [Example("broken.wav", broken, "dull"), Example("click.wav", lambda: Sound(np.ones(441), 44_100), "dull")]
    target = Target("tone", ("Labels were planted.",), "Simulated listeners.", one_listener=0.8, ceiling=float("nan"))
    card = train(bad + tones(), out, target=target, method="lda", progress=lambda done, step: steps.append(done))
    return out, card, steps


def test_the_tables_hold_each_protocol_and_agree_with_the_card(trained):
    out, card, _ = trained
    scores, predictions = (pd.read_csv(out / f"tables/{name}.csv") for name in ("scores", "predictions"))
    linear = {"lda", "lda_z", "pca", "pca_z"}
    assert scores.groupby("protocol")["method"].agg(set).to_dict() == {
        "held_out": linear,
        "leave_one_out": linear,
        "paper_split": linear | {"tsne", "tsne_z"},
    }
    assert not scores.duplicated(["method", "protocol", "metric"]).any()
    assert ((scores["low"] <= scores["value"]) & (scores["value"] <= scores["high"])).all()
    assert predictions["clip"].tolist() == [example.name for example in tones()]
    assert predictions["truth"].tolist() == predictions["predicted"].tolist() == ["bright", "dull"] * 12
    assert scores.iloc[0].tolist()[:4] == ["lda", "held_out", "accuracy", 1]
    assert f"100.0% (95% interval {scores['low'][0]:.1%} to 100.0%; guessing gives 50.0%)" in card.summary
    assert card.warnings == []


def test_the_report_names_what_was_left_out_and_where_labels_came_from(trained):
    out, card, steps = trained
    html = (out / "report.html").read_text(encoding="utf-8")
    for words in ("broken.wav: it is not audio.", "click.wav: it holds", card.notice, "were planted", "80.0% of"):
        assert words in html
    assert card.evaluation.ceiling is None
    assert np.diff(steps).min() > -1e-9 and steps[0] == 0 and 0.9 < steps[-1] <= 1


@pytest.mark.parametrize("label", ROLL_OFF)
def test_a_new_sound_gets_one_prediction_however_it_is_saved(trained, label):
    model, sound = load_model(trained[0]), tone(label, 99)
    plain = model.predict(sound)
    assert plain.label == label and plain.probabilities[label] > 0.8 and not plain.caution
    assert sum(plain.probabilities.values()) == pytest.approx(1)
    for rate in (16_000, 48_000):
        other = model.predict(Sound(np.tile(np.pad(sound.resampled(rate).samples, ((777, 9000), (0, 0))), 2), rate))
        assert other.probabilities == pytest.approx(plain.probabilities, abs=0.01)
    assert "8000 Hz does not hold" in model.predict(sound.resampled(8000)).caution


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("card.json", None, "is not a model"),
        ("card.json", b'{"format": 1', "not a complete model card"),
        ("card.json", b"[]", "not a complete model card"),
        ("card.json", {"format": 2}, "has format 2.*Upgrade"),
        ("card.json", {"method": "oracle"}, "'oracle'.*Upgrade"),
        ("card.json", {"method": "tsne"}, "does not fit"),
        ("card.json", {"classes": ["a", "b", "c"]}, "does not fit"),
        ("card.json", {"sharpness": -1}, "not a complete model card"),
        ("weights.safetensors", None, "cannot be read"),
        ("weights.safetensors", b"cut short", "is not the file"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(trained, tmp_path, file, change, message):
    for name in ("card.json", "weights.safetensors"):
        shutil.copy(trained[0] / name, tmp_path)
    path = tmp_path / file
    if change is None:
        path.unlink()
    else:
        path.write_bytes(
            json.dumps(json.loads(path.read_bytes()) | change).encode() if type(change) is dict else change
        )
    with pytest.raises(InputError, match=message):
        load_model(tmp_path)


def test_shuffled_labels_score_at_chance_with_every_file_twice(tmp_path):
    labels = np.random.default_rng(0).permutation(["x", "y"] * 20).tolist()
    once = [replace(example, label=label) for example, label in zip(tones(40), labels, strict=True)]
    changes = [lambda sound: Sound(np.tile(sound.samples, 2), 44_100), lambda sound: Sound(sound.samples / 3, 44_100)]
    again = [replace(e, name=f"copy {n}", load=lambda e=e, n=n: changes[n % 2](e.load())) for n, e in enumerate(once)]
    card = train(once + again, tmp_path, target=Target("noise"), method="lda")
    folds = pd.read_csv(tmp_path / "tables/predictions.csv")["fold"].tolist()
    scores = pd.read_csv(tmp_path / "tables/scores.csv")
    tests = pd.read_csv(tmp_path / "tables/component_tests.csv")
    assert card.evaluation.groups == 40 and folds[:40] == folds[40:]
    assert (scores["low"] < scores["chance"]).all() and "leave_one_group_out" in set(scores["protocol"])
    assert set(tests["n"]) == {40}
    np.testing.assert_allclose(tests["p_holm"], pingouin.multicomp(tests["p"].to_numpy(), method="holm")[1])
    assert "do not show that it is better than guessing" in card.summary


def test_the_fewest_clips_make_a_tsne_model_that_predicts(tmp_path):
    train(tones(6), tmp_path, target=TONE, method="tsne_z")
    model = load_model(tmp_path)
    assert [model.predict(tone(label, 99)).label for label in ROLL_OFF] == list(ROLL_OFF)


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        ([], {}, "no labelled clips"),
        (tones()[::2], {}, "only one class"),
        (tones(5), {}, "too few clips: 'dull' has 2"),
        ([replace(e, groups=(str(i), str(i + 1))) for i, e in enumerate(tones())], {}, "linked into one group"),
        (tones(), {"method": "svm"}, "no method 'svm'. Choose one of auto"),
        ([replace(e, label=0.5 * i) for i, e in enumerate(tones(9))], {}, "too few clips: 9"),
        ([replace(e, label=2.0) for e in tones()], {}, "Every clip has the value 2"),
        ([replace(e, label=0.5 * i) for i, e in enumerate(tones())], {"method": "lda"}, "predicts classes.*auto"),
        ([replace(e, label=0.5 * i, groups=(str(i % 2),)) for i, e in enumerate(tones())], {}, "form 2, and 3"),
    ],
)
def test_hopeless_input_is_refused_before_any_work(tmp_path, examples, options, message):
    with pytest.raises(InputError, match=message):
        train(examples, tmp_path / "model", target=TONE, progress=lambda *_: pytest.fail("it began"), **options)


def test_no_readable_clip_is_said_plainly(tmp_path):
    with pytest.raises(InputError, match="None of the clips’ audio could be used"):
        train([replace(each, load=broken) for each in tones(6)], tmp_path, target=TONE)


def test_too_few_readable_clips_are_named(tmp_path):
    with pytest.raises(InputError, match=r"'dull' has 2.*could not be used: broken\.wav"):
        train([*tones(5), Example("broken.wav", broken, "dull")], tmp_path, target=TONE)


@pytest.mark.parametrize("step", ["Reading", "Permuting", "Mapping", "Drawing"])
def test_cancelling_leaves_nothing(tmp_path, step):
    def cancel(done, now):
        if now.startswith(step):
            raise TimeoutError

    with pytest.raises(TimeoutError):
        train(tones(6), tmp_path / "model", target=TONE, method="lda", progress=cancel)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("trait", "suffix", "change"),
    [
        ("sample rate", ".wav", lambda sound: sound.resampled(8000)),
        ("number of channels", ".wav", lambda sound: Sound(np.tile(sound.samples, 2), sound.rate)),
        ("silence", ".wav", lambda sound: Sound(np.pad(sound.samples[:, 0], 9000), sound.rate)),
        ("file type", ".mp3", lambda sound: sound),
    ],
)
def test_a_trait_that_gives_the_label_away_is_named(trait, suffix, change):
    examples = tones(12)
    examples[::2] = [replace(e, container=suffix, load=lambda e=e: change(e.load())) for e in examples[::2]]
    loaded = load_examples(examples, [MFCC], silent)
    data = Dataset(Clips({}), np.arange(12) % 2, ("a", "b"), np.arange(12))
    (warning,) = trait_warnings(loaded, data, stratified_folds(data.labels, data.groups, 0))
    assert trait in warning and "100.0%" in warning
    assert len(bandwidth_warnings(loaded, [MFCC])) == (trait == "sample rate")

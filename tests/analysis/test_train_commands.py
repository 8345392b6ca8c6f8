"""`earmark train` and `earmark predict`, and the clips table that training reads."""

import io
import os
import subprocess
import sys

import pandas as pd
import pytest
import soundfile
from click.testing import CliRunner

from earmark.cli import main
from earmark_analysis.errors import InputError
from earmark_analysis.learning.clip_table import read_material
from earmark_analysis.learning.methods.registry import METHODS
from tests.analysis.test_train import tone, tones
from tests.shared_data import DATA, needs_data


def earmark(*arguments, before="pass"):
    command = [sys.executable, "-c", f"{before}; from earmark.cli import main; main()", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | {"LC_ALL": "C"}, check=False)


def here(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def save(path, sound):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, sound.samples, sound.rate)


def table(folder, *lines):
    (folder / "clips.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder / "clips.csv"


def test_train_then_predict(tmp_path):
    for example in tones(12):
        save(tmp_path / "audio" / example.name, example.load())
    rows = [f"{example.name},{'明亮' if example.label == 'bright' else 'dull'}" for example in tones(12)]
    clips = table(tmp_path, "clip,tone", *rows, "gone.wav,dull", "unrated.wav,")
    trained = earmark("train", clips, "--target", "tone", "--out", tmp_path / "model")
    assert trained.returncode == 0, trained.stderr
    assert "On 12 held-out clips" in trained.stdout
    assert "gone.wav: no file" in trained.stderr and "unrated.wav" in trained.stderr

    save(tmp_path / "new/a.flac", tone("bright", 50))
    (tmp_path / "new/b.wav").write_text("not audio")
    save(tmp_path / "c.wav", tone("dull", 51))
    light = "import sys; sys.modules.update(dict.fromkeys(['scipy', 'pandas', 'sklearn', 'matplotlib', 'django']))"
    predicted = earmark("predict", tmp_path / "model", tmp_path / "new", tmp_path / "c.wav", before=light)
    assert predicted.returncode == 1
    assert "b.wav" in predicted.stderr and "Traceback" not in predicted.stderr
    output = pd.read_csv(io.StringIO(predicted.stdout))
    assert output.columns.tolist() == ["clip", "predicted", "p_dull", "p_明亮"]
    assert output["predicted"].tolist() == ["明亮", "dull"]
    assert (output["p_dull"] > 0.5).tolist() == [False, True]


def test_several_targets_from_answers_get_a_model_each_and_a_comparison(tmp_path):
    for example in tones(12):
        save(tmp_path / example.name, example.load())
    clips = table(tmp_path, "clip", *(example.name for example in tones(12)))
    rows = [
        f"L{listener},{index},{question},{5 + sign * (3 - 6 * (index % 2)) + (index * listener) % 3}"
        for question, sign in (("bright", 1), ("dark/dull", -1))
        for listener in range(4)
        for index in range(12)
    ]
    (tmp_path / "answers.csv").write_text("\n".join(["listener,clip,question,value", *rows]))
    options = ["--answers", tmp_path / "answers.csv", "--target", "*"]
    done = here("train", clips, *options, "--exclude", "L3=asleep", "--out", tmp_path / "models")
    assert done.exit_code == 0, done.output
    assert "mean ratings of 3 listeners. Excluded: “L3” (asleep)" in done.output
    labels = pd.read_csv(tmp_path / "models/bright/input/labels.csv").set_index("clip")["label"]
    assert (labels["0.wav"], labels["1.wav"]) == (8, 3)
    scores = pd.read_csv(tmp_path / "models/tables/scores.csv").query("metric == 'pearson_r'")
    assert set(scores["target"]) == {"bright", "dark/dull"} and scores["value"].min() > 0.8
    assert (tmp_path / "models/dark-dull/card.json").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "one"], "There is only one class"),
        (["--target", "tone", "--target", "one"], "There is only one class"),
        (["--target", "mean", "--method", "lda"], "predicts classes, and “mean” holds values"),
        (["--target", "tone", "--set", "depth=3"], "has no setting 'depth'"),
        (["--target", "tone", "--set", "depth"], "Write KEY=VALUE"),
        (["--target", "tone", "--labels", "scale"], "Give --answers too"),
        (["--target", "*"], "Give --answers with ratings"),
        (["--target", "mean", "--cut", "nan"], "'nan' is not a number"),
        (["--target", "mean", "--price", "mean"], "needs a model of classes"),
        (["--target", "tone", "--group", "player"], "no column “player”. Its columns are clip, tone, one, mean"),
    ],
)
def test_what_cannot_be_trained_is_refused_before_any_work(tmp_path, options, message):
    clips = table(tmp_path, "clip,tone,one,mean", *(f"{n},{'ab'[n % 2]},x,{n / 8}" for n in range(12)))
    done = here("train", clips, *options, "--out", tmp_path / "model")
    assert done.exit_code and message in done.output
    assert not (tmp_path / "model").exists()


def test_every_method_and_setting_is_listed():
    listed = here("train", "--list-methods").output
    for name, method in METHODS.items():
        assert f"  {name}: " in listed
        assert all(f" {setting}=" in listed for setting in type(method).model_fields)


def test_a_missing_file_is_not_replaced_by_its_namesake_in_another_class(tmp_path):
    save(tmp_path / "synthetic/a.wav", tone("dull", 0))
    save(tmp_path / "real/b.wav", tone("dull", 1))
    names = ["real/a.wav", "Real\\B.wav"]
    missing, found = read_material(table(tmp_path, "clip", *names)).examples(names)
    assert found.load().frames == tone("dull", 1).frames
    with pytest.raises(InputError, match=r"real/a\.wav: no file"):
        missing.load()


@needs_data
def test_six_real_pianos_grouped_by_note(tmp_path):
    notes, clips = pd.read_csv(DATA / "audio/pianos/clips.csv").query("45 <= slot_midi <= 72"), tmp_path / "clips.csv"
    notes.assign(clip=f"{DATA}/audio/pianos/" + notes["clip"]).to_csv(clips, index=False)
    done = here("train", clips, "--target", "piano", "--group", "midi", "--out", tmp_path / "model")
    assert done.exit_code == 0, done.output
    assert "same recording" in done.stdout and "That is better than guessing" in done.stdout
    predictions = pd.read_csv(tmp_path / "model/tables/predictions.csv").merge(pd.read_csv(clips), on="clip")
    assert set(predictions.groupby("midi")["fold"].nunique()) == {1}
    accuracy = pd.read_csv(tmp_path / "model/tables/scores.csv")["value"][0]
    assert accuracy == pytest.approx((predictions["piano"] == predictions["predicted"]).mean())

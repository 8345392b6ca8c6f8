"""`earmark train` and `earmark predict`, and the clips table that training reads."""

import io
import os
import subprocess
import sys

import pandas as pd
import pytest
import soundfile

from earmark_analysis.errors import InputError
from earmark_analysis.learning.clip_table import read_examples
from tests.analysis.test_train import tone, tones
from tests.shared_data import DATA, needs_data


def earmark(*arguments, before="pass"):
    command = [sys.executable, "-c", f"{before}; from earmark.cli import main; main()", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | {"LC_ALL": "C"}, check=False)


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


def test_a_cut_makes_two_classes_and_leaves_out_the_unrated(tmp_path):
    clips = table(tmp_path, "clip;Mean;take", "a;6,5;1", "b;6,6;1,0", "c;NA;", "d;-1;2")
    read = read_examples(clips, "mean", ["Take"], cut=6.5)
    assert [(each.name, each.label) for each in read.examples] == [("a", "low"), ("b", "high"), ("d", "low")]
    assert read.examples[0].groups == read.examples[1].groups != read.examples[2].groups
    assert read.unlabelled == ["c"]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([f"{index},{index / 3:.2f},g" for index in range(9)], {}, "9 different numbers, from 0.00 to 2.67.*--cut"),
        (["a,1,g", "b,good,g"], {"cut": 1}, "line 3: “good” in “mean” is not a number"),
        (["a,1,g", "b,2,"], {"groups": ["take"]}, "line 3: “take” is empty"),
        (["a,1,g"], {"groups": ["player"]}, "no column “player”. Its columns are clip, mean, take"),
    ],
)
def test_a_table_that_cannot_label_clips_says_why(tmp_path, rows, options, message):
    with pytest.raises(InputError, match=message):
        read_examples(table(tmp_path, "clip,mean,take", *rows), "mean", **options)


def test_a_missing_file_is_not_replaced_by_its_namesake_in_another_class(tmp_path):
    save(tmp_path / "synthetic/a.wav", tone("dull", 0))
    save(tmp_path / "real/b.wav", tone("dull", 1))
    missing, found = read_examples(table(tmp_path, "clip,truth", "real/a.wav,x", "Real\\B.wav,x"), "truth").examples
    assert found.load().frames == tone("dull", 1).frames
    with pytest.raises(InputError, match=r"real/a\.wav: no file"):
        missing.load()


@needs_data
def test_six_real_pianos_grouped_by_note(tmp_path):
    clips = DATA / "audio/pianos/clips.csv"
    done = earmark("train", clips, "--target", "piano", "--group", "midi", "--same-recording", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    assert "same recording" in done.stdout and "That is better than guessing" in done.stdout
    assert "sample rate alone predicts" in done.stderr
    predictions = pd.read_csv(tmp_path / "tables/predictions.csv").merge(pd.read_csv(clips), on="clip")
    assert set(predictions.groupby("midi")["fold"].nunique()) == {1}
    accuracy = pd.read_csv(tmp_path / "tables/scores.csv")["value"][0]
    assert accuracy == pytest.approx((predictions["piano"] == predictions["predicted"]).mean())

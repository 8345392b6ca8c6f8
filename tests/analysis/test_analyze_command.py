"""`earmark analyze`, as it is typed."""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
import pytest
import soundfile
from click.testing import CliRunner

from earmark.cli import main
from earmark_analysis.analyses import ANALYSES
from earmark_analysis.report.description import Report
from earmark_analysis.stats.screening import Decision
from tests.analysis.choice_data import guzheng

WIDE = "Listener;a;b;c;d\nAnn;1;2,5;4;5\nBo;2;2;1&7;6\nCy;1;3;5;5\n音;6;4;2;1\n"


def analyze(*arguments):
    return CliRunner().invoke(main, ["analyze", "--jobs", "1", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wide.csv").write_text(WIDE, encoding="utf-8")
    (tmp_path / "long.csv").write_text("listener,clip,question,value\nAnn,a,warm,1\nAnn,b,Bright,2\n")
    return tmp_path


@pytest.fixture
def received(monkeypatch):
    """Registers a further analysis, `novel`, of which the command knows nothing. Holds what it was called with."""
    called = {}

    def novel(
        answers,
        *,
        scales: Mapping[str, tuple[float, float]] | None = None,
        cuts: Mapping[str, float] | None = None,
        labels: Mapping[str, str] | None = None,
        terms: Sequence[str] = (),
        dimensions: int = 3,
        audio: Callable | None = None,
        **common,
    ):
        called.update(common, scales=scales, cuts=cuts, labels=labels, terms=terms, dimensions=dimensions, audio=audio)
        return Report(common["title"])

    monkeypatch.setitem(ANALYSES, "novel", novel)
    return called


def test_a_wide_table_with_a_bad_cell_and_an_exclusion_in_an_ascii_locale(folder):
    arguments = ["wide.csv", "--out", "out", "--unreadable-as-missing", "--exclude", "cy=No headphones", "--jobs", "2"]
    locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", "from earmark.cli import main; main()", "analyze", *arguments]
    done = subprocess.run(command, env=locale, capture_output=True, encoding="utf-8", check=True)
    assert done.stdout.splitlines()[-1] == "out/report.html"
    means = pd.read_csv("out/tables/clips.csv").set_index("clip")["mean"].to_dict()
    assert means == pytest.approx({"a": 3, "b": 8.5 / 3, "c": 3, "d": 4})
    assert pd.read_csv("out/tables/listeners.csv").query("not kept")["reason"].tolist() == ["No headphones"]
    assert "line 3, column 4 holds “1&amp;7”" in (folder / "out/report.html").read_text(encoding="utf-8")


def test_an_export_gives_a_report_for_each_part_that_has_an_analysis(folder):
    answers, clips = guzheng(listeners=6, clips=12)
    choices = answers.merge(clips[["clip", "truth"]]).assign(part=2, kind="choice", role="test")
    rated = choices.head(24).assign(part=3, kind="rating", question="liking", value=np.arange(24) % 5, truth="")
    asked = choices.head(1).assign(part=1, kind="questionnaire", clip="", question="comment", value="fine")
    pd.concat([asked, choices.head(5).assign(role="practice"), choices, rated]).to_csv("export.csv", index=False)
    result = analyze("export.csv", "--out", "out", "--margin", "0,1", "--cut", "liking=2")
    assert [line for line in result.stdout.splitlines() if line.endswith(".html")] == [
        "out/report.html",
        "out/part-3-rating/report.html",
    ]
    accuracy = pd.read_csv("out/tables/accuracy.csv").set_index("group")["n"].to_dict()
    assert accuracy == {"all": 72, "music": 24, "none": 24, "player": 24}
    assert pd.read_csv("out/part-3-rating/tables/clips.csv")["n"].sum() == 24


def test_a_new_analysis_gets_its_settings_by_its_signature(received):
    settings = (
        "--scale 1,9 --scale bright=-3,3 --label x=a=b --terms p,q --terms r --set dimensions=2 --keep ann=Expert"
    )
    assert analyze("long.csv", "--kind", "novel", "--out", "out", "--seed", 7, *settings.split()).exit_code == 0
    expected = {
        "scales": {"warm": (1, 9), "Bright": (-3, 3)},
        "labels": {"x": "a=b"},
        "terms": ["p", "q", "r"],
        "dimensions": 2,
        "decisions": {"Ann": Decision(True, "Expert")},
        "seed": 7,
        "audio": None,
    }
    assert {name: received[name] for name in expected} == expected


def test_audio_is_found_through_the_clips_table(folder, received):
    (folder / "set/sounds").mkdir(parents=True)
    (folder / "set/clips.csv").write_text("clip\nsounds/a.wav\nb\n")
    for name, frames in (("a.wav", 8000), ("B.flac", 4000)):
        soundfile.write(folder / "set/sounds" / name, np.full(frames, 0.1), 8000)
    assert analyze("long.csv", "--kind", "novel", "--clips", "set/clips.csv", "--out", "out").exit_code == 0
    assert [received["audio"](name).frames for name in "ab"] == [8000, 4000]


def test_describe_only_says_how_the_file_is_read(folder):
    result = analyze("wide.csv", "--describe", "--unreadable-as-missing")
    assert "Each row is a listener, each column a clip." in result.stdout
    assert not list(folder.rglob("report.*"))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("wide.csv", "wide.csv, line 3, column 4 holds “1&7”"),
        ("long.csv --kind ratings", "no analysis named “ratings”"),
        ("long.csv --margin 0.1", "--margin does not apply to “rating”"),
        ("long.csv --set colour=red", "--set colour does not apply"),
        ("long.csv --cut dull=3", "no question is named “dull”"),
        ("long.csv --cut high", "--cut: 'high' is not a number"),
        ("long.csv --scale 9", "--scale 9: "),
        ("long.csv --exclude Bo=late", "no listener is named “Bo”"),
        ("long.csv --exclude Ann", "'Ann=the reason'"),
        ("long.csv --shape tall", "listeners-in-rows"),
    ],
)
def test_bad_input_ends_with_a_message_and_no_report(folder, arguments, complaint):
    result = analyze(*arguments.split(), "--out", "out")
    assert result.exit_code != 0
    assert complaint in result.stderr
    assert not (folder / "out").exists()

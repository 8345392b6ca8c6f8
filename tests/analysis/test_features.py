"""Descriptor tables: the function that the server calls, its cache, and `earmark features`."""

import csv
import hashlib
import io
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile
from click.testing import CliRunner

from earmark.cli import main
from earmark_analysis.audio import mono
from earmark_analysis.audio.decode import read_mono, read_sound
from earmark_analysis.descriptors.batch import Source, describe_sources
from earmark_analysis.descriptors.cache import FolderCache
from earmark_analysis.descriptors.choices import Choices
from earmark_analysis.descriptors.mfcc import Mfcc
from earmark_analysis.learning.clip_table import read_material
from earmark_analysis.learning.inputs import Frames
from earmark_analysis.learning.loading import load_examples
from earmark_analysis.progress import silent
from tests.analysis.signals import RATE, laid_out, noise, pluck, tone


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def encoded(samples, subtype="FLOAT", container="WAV", rate=RATE):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=container)
    return file.getvalue()


def source(name, samples):
    data = samples if isinstance(samples, bytes) else encoded(samples)
    return Source(name, hashlib.sha256(data).hexdigest(), lambda: io.BytesIO(data))


def unopened():
    raise AssertionError("The cache should have answered")


def features(*arguments):
    return CliRunner().invoke(main, ["features", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "audio/low").mkdir(parents=True)
    for name, f0 in (("low/a.wav", 110), ("b 10.wav", 440), ("b 2.wav", 220)):
        (tmp_path / "audio" / name).write_bytes(encoded(pluck(f0, 0.5)))
    return tmp_path / "audio"


@pytest.mark.parametrize("name", ["timbre", "mfcc", "erb", "egemaps", "mel"])
def test_odd_files_are_named_and_stop_no_other(name):
    sounds = {
        "good": pluck(),
        "nan": np.append(pluck(), np.nan),
        "text": b"not audio",
        "half": encoded(pluck())[:50_000],
        "silent": np.zeros(RATE),
        "cancelling": np.outer(pluck(), [1, -1]),
        "short": tone(duration=0.01),
        "noise": noise(0.5),
    }
    found = describe_sources([source(*each) for each in sounds.items()], Choices(set=name))
    assert list(found.failures) == ["nan", "text", "half"]
    assert found.failures["nan"].startswith("nan: some samples are NaN")
    table = found.table.set_index("clip")
    assert list(table.index) == ["good", "silent", "cancelling", "short", "noise"]
    assert list(table.index[table.isna().all(axis=1)]) == list(found.warnings)
    assert {"silent", "cancelling"} <= set(found.warnings) <= {"silent", "cancelling", "short"}
    assert table.loc["good"].notna().all()
    assert not np.isinf(table).any(axis=None)


def test_segments_and_frames_remember_their_recording():
    take = source("take.wav", laid_out([pluck(220), pluck(330), pluck(440)], [0.5, 2, 3.5], 5))
    table = describe_sources([take], Choices(split="notes")).table
    assert table["clip"].tolist() == ["take.wav#1", "take.wav#2", "take.wav#3"]
    assert set(table["recording"]) == {"take.wav"}
    assert table["start"].tolist() == pytest.approx([0.5, 2, 3.5], abs=0.02)
    assert table["f0_median"].tolist() == pytest.approx([220, 330, 440], rel=0.001)

    for choices in (Choices(), Choices(split="silence")):
        frames = describe_sources([take], choices, frames=True).table
        assert frames["time"].iloc[0] == pytest.approx(0.5 + 1024 / RATE, abs=0.002)
        assert frames.loc[frames["time"].between(2.2, 2.8), "f0"].to_numpy() == pytest.approx(330, rel=0.001)
    assert "no rows" in describe_sources([take], Choices(split="slices", slice_seconds=6)).warnings["take.wav"]


def test_the_cache_goes_by_hash_and_settings_and_mends_itself(tmp_path):
    cache, first = FolderCache(tmp_path / "cache"), source("a", pluck())
    fresh = describe_sources([first], cache=cache).table
    cached = describe_sources([Source("renamed", first.sha256, unopened)], cache=cache).table
    pd.testing.assert_frame_equal(cached.assign(clip="a"), fresh)

    (entry,) = cache.folder.glob("*/*")
    whole = entry.read_bytes()
    for damaged in (b"", whole[:100], whole[:-1] + bytes([whole[-1] ^ 1])):
        entry.write_bytes(damaged)
        pd.testing.assert_frame_equal(describe_sources([first], cache=cache).table, fresh)
        assert entry.read_bytes() == whole

    for choices in (Choices(set="erb"), Choices(set="erb", erb_seconds=0.5), Choices(split="slices")):
        describe_sources([first], choices, cache=cache)
    assert len(list(cache.folder.glob("*/*"))) == 4
    pd.testing.assert_frame_equal(describe_sources([first], cache=FolderCache(entry)).table, fresh)  # cannot be written


def test_a_second_model_costs_no_second_extraction(folder, tmp_path):
    (folder / "clips.csv").write_text("clip,kind\nlow/a.wav,x\nb 2.wav,y\n")
    examples, cache = (
        read_material(folder / "clips.csv").examples(["low/a.wav", "b 2.wav"]),
        FolderCache(tmp_path / "c"),
    )
    first = load_examples(examples, [Frames(Mfcc())], silent, cache)
    second = load_examples([replace(each, load=unopened) for each in examples], [Frames(Mfcc())], silent, cache)
    assert len(first.described) == 2
    np.testing.assert_equal(list(map(vars, second.described)), list(map(vars, first.described)))


def test_progress_can_cancel():
    def cancel(done, step):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        describe_sources([source("a", pluck())] * 50, progress=cancel)


@pytest.mark.parametrize(("container", "subtype"), [("WAV", "PCM_16"), ("FLAC", "PCM_24"), ("OGG", "VORBIS")])
def test_a_file_read_in_blocks_to_disk_gives_the_same(monkeypatch, container, subtype):
    played = laid_out([pluck(220), pluck(330), pluck(440)], [0.5, 2, 11.5], 13)
    data = encoded(np.outer(played, [1, 0.5]), subtype, container, 48_000)
    expected = [describe_sources([source("a", data)], Choices(split=split)).table for split in ("none", "notes")]
    monkeypatch.setattr("earmark_analysis.audio.decode._BLOCK", 30_000)
    monkeypatch.setattr(mono, "MOST_IN_MEMORY", 50_000)
    taped = read_mono(io.BytesIO(data)).samples
    assert isinstance(taped, mono.Tape)
    np.testing.assert_array_equal(taped, read_sound(io.BytesIO(data)).mono().samples[:, 0])
    for split, table in zip(("none", "notes"), expected, strict=True):
        pd.testing.assert_frame_equal(describe_sources([source("a", data)], Choices(split=split)).table, table)


def test_memory_does_not_hold_a_long_file(tmp_path):
    soundfile.write(tmp_path / "long.wav", np.tile((tone() * 2**14).astype(np.int16), 300), RATE)
    tracemalloc.start()
    try:
        assert read_mono(tmp_path / "long.wav").duration == 600
        assert tracemalloc.get_traced_memory()[1] < 60e6  # its samples are 106 MB
    finally:
        tracemalloc.stop()


def test_the_command_on_several_processes_with_a_bad_file(folder, tmp_path, home):
    (folder / "broken.flac").write_text("not audio")
    light = "import sys; sys.modules.update(dict.fromkeys(['scipy', 'pandas', 'sklearn', 'matplotlib', 'django']))"
    program = f"{light}; from earmark.cli import main; main()"
    arguments = ["features", folder, "--jobs", "2", "--out", tmp_path / "out.csv"]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "broken.flac: " in done.stderr and "1 of 4 files" in done.stderr and "Traceback" not in done.stderr
    with (tmp_path / "out.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [(row["clip"], round(float(row["f0_median"]))) for row in rows] == [
        ("b 2.wav", 220), ("b 10.wav", 440), ("low/a.wav", 110)
    ]  # fmt: skip
    assert len(list(home.glob("cache/*/*/*"))) == 3
    features(folder, "--jobs", "1", "--no-cache", "--out", tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "out.csv").read_bytes()


def test_names_stay_text(folder, tmp_path):
    (folder / "b 2.wav").rename(folder / "=音,1.wav")
    assert features(folder, "--set", "mfcc", "--jobs", "1", "--out", tmp_path / "new/out.csv").exit_code == 0
    text = (tmp_path / "new/out.csv").read_text(encoding="utf-8")
    assert text.startswith("\ufeffclip,mfcc_0_mean,mfcc_0_sd,")
    assert '\n"\'=音,1.wav",' in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "timber"], "--set is “timber”. Input should be 'timbre'"),
        (["--erb-seconds", "1"], "Add --set erb"),
        (["--slice-seconds", "1"], "Add --split slices"),
        (["--split", "slices", "--slice-seconds", "nan"], "--slice-seconds is “nan”"),
        (["--attribute", "piano"], "Add --report"),
        (["--frames", "--report", "report"], "Leave out --frames"),
        (["missing.wav", "--jobs", "1"], "missing.wav: the file cannot be read"),
        (["--out", "take.wav"], "the table is CSV"),
    ],
)
def test_mistakes_name_their_remedy(folder, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = features(folder, "--out", "out.csv", *arguments)
    assert result.exit_code != 0
    assert message in result.stderr


def test_help_and_the_choices_import_nothing_heavy():
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['numpy', 'pandas', 'soundfile']));"
        "import earmark_analysis.descriptors.choices; from earmark.cli import main; main(['features', '--help'])"
    )
    shown = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert all(f"--{name.replace('_', '-')} " in shown for name in Choices.model_fields)

"""Getting clips in through the admin, and making clips from them."""

import io
import zipfile

import numpy as np
import pytest
import soundfile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from earmark_studies import storage
from earmark_studies.clips import archives
from earmark_studies.clips.sounds import sound_of
from earmark_studies.models import ClipSet, Upload
from tests.research.conftest import contents, zipped
from tests.shared_data import DATA, needs_data
from tests.sounds import tone, tones


def names(clip_set):
    return list(clip_set.clips.values_list("name", flat=True))


def wav(tmp_path, **options):
    return tone(tmp_path / "scratch.wav", **options).read_bytes()


@needs_data
@pytest.mark.parametrize("packed", [False, True])
def test_every_everyday_format_goes_in_unchanged_and_plays(researcher, packed):
    files = contents(DATA / "audio" / "formats")
    clip_set = researcher.upload({"all.zip": zipped(files)} if packed else files)
    assert sorted(names(clip_set)) == sorted(set(files) - {"clips.csv", "SOURCE.md"})
    for clip in clip_set.clips.all():
        assert storage.read_file(clip.file) == files[clip.name]
        assert clip.attributes["sample_rate"] == str(clip.rate)
        played = researcher.client.get(researcher.url(clip_set, f"clips/{clip.pk}/audio/?wav"))
        assert soundfile.info(io.BytesIO(played.content)).duration == pytest.approx(clip.duration)
    assert researcher.read(clip_set).count("<polygon") == 14


def test_bad_files_are_named_with_their_reasons_and_the_others_go_in(researcher, tmp_path):
    good = wav(tmp_path)
    files = {"good.wav": good, "empty.wav": b"", "broken.wav": good[:3000], "silent.wav": wav(tmp_path, level=0)}
    files |= {"words.mp3": b"not audio" * 50, "cut.zip": zipped({"a.wav": good})[:-30], ".DS_Store": b"x"}
    clip_set = researcher.upload(files)
    assert names(clip_set) == ["good.wav"]
    page = researcher.read(clip_set)
    for said in ("empty.wav: the file is empty", "broken.wav: the file is cut", "silent.wav: the file is silent"):
        assert said in page
    assert "words.mp3: " in page and "cut.zip: the zip is damaged" in page and "DS_Store" not in page
    assert not Upload.objects.exists()


def test_a_second_drop_adds_only_what_is_new_and_replaces_nothing(researcher, tmp_path):
    first, other = wav(tmp_path), wav(tmp_path, frequency=500)
    clip_set = researcher.upload({"take 10.wav": first, "take 2.wav": first})
    researcher.upload({"take 2.wav": first, "take 10.wav": other, "new.wav": other}, clip_set)
    assert names(clip_set) == ["take 2.wav", "take 10.wav", "new.wav"]
    assert storage.read_file(clip_set.clips.get(name="take 10.wav").file) == first
    assert "take 10.wav: another clip has this name" in researcher.read(clip_set)


def test_a_table_as_people_save_it_gives_attributes_later_too(researcher, tmp_path):
    clip_set = researcher.upload({"set/Geige.wav": wav(tmp_path), "set/b.wav": wav(tmp_path, frequency=500)})
    table = "Meine Aufnahmen\r\n\r\nClip;Größe;Saite\r\ngeige;groß und schön;=1+1\r\nnobody;klein;\r\n"
    researcher.upload({"liste.csv": table.encode("cp1252")}, clip_set)
    assert clip_set.clips.get(name="set/Geige.wav").attributes == {"Größe": "groß und schön", "Saite": "=1+1"}
    page = researcher.read(clip_set)
    assert "nobody" in page and "No table gives attributes for 1 clip: set/b.wav" in page
    assert "'=1+1" in researcher.read(clip_set, "clips.csv")


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_names_in_a_zip_that_does_not_state_their_encoding(researcher, tmp_path, encoding):
    wanted = ["录音/古筝独奏第一段.wav", "录音/小提琴齐奏的声音.wav", "录音/钢琴低音区.wav"]
    stand_ins = {name: str(number) * len(name.encode(encoding)) for number, name in enumerate(wanted, 1)}
    packed = zipped(dict.fromkeys(stand_ins.values(), wav(tmp_path)))
    for name, stand_in in stand_ins.items():
        packed = packed.replace(stand_in.encode(), name.encode(encoding))
    assert sorted(names(researcher.upload({"a.zip": packed}))) == sorted(wanted)


def test_paths_and_markup_in_names_stay_text(researcher, tmp_path):
    packed = zipped({"../../up.wav": wav(tmp_path), "/top/<img src=x>.wav": wav(tmp_path), "__MACOSX/._up.wav": b"x"})
    clip_set = researcher.upload({"a.zip": packed})
    assert names(clip_set) == ["top/<img src=x>.wav", "up.wav"]
    assert "<img src=x>" not in researcher.read(clip_set)


def test_a_zip_that_unpacks_past_the_limit_is_refused(researcher, monkeypatch):
    monkeypatch.setattr(archives, "MOST_BYTES", 2**20)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("large.wav", bytes(2**21))
    assert "a zip may hold" in researcher.read(researcher.upload({"a.zip": packed.getvalue()}))


def test_a_table_makes_excerpts_and_mixes_at_equal_gain(researcher, tmp_path):
    files = {"a.wav": wav(tmp_path, seconds=1, level=0.8), "b.wav": wav(tmp_path, seconds=1, level=0.7, frequency=660)}
    source = researcher.upload(files)
    table = b"clip_a;clip_b;start;end;note\na;b;;;A4\nb.wav;;0,25;0,75;E5\na;;5;6;late\n"
    researcher.submit(source, "make/table/", {"table": SimpleUploadedFile("pairs.csv", table)})
    run = researcher.work()
    a, b = (sound_of(clip).samples for clip in source.clips.all())
    mixed, cut = run.clip_set.clips.all()
    np.testing.assert_allclose(sound_of(mixed).samples, a + b, atol=1e-6)  # above full scale, and not clipped
    np.testing.assert_array_equal(sound_of(cut).samples, b[11_025:33_075])
    assert (mixed.name, mixed.attributes) == ("a + b", {"note": "A4"})
    assert cut.stretches == [(source.clips.last().sha256, 0.25, 0.75)]
    assert "starts at 5 s, but the sound lasts 1.00 s" in run.notes[0]


def test_a_table_that_names_an_unknown_clip_makes_nothing(researcher, clips):
    page = researcher.submit(clips, "make/table/", {"table": SimpleUploadedFile("p.csv", b"clip_a\nclip1\nclip99\n")})
    assert "line 3" in page and "clip99" in page
    assert ClipSet.objects.count() == 1


def test_pairs_are_mixed_by_attribute(researcher, tmp_path):
    source = researcher.upload(contents(tones(tmp_path / "a", 6, note=["A", "B", "C"], violin=["one", "two"])))
    researcher.submit(source, "make/pairs/", {"same": "note", "different": "violin"})
    made = researcher.work().clip_set.clips.all()
    assert [(clip.name, clip.attributes) for clip in made] == [
        (f"clip{n} + clip{n + 3}", {"note": note, "violin": "one + two"}) for n, note in enumerate("ABC")
    ]


def test_notes_are_joined_in_order_and_split_again(researcher, tmp_path):
    source = researcher.upload(contents(tones(tmp_path / "a", 3, 0.5, piano=["A"], midi=[100, 9, 60])))
    researcher.submit(source, "make/join/", {"by": "piano", "order_by": "midi", "gap": "0.4"})
    joined = researcher.work().clip_set
    assert joined.clips.get().duration == pytest.approx(2.3)
    researcher.submit(joined, "make/split/")
    notes = researcher.work().clip_set.clips.all()
    pitches = [np.argmax(np.abs(np.fft.rfft(sound_of(note).samples[:, 0], 44_100))) for note in notes]
    assert pitches == [320, 340, 300]
    assert notes[2].attributes == {"piano": "A", "recording": "A", "number": "3"}


def test_deleting_clips_removes_their_files_and_updates_drafts_but_never_an_open_study(researcher, clips):
    study = researcher.create(clips)
    first, second = clips.clips.all()[:2]
    researcher.press(clips, "remove/", clips=[first.pk])
    researcher.work()
    assert study.parts.get().stimuli.count() == 11
    assert not default_storage.exists(first.file)
    researcher.press(study, "status/", status="open")
    assert "cannot be deleted" in researcher.press(clips, "remove/", clips=[second.pk])
    assert "Delete that study first" in researcher.press(clips, "delete/")
    assert default_storage.exists(second.file) and clips.clips.count() == 11


@pytest.mark.parametrize("column", ["Clip B", "Start (s)", "clip"])
def test_a_column_that_is_nearly_one_of_the_mixes_tables_own_is_refused(researcher, clips, column):
    table = SimpleUploadedFile("mixes.csv", f"clip_a,{column}\nclip0,clip1\n".encode())
    assert f"“{column}” would only become an attribute" in researcher.submit(clips, "make/table/", {"table": table})
    assert ClipSet.objects.count() == 1


def test_new_clips_never_share_a_name(researcher, clips):
    table = SimpleUploadedFile("mixes.csv", b"clip_a,name\nclip0,a\nclip1,a #2\nclip2,a\n")
    researcher.submit(clips, "make/table/", {"table": table})
    assert [clip.name for clip in researcher.work().clip_set.clips.all()] == ["a", "a #2", "a #3"]


def test_a_later_table_corrects_a_column_in_any_case_and_says_what_an_open_study_keeps(researcher, clips):
    researcher.press(researcher.create(clips, title="Running"), "status/", status="open")
    researcher.upload({"more.csv": b"clip,room\nclip0,hall\n"}, clips)
    assert "earlier values" not in researcher.read(clips)
    researcher.upload({"fix.csv": b"clip,Instrument\nclip0,harp\n"}, clips)
    assert clips.clips.first().attributes == {"truth": "real", "instrument": "harp", "room": "hall"}
    assert "“Running” is open, so it and its reports keep" in researcher.read(clips)


def test_a_study_does_not_open_while_its_clips_are_arriving(researcher, clips, tmp_path):
    study = researcher.create(clips)
    researcher.press(clips, "upload/", files=[SimpleUploadedFile("late.wav", tone(tmp_path / "a.wav").read_bytes())])
    assert "Clips are still arriving" in researcher.press(study, "status/", status="open")
    researcher.work()
    assert "Listeners' link" in researcher.press(study, "status/", status="open")
    assert study.parts.get().stimuli.count() == 13


def test_tables_find_a_file_whose_name_has_an_unusual_space(researcher, tmp_path):
    name = "二胡\u3000take\u00a01.wav"
    clip_set = researcher.upload({name: tone(tmp_path / "a.wav").read_bytes(), "t.csv": f"clip,x\n{name},1\n".encode()})
    assert clip_set.clips.get().attributes == {"x": "1"}
    table = SimpleUploadedFile("mixes.csv", f"clip_a,end\n{name},0.1\n".encode())
    researcher.submit(clip_set, "make/table/", {"table": table})
    assert researcher.work().summary == "1 clip made."

"""Exports: everything comes back, and the first format keeps opening."""

import csv
import io
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from django.core.management import call_command

from earmark_analysis.errors import InputError
from earmark_analysis.tables.write import csv_chunks
from earmark_studies import editing, storage
from earmark_studies.answer_table import AnswerTable
from earmark_studies.design.definition import Definition, PartDefinition
from earmark_studies.exchange.export import export
from earmark_studies.exchange.importing import import_study
from earmark_studies.kinds.terms import TermsSettings
from earmark_studies.listening import trials
from earmark_studies.listening.simulate import simulate
from earmark_studies.models import Clip, ClipSet, Invitation, Project, Stimulus, Study, Tally
from tests.sounds import rating
from tests.studies.listeners import COMMENT, PARTS, Visitor, rows

FORMAT_1 = Path(__file__).with_name("format-1.zip")


@pytest.fixture
def taken(make):
    """A study of every kind, with listeners who finished, left, withdrew and were invited or simulated."""
    parts = PARTS | {
        "rating": rating(trials=2, repeats=1, practice=1, title={"en": "no", "zh": "融合"}, gap=1e-05),
        "choice": PARTS["choice"] | {"practice": 1},
    }
    keys = {"consent": "null", "languages": ["en", "zh"], "quota": 9, "prepare": {"sample_rate": 8000}}
    last = COMMENT | {"groups": {"training": "none"}}
    study = make(*parts.values(), last, count=4, attributes={"truth": ["real", "synthetic"], "x": ["=1"]}, **keys)
    invited, _ = (Invitation.objects.create(study=study, label=label) for label in ("used", "unused"))
    Visitor(study, consent=True).finish(2).call("DELETE")
    finished = Visitor(study, consent=True, language="zh", invitation=invited.code)
    finished.finish(len(finished.trials) - 1, response_ms=900).answer(finished.trials[-1], {"comment": 'ü 音,"\n=1'})
    Visitor(study, consent=True).finish(2, plays=2, sample_rate=48_000)
    simulate(study, 1)
    study.parts.filter(number=1).update(decisions={"L003": {"keep": False, "reason": "left", "by": "a", "at": "b"}})
    return study


def facts(study):
    definition = editing.definition_of(study)
    stimuli = Stimulus.objects.filter(part__study=study)
    session_facts = ("listener", "number", "seed", "completion_code", "consented", "withdrawn", "total", "answered")
    return [
        [study.title, study.slug, study.status, study.seed, study.sample_rate, study.audio_ready],
        [definition.settings, definition.recipe, definition.recruitment, [p.settings for p in definition.parts]],
        list(study.parts.values_list("decisions", "clip_set__name")),
        [(c.name, c.attributes, storage.read_file(c.file)) for c in Clip.objects.all()],
        [(s.part.number, s.name, s.attributes, s.gain_db, storage.read_file(s.file)) for s in stimuli],
        list(study.sessions.values_list(*session_facts, "groups", "started_at")),
        [[(t.block, t.role, t.item, t.detail) for _, t in trials.saved(s)] for s in study.sessions.all()],
        sorted(study.invitations.values_list("label", "session__number")),
        sorted(Tally.objects.values_list("listener", "item", "answered")),
        [rows(study, practice=True, simulated=simulated) for simulated in (False, True)],
    ]


def test_everything_comes_back_in_another_installation(taken, settings, tmp_path):
    export(taken, tmp_path / "study.zip")
    before, token = facts(taken), taken.sessions.last().token
    call_command("flush", interactive=False)
    settings.MEDIA_ROOT = tmp_path / "elsewhere"
    study = import_study(tmp_path / "study.zip", Project.default())
    assert facts(study) == before
    with zipfile.ZipFile(tmp_path / "study.zip") as archive:
        assert not any(s.encode() in archive.read(name) for name in archive.namelist() for s in (token, taken.key))
    covered = Counter(row["clip"] for row in rows(study) if row["part"] == 1 and row["role"] == "test")
    assert min(covered[name] for name in Visitor(study, consent=True).names()[1:4]) == 0
    assert study.sessions.last().number == 4


def test_format_1_still_opens(site):
    study = import_study(FORMAT_1, Project.default())
    table = AnswerTable(study, practice=True)
    now = list(csv.DictReader(io.StringIO("".join(csv_chunks(table.header, table.rows(), bom=False)), newline="")))
    with zipfile.ZipFile(FORMAT_1) as archive:
        then = list(csv.DictReader(io.StringIO(archive.read("answers.csv").decode("utf-8-sig"), newline="")))
    assert len(then) > 20
    assert [{column: row[column] for column in then[0]} for row in now] == then
    assert Visitor(study, consent=True).finish().reload()["finished"]


def test_an_unpacked_export_is_a_study_file(site, tmp_path):
    with zipfile.ZipFile(FORMAT_1) as archive:
        archive.extractall(tmp_path / "unpacked")
    study = import_study(tmp_path / "unpacked" / "study.yaml", Project.default())
    assert (study.parts.count(), study.sessions.count()) == (7, 0)
    assert Clip.objects.first().attributes == {"truth": "real", "x": "=1"}


@pytest.mark.parametrize("parts", [[], [PartDefinition("terms", TermsSettings())]], ids=["no parts", "no clips"])
def test_an_unfinished_draft_comes_back(site, tmp_path, parts):
    draft = editing.create(Project.default(), "Draft", Definition(parts))
    export(draft, tmp_path / "draft.zip")
    again = import_study(tmp_path / "draft.zip", Project.default(), slug="again")
    assert editing.definition_of(again) == Definition(parts)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("record.json", None),
        ("record.json", lambda data: data[:100]),
        ("sessions.jsonl", None),
        ("sessions.jsonl", lambda data: data[:-100]),
        ("sessions.jsonl", lambda data: data + data),
        ("study.yaml", lambda data: data.replace(b"trials: 2", b"trials: 3")),
        ("study.yaml", lambda data: data.replace(b"format: 1", b"format: 2")),
        ("clips-1/clip1.wav", lambda data: data[:-2] + b"\1\1"),
        ("prepared/", lambda data: data + b"\0"),
    ],
)
def test_a_changed_export_is_refused_and_leaves_nothing(site, tmp_path, name, change):
    with zipfile.ZipFile(FORMAT_1) as source, zipfile.ZipFile(tmp_path / "changed.zip", "w") as target:
        for entry in source.namelist():
            if not entry.startswith(name):
                target.writestr(entry, source.read(entry))
            elif change:
                target.writestr(entry, change(source.read(entry)))
    with pytest.raises(InputError, match=r"changed\.zip"):
        import_study(tmp_path / "changed.zip", Project.default())
    assert not Study.objects.exists() and not ClipSet.objects.exists()
    assert [path for path in site.rglob("*") if path.is_file()] == []


def test_an_export_cut_short_is_refused(site, tmp_path):
    (tmp_path / "cut.zip").write_bytes(FORMAT_1.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"cut\.zip: the zip is damaged"):
        import_study(tmp_path / "cut.zip", Project.default())

"""Reports, exclusions, models and follow-up studies, asked for in the admin."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from earmark_results.models import ImportedTable, TrainedModel
from earmark_studies import checks, editing, storage
from earmark_studies.catalogue import catalogue_of
from earmark_studies.design.definition import Definition, PartDefinition
from earmark_studies.kinds import all_presets
from earmark_studies.kinds.rating.settings import RatingSettings
from earmark_studies.listening import answers, sessions, trials
from earmark_studies.models import Run, Study
from tests.research.conftest import contents
from tests.research.planning import planned
from tests.sounds import tone, tones


def table(run, name):
    assert run.state == "done", run.summary
    return pd.read_csv(io.BytesIO(storage.read_file(f"{run.folder}/{name}.csv")))


def listen(study, rate):
    """One listener, through the same checks as the API. `rate` is given each clip's number."""
    session, audio = sessions.admit(study.pk), catalogue_of(Study.objects.get(pk=study.pk)).audio
    for position, trial in trials.saved(session):
        number = int("".join(filter(str.isdigit, audio[trial.audio[0]].name)))
        given = answers.Submission(answers={"blend": rate(number)}, plays=3, response_ms=9_000)
        answers.store(session.token, trials.trial_id(session, position), given)
    return session


@pytest.fixture
def rated(researcher, clips):
    """Four listeners rate clips 0 to 5 low and clips 6 to 11 high."""
    study = researcher.create(clips)
    researcher.press(study, "status/", status="open")
    for listener in range(4):
        listen(study, lambda number, listener=listener: 1 + 7 * (number > 5) + (number + listener) % 2)
    return study


def test_an_exclusion_needs_a_reason_changes_the_report_and_alters_no_answer(researcher, rated):
    listen(rated, lambda number: 10)
    base = f"parts/{rated.parts.get().pk}/"
    researcher.press(rated, base + "report/")
    assert table(researcher.work(), "tables/clips").set_index("clip").at["clip0.wav", "mean"] == pytest.approx(3.2)
    raw = researcher.read(rated, "answers.csv")

    decision = {"listener": ["L005"], "decision": ["exclude"]}
    assert "give a reason" in researcher.press(rated, base + "exclusions/", **decision, reason=[""])
    researcher.press(rated, base + "exclusions/", **decision, reason=["Gave 10 throughout"])
    run = researcher.work()
    assert table(run, "tables/clips").set_index("clip").at["clip0.wav", "mean"] == pytest.approx(1.5)
    left_out = table(run, "tables/listeners").query("not kept")
    assert list(left_out["listener"]) == ["L005"] and "Gave 10 throughout" in left_out["reason"].item()
    assert "(admin, 20" in researcher.read(rated, base + "exclusions/")
    assert researcher.read(rated, "answers.csv") == raw
    assert len(table(run, "input/answers")) == 60


def test_a_withdrawal_removes_every_stored_copy_of_the_answers(researcher, rated):
    researcher.press(rated, f"parts/{rated.parts.get().pk}/report/")
    researcher.press(rated, "export/")
    researcher.work()
    files = [f"{run.folder}/{name}" for run in rated.runs.all() for name in run.files]
    assert any(name.endswith("study.zip") for name in files) and any(name.endswith("answers.csv") for name in files)
    researcher.press(rated, f"listeners/{rated.sessions.first().pk}/withdraw/")
    assert not any(map(default_storage.exists, files))
    assert "L001" not in researcher.read(rated, "answers.csv") + str(list(Run.objects.values()))
    assert "because a listener withdrew" in researcher.read(rated)


def test_a_model_learns_the_listeners_classes_and_predicts_for_new_files(researcher, rated, tmp_path):
    researcher.press(rated, f"parts/{rated.parts.get().pk}/train/", predict="classes:blend", cut="")
    run = researcher.work()
    labels = table(run, "input/labels").set_index("clip")["label"]
    assert labels.to_dict() == {f"clip{number}.wav": "high" if number > 5 else "low" for number in range(12)}
    model = TrainedModel.objects.get()
    packed = researcher.client.get(researcher.url(run, "files/model.zip")).getvalue()
    assert {"card.json", "report.html"} <= set(zipfile.ZipFile(io.BytesIO(packed)).namelist())

    new = {name: tone(tmp_path / name, hz, 0.6).read_bytes() for name, hz in {"a.wav": 330, "b.wav": 490}.items()}
    researcher.press(model, "predict/", files=[SimpleUploadedFile(*file) for file in (new | {"c.wav": b"no"}).items()])
    predicted = researcher.work()
    assert list(table(predicted, "predictions")["predicted"]) == ["low", "high"]
    assert "c.wav: " in researcher.read(model)


def test_a_wide_scale_has_a_wider_sd_limit_in_the_report_and_in_training(researcher, clips):
    question = {"name": "blend", "prompt": "Blend?", "min": 0, "max": 100}
    part = PartDefinition("rating", RatingSettings.model_validate({"questions": [question]}))
    study = editing.from_preset(replace(all_presets()["blend"], build=lambda _: Definition([part])), clips, "Wide")
    researcher.work()
    researcher.press(study, "status/", status="open")
    for offset in (0, 8, 16):
        listen(study, lambda number, offset=offset: 10 + 60 * (number > 5) + offset)
    base = f"parts/{study.parts.get().pk}/"
    researcher.press(study, base + "report/")
    assert table(researcher.work(), "tables/cut")["max_sd"].tolist() == [20]
    researcher.press(study, base + "train/", predict="classes:blend", cut="50")
    assert len(planned(Run.objects.first()).examples) == 12


def test_simulated_results_are_marked_and_give_way_to_real_ones(researcher, clips):
    study = researcher.create(clips)
    researcher.press(study, "status/", status="open")
    researcher.press(study, "simulate/")
    researcher.work()
    researcher.press(study, f"parts/{study.parts.get().pk}/report/")
    assert "listeners are simulated" in researcher.read(researcher.work(), "files/report.html")
    listen(study, lambda number: number % 10)
    assert "Open the report" not in researcher.read(study)
    researcher.press(study, f"parts/{study.parts.get().pk}/report/")
    assert list(table(researcher.work(), "tables/listeners")["listener"]) == ["L001"]


def piloted(researcher, clips, preset):
    study = researcher.create(clips, preset)
    researcher.press(study, "simulate/")
    researcher.work()
    researcher.press(study, f"parts/{study.parts.get().pk}/report/")
    return study, researcher.work()


def test_the_chosen_terms_make_the_next_study(researcher, clips):
    study, run = piloted(researcher, clips, "timbre_terms")
    chosen = list(table(run, "tables/terms").query("chosen")["term"])
    assert all(f'value="{term}" checked' in researcher.read(study) for term in chosen)
    researcher.press(study, f"parts/{study.parts.get().pk}/next-study/", terms=["bright", "warm"])
    researcher.work()
    following = Study.objects.first()
    shown = {question.term["zh"] for question in following.parts.get().design.questions}
    shown |= {question.opposite["zh"] for question in following.parts.get().design.questions if question.opposite}
    assert shown == {"明亮", "温暖"}
    assert checks.problems(following) == []


def test_matched_gains_balance_the_next_studys_audio_without_clipping(researcher, tmp_path):
    folder = tones(tmp_path / "a", 4, 0.5, simulated_gain=[0.5])
    for number, level in enumerate([0.1, 0.95, 0.9, 0.4]):
        tone(folder / f"clip{number}.wav", 1000, 0.5, level=level)
    study, run = piloted(researcher, researcher.upload(contents(folder)), "loudness_balance")
    assert table(run, "tables/gains").set_index("clip").at["clip0.wav", "gain_db"] == pytest.approx(19.1, abs=1)
    researcher.press(study, f"parts/{study.parts.get().pk}/balanced-clips/")
    following = researcher.create(researcher.work().clip_set, "timbre_pairs")
    stimuli = following.parts.get().stimuli.all()
    assert np.ptp([row.loudness for row in stimuli]) < 1.5
    assert [row.gain_db for row in stimuli] == [0] * 4


def test_a_table_from_elsewhere_is_shown_as_read_before_it_is_reported(researcher):
    sheet = "Ratings 2026\nclip;Ann;Ben;Cy\n007;1,5;2;1&7\nb;4;5;4\nc;7;8;9\nd;3;3;2\n"
    data = {
        "project": researcher.client.get("/admin/earmark_results/importedtable/add/")
        .context["form"]
        .group.controls["project"]
        .choices[0][0]
    }
    researcher.client.post(
        "/admin/earmark_results/importedtable/add/", data | {"answers": SimpleUploadedFile("r.csv", sheet.encode())}
    )
    imported = ImportedTable.objects.get()
    researcher.work()
    page = researcher.read(imported)
    assert "1&amp;7" in page and "Make the report" not in page

    researcher.submit(imported, "layout/", {"unreadable_as_missing": "on"})
    researcher.work()
    page = researcher.read(imported)
    assert "3 listeners: " in page and "<td>007</td>" in page and "Make the report" in page
    researcher.press(imported, "report/")
    run = researcher.work()
    assert list(table(run, "tables/clips")["mean"]) == pytest.approx([1.75, 13 / 3, 8, 8 / 3])
    assert "1&amp;7" in researcher.read(run, "files/report.html")
    researcher.press(imported, "delete/")
    assert not Run.objects.exists() and not default_storage.exists(imported.file)

"""Setting a study up in the admin."""

import pytest

from earmark_studies import checks, editing
from earmark_studies.kinds import all_kinds, all_presets
from earmark_studies.listening import answers, sessions, trials
from earmark_studies.models import Answer, ClipSet, Listener, Study
from tests.research.conftest import contents
from tests.sounds import tones


def answer_once(study):
    session = sessions.admit(study.pk)
    answers.store(session.token, trials.trial_id(session, 0), answers.Submission(answers={"blend": 7}, plays=3))
    return session


@pytest.mark.parametrize("preset", all_presets())
def test_a_preset_is_ready_to_open_and_its_forms_save_without_changing_it(researcher, tmp_path, preset):
    attributes = {"truth": ["real", "synthetic"], "piano": "AB", "register": ["low", "mid", "high"]}
    attributes |= {"instrument": ["flute", "oboe"], "pluck": ["gou", "tuo", "mo", "da"], "technique": "xyz"}
    study = researcher.create(researcher.upload(contents(tones(tmp_path / "a", 12, 0.5, **attributes))), preset)
    assert checks.problems(study) == []

    def design():
        return str(editing.definition_of(Study.objects.get())).replace("{'en': ", "").replace("}", "")

    before, audio = design(), study.prepared_audio
    for page in ["texts/", "audio/", *(f"parts/{part.pk}/" for part in study.parts.all())]:
        assert "Preview as a listener" in researcher.submit(study, page), page
    assert design() == before
    assert Study.objects.get().prepared_audio == audio


def test_a_preset_names_the_attribute_that_it_lacks(researcher, clips):
    data = {"title": "Pianos", "clips": clips.pk, "preset": "piano"}
    assert "needs the clip attribute “piano”" in researcher.client.post("/admin/earmark_studies/study/add/", data).text
    assert not Study.objects.exists()


@pytest.mark.parametrize("kind", all_kinds())
def test_a_part_of_every_kind_is_added_by_form(researcher, clips, kind):
    study = researcher.create(clips, preset="")
    assert "The study has no parts" in researcher.read(study)
    typed = {
        "questions.0.name": "q",
        "questions.0.options": "real | Real | 真\r\nsynthetic\tSynthetic",
        "ready": "hearing",
    }
    typed |= {"questions.0.min": "1", "questions.0.max": "5"}
    researcher.submit(study, f"parts/new/{kind}/", typed)
    researcher.work()
    assert "Close the study" in researcher.press(study, "status/", status="open")
    assert study.parts.get().kind == kind


def test_a_mistake_is_shown_at_its_input_and_what_was_typed_stays(researcher, clips):
    study = researcher.create(clips)
    part = study.parts.get()
    typed = {"plays": "0", "instructions.en": "Kept <b>text</b>", "questions.0.labels": "0 | Low\r\n | No value"}
    page = researcher.submit(study, f"parts/{part.pk}/", typed)
    assert "This should be greater than or equal to 1" in page and "Line 2: " in page
    assert "Kept &lt;b&gt;text&lt;/b&gt;" in page and "0 | Low" in page
    assert "must be under the highest" in researcher.submit(study, f"parts/{part.pk}/", {"questions.0.min": "11"})
    assert study.parts.get().settings == part.settings


def test_changing_the_recipe_prepares_the_audio_again(researcher, clips):
    study = researcher.create(clips)
    page = researcher.submit(study, "audio/", {"duration": "0.3", "sample_rate": "16000"})
    assert "Waiting for a worker" in page
    assert "not prepared yet" in researcher.press(study, "status/", status="open")
    researcher.work()
    study.refresh_from_db()
    assert (study.status, study.sample_rate) == ("draft", 16_000)
    assert {row.duration for row in study.parts.get().stimuli.all()} == {0.3}


def test_parts_are_moved_and_removed(researcher, clips):
    study = researcher.create(clips)
    researcher.submit(study, "parts/new/questionnaire/", {"ready": "training"})
    rating, questionnaire = study.parts.all()
    researcher.press(study, f"parts/{questionnaire.pk}/arrange/")
    assert list(study.parts.all()) == [questionnaire, rating]
    researcher.press(study, f"parts/{questionnaire.pk}/arrange/", remove="")
    assert list(study.parts.values_list("pk", "number")) == [(rating.pk, 1)]


def test_a_real_answer_freezes_the_design_and_a_copy_is_free_again(researcher, clips):
    study = researcher.create(clips)
    researcher.press(study, "status/", status="open")
    answer_once(study)
    part = study.parts.get()
    assert "design is frozen" in researcher.submit(
        study, f"parts/{part.pk}/", {"questions.0.max": "5", "questions.0.labels": ""}
    )
    assert "design is frozen" in researcher.press(study, f"parts/{part.pk}/arrange/", remove="")
    assert "cannot be a draft again" in researcher.press(study, "status/", status="draft")
    assert "Close it before you delete it" in researcher.press(study, "delete/")
    assert study.parts.get().settings == part.settings and Answer.objects.count() == 1

    researcher.press(study, "copy/")
    copy = Study.objects.first()
    assert (copy.status, copy.parts.get().settings, editing.why_frozen(copy)) == ("draft", part.settings, None)
    assert copy.key != study.key


def test_a_closed_study_is_deleted_only_after_saying_what_goes(researcher, clips):
    study = researcher.create(clips)
    researcher.press(study, "status/", status="open")
    answer_once(study)
    researcher.press(study, "status/", status="closed")
    assert "The answers of 1 listener" in researcher.read(study, "delete/")
    researcher.press(study, "delete/")
    assert not Study.objects.exists() and clips.clips.count() == 12


def test_progress_counts_real_listeners_only(researcher, clips):
    study = researcher.create(clips)
    researcher.press(study, "status/", status="open")
    sessions.rehearse(study.pk, Listener.PREVIEW)
    researcher.press(study, "simulate/")
    researcher.work()
    answer_once(study)
    page = researcher.read(study)
    for name, count in {"Finished": 0, "Listening now": 1, "Trials answered": 1, "Simulated, not counted": 15}.items():
        assert f"<dt>{name}</dt><dd>{count}</dd>" in page
    assert [line[:4] for line in researcher.read(study, "answers.csv").splitlines()[1:]] == ["L001"]


def test_invitations_give_personal_links(researcher, clips):
    study = researcher.create(clips)
    researcher.submit(study, "recruitment/", {"access": "invitation", "quota": "5"})
    researcher.press(study, "invitations/", labels="P1\r\n\r\n=P2")
    researcher.press(study, "status/", status="open")
    rows = [line.split(",") for line in researcher.read(study, "invitations/?csv").splitlines()[1:]]
    assert [row[0] for row in rows] == ["P1", "'=P2"]
    with pytest.raises(sessions.NotAdmittedError):
        sessions.admit(study.pk)
    sessions.admit(study.pk, invitation=rows[0][1].split("=")[1])
    assert "L001 (P1)" in researcher.read(study, "listeners/")


def test_a_mistake_between_inputs_is_said_without_the_study_files_keys(researcher, clips):
    study = researcher.create(clips)
    page = researcher.submit(study, f"parts/{study.parts.get().pk}/", {"balance_by": "truth"})
    assert "A balanced sample needs the number of clips per listener." in page


def test_an_own_design_starts_on_the_clips_that_were_chosen(researcher, clips):
    ClipSet.objects.create(project=clips.project, name="Newer")
    study = researcher.create(clips, "")
    researcher.submit(study, "parts/new/terms/")
    assert study.parts.get().clip_set == clips

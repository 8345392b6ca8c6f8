"""What surrounds the trials: practice, groups, consent, withdrawal, invitations, the quota, freezing and the check."""

import subprocess
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection
from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_studies import checks, editing
from earmark_studies.catalogue import catalogue_of
from earmark_studies.listening import previews
from earmark_studies.listening.simulate import simulate
from earmark_studies.models import Answer, Invitation, Session, Study, TrialPage
from earmark_studies.runs.execute import execute_here
from tests.sounds import BLEND, rating, tone
from tests.studies.listeners import COMMENT, PARTS, Visitor, rows, start

TRUTHS = {"truth": ["real", "synthetic"]}


def test_repeats_are_hidden_from_the_listener_and_marked_in_the_table(make):
    study = make(rating(repeats=2))
    visitor = Visitor(study).finish()
    assert "repeat" not in str(visitor.state)
    stored = rows(study)
    assert [row["role"] for row in stored].count("repeat") == 2
    for at, row in enumerate(stored):
        assert (row["role"] == "repeat") == (row["clip"] in visitor.names()[:at])


def test_feedback_comes_in_practice_only_and_its_clips_stay_out_of_the_test(make):
    study = make(PARTS["choice"] | {"practice": 2}, attributes=TRUTHS)
    visitor = Visitor(study).finish()
    truths = [{"origin": clip.attributes["truth"]} for clip in visitor.clips()]
    assert [trial.get("feedback") for trial in visitor.trials] == truths[:2] + [None] * 4
    assert len(set(visitor.names())) == 6
    assert [row["clip"] for row in rows(study)] == visitor.names()[2:]
    assert [row["role"] for row in rows(study, practice=True)] == ["practice"] * 2 + ["test"] * 4
    assert [(row["value"], row["truth"], row["correct"]) for row in rows(study)] == [
        ("real", truth["origin"], truth["origin"] == "real") for truth in truths[2:]
    ]


def test_examples_serve_practice_and_familiarisation(make, tmp_path):
    tone(tmp_path / "examples" / "example.wav", 1000)
    visitor = Visitor(make(rating(practice=1, familiarisation=1, examples="../examples")))
    assert visitor.names()[0] == "example.wav" and "example.wav" not in visitor.names()[1:]
    assert visitor.state["parts"][0]["familiarisation"] == visitor.trials[0]["audio"]


def test_a_part_is_only_for_its_groups(make):
    study = make(PARTS["questionnaire"], rating(groups={"training": ["long", "professional"]}), COMMENT, count=2)
    trained, untrained = Visitor(study), Visitor(study)
    withheld = untrained.trials[1]
    assert untrained.answer(withheld).status_code == 409
    trained.answer(trained.trials[0], {"training": "long"})
    untrained.answer(untrained.trials[0], {"training": "none"})
    assert untrained.answer(withheld).status_code == 409
    assert [visitor.reload()["total"] for visitor in (trained, untrained)] == [4, 2]
    assert all(visitor.finish().reload()["finished"] for visitor in (trained, untrained))
    assert [(row["part"], row["training"]) for row in rows(study)] == [
        *[(1, "long"), (2, "long"), (2, "long"), (3, "long")],
        *[(1, "none"), (3, "none")],
    ]


def test_optional_and_several_answers_form_groups_without_taking_a_column(make):
    questions = [
        {"name": "language", "type": "several_options", "options": ["en", "zh", "de"]},
        {"name": "hand", "options": ["left", "right"], "required": False},
    ]
    study = make({"kind": "questionnaire", "questions": questions}, rating(groups={"language": "zh"}), count=1)
    visitor = Visitor(study)
    assert visitor.answer(visitor.trials[0], {"language": ["zh"], "unknown": None}).status_code == 400
    visitor.answer(visitor.trials[0], {"language": ["de", "zh"]})
    visitor.reload()
    visitor.finish()
    last = rows(study)[-1]
    assert (last["question"], last["listener_language"], last["language"], last["hand"]) == ("blend", "zh|de", "en", "")


def test_nothing_is_stored_before_consent(make):
    study = make(consent={"en": "I agree.", "zh": "我同意。"}, languages=["en", "zh"])
    assert [start(study, **body).json()["code"] for body in ({}, {"consent": False})] == ["consent"] * 2
    assert not Session.objects.exists()
    Visitor(study, consent=True, language="zh")
    assert list(Session.objects.values_list("consented", "language")) == [(True, "zh")]


def test_withdrawal_deletes_the_answers_from_the_disk(make):
    study = make(COMMENT, PARTS["questionnaire"], rating())
    leaver, stayer = Visitor(study), Visitor(study).finish()
    leaver.answer(leaver.trials[0], {"comment": "my private words"})
    leaver.reload()
    leaver.finish(3)
    database = Path(connection.settings_dict["NAME"])

    def on_disk():
        """Read by another process, since closing the file in this one would drop SQLite's locks."""
        copy = subprocess.run(["cat", *database.parent.glob(f"{database.name}*")], capture_output=True, check=True)
        return b"my private words" in copy.stdout

    assert on_disk()
    assert leaver.call("DELETE").status_code == 204
    assert not on_disk()
    assert [leaver.answer(leaver.trials[-1]).status_code, leaver.call("GET").status_code] == [410, 410]
    assert {row["listener"] for row in rows(study)} == {"L002"}
    assert Answer.objects.count() == len(stayer.trials) and TrialPage.objects.count() == 1
    assert Session.objects.get(token=leaver.token).groups == {}
    Visitor(study).finish(1)
    assert rows(study)[-1]["listener"] == "L003"


def test_an_invitation_starts_one_session_and_continues_it(make):
    study, other = make(access="invitation"), make()
    code = Invitation.objects.create(study=study, label="first").code
    foreign = Invitation.objects.create(study=other, label="second").code
    assert [start(study, invitation=given).json()["code"] for given in ("", "wrong", foreign)] == ["invitation"] * 3
    visitor = Visitor(study, invitation=code).finish(2)
    editing.set_status(study, "closed")
    again = Visitor(study, invitation=code)
    assert (again.token, again.state["answered"]) == (visitor.token, 2)
    again.call("DELETE")
    assert start(study, invitation=code).json()["code"] == "withdrawn"


def test_the_quota_counts_those_who_finished_or_are_listening(make):
    study = make(quota=2, count=2)
    simulate(study, 3)
    Visitor(study).finish()
    second = Visitor(study)
    assert start(study).json()["code"] == "full"
    second.call("DELETE")
    Visitor(study)
    assert start(study).json()["code"] == "full"
    Session.objects.update(last_seen=timezone.now() - timedelta(hours=1))
    Visitor(study).finish()
    assert start(study).json()["code"] == "full"


def test_a_preview_needs_its_pass_and_stays_out_of_the_results(make):
    study, other = make(status="draft"), make()
    assert start(study).json()["code"] == "draft"
    assert [start(study, preview=given).status_code for given in ("1", previews.grant(other))] == [403, 403]
    granted = previews.grant(study)
    Visitor(study, preview=granted).finish()
    assert rows(study) == rows(study, simulated=True) == []
    with editing.changing(study):
        pass
    assert start(study, preview=granted).json()["code"] == "preview"


def test_a_study_with_a_problem_cannot_be_previewed(make):
    study = make(rating(trials=7), status="draft")
    assert start(study, preview=previews.grant(study)).status_code == 403


def test_real_answers_freeze_the_design_and_a_copy_is_free(make):
    study = make(PARTS["questionnaire"], rating(plays=2, trials=3), quota=5, prepare={"mono": True})
    Visitor(study).finish(1)
    with pytest.raises(InputError, match="frozen"), editing.changing(study):
        pass
    with pytest.raises(InputError, match="cannot be a draft"):
        editing.set_status(study, "draft")
    copy = editing.copy(study)
    assert editing.definition_of(copy) == editing.definition_of(study)
    assert (copy.status, copy.sessions.count(), editing.why_frozen(copy)) == ("draft", 0, None)
    execute_here(copy.runs.all(), lambda *_: None)
    editing.set_status(copy, "open")
    Visitor(copy).finish(plays=2)
    assert (len(rows(study)), len(rows(copy))) == (1, 4)


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        ([rating(trials=7)], "should get 7 clips, and there are only 6"),
        ([rating(trials=2, balance_by="piano")], "no attribute “piano”"),
        ([rating(trials=6, balance_by="rare")], "“b” has only 2"),
        ([rating(separate_by="rare")], "would have to follow each other"),
        ([rating(repeats=7)], "7 hidden repeats"),
        ([rating(practice=7)], "7 practice trials"),
        ([rating(familiarisation=7)], "7 familiarisation clips"),
        ([rating(where={"truth": "neither"})], "no clips"),
        ([PARTS["choice"] | {"practice": 6}], "Practice uses up"),
        ([{"kind": "choice", "questions": [{"name": "x", "options": ["real", "fake"]}]}], "“synthetic”, which is not"),
        ([PARTS["matching"] | {"reference": "nothing.wav"}], "nothing.wav"),
        ([rating(groups={"training": "long"}), PARTS["questionnaire"]], "no earlier questionnaire"),
        ([PARTS["questionnaire"], rating(groups={"training": "much"})], "“much” is not an answer"),
        ([rating(), rating(questions=[BLEND | {"max": 5}])], "different questions named “blend”"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_check_says_what_is_wrong_and_keeps_the_study_shut(make, parts, said):
    study = make(*parts, status="draft", attributes=TRUTHS | {"rare": "aab"})
    [problem] = checks.problems(study)
    assert said in problem
    with pytest.raises(InputError):
        editing.set_status(study, "open")
    assert Study.objects.get().status == "draft"


def test_advice_names_what_deserves_a_look(make, tmp_path):
    for name in "ab":
        tone(tmp_path / "twins" / f"{name}.wav")
    part = rating(plays=20, gap=60, repeats=2, title={"en": "Blend"})
    advice = checks.advice(make(part, clips="../twins", languages=["en", "zh"], access="invitation"))
    for found, said in zip(advice, ["minutes", "same sound", "no 中文 version", "no invitations"], strict=True):
        assert said in found
    assert checks.advice(make()) == []


def test_the_duration_counts_plays_gaps_answers_and_breaks(make):
    study = make(rating(plays=3, gap=9, block_size=4, break_seconds=110, familiarisation=2), count=12, seconds=3)
    by_hand = 12 * (3 * 3 + 2 * 9 + 3) + 2 * (110 + 10) + 2 * (3 + 1)
    assert [part.seconds() for part in catalogue_of(study).parts.values()] == [pytest.approx(by_hand)]
    assert catalogue_of(study).minutes == 10

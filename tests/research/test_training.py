"""Asking for models in the admin and through the API."""

import json
import subprocess
import sys

import pytest
from django.http import QueryDict
from django.template.loader import render_to_string
from playwright.sync_api import expect
from pydantic import Field

from earmark_analysis.errors import InputError
from earmark_analysis.learning.groups import link_groups
from earmark_analysis.learning.methods.auto import Auto
from earmark_analysis.learning.methods.registry import METHODS
from earmark_analysis.progress import silent
from earmark_results.admin.training_form import MethodChoice
from earmark_results.models import TrainedModel
from earmark_results.training import lessons
from earmark_studies.clips import plans
from earmark_studies.models import Project, Run
from earmark_studies.runs import queue
from earmark_studies.runs.execute import execute_here
from tests.research.conftest import contents
from tests.research.forms import Form
from tests.research.planning import planned
from tests.research.test_access import member
from tests.research.test_results import rated, table  # noqa: F401
from tests.research.test_scripts import page, visit  # noqa: F401
from tests.sounds import tones


class Needy(Auto):
    weights: str = Field("", title="Weights", json_schema_extra={"local": True})

    @property
    def name(self):
        return "needy"

    def check(self):
        raise InputError("It needs an extra.")


def post(client, path, **body):
    return client.post(f"/api/v1/{path}/models/", json.dumps(body), "application/json")


def trainings():
    return Run.objects.filter(job="train").order_by("pk")


def simulated(researcher, clips, preset):
    study = researcher.create(clips, preset)
    researcher.press(study, "simulate/")
    execute_here(Run.objects.exclude(job="report"), silent)
    queue.cancel(Run.objects.all())
    return study, f"parts/{study.parts.last().pk}/train/"


def press_the_button(researcher, study, address):
    """As the study's page sends it."""
    form = researcher.read(study).split(f'action="../{address}">')[1]
    return researcher.press(study, address, **Form(f'<div class="em">{form}').values)


def test_the_api_trains_several_models_and_compares_those_that_succeed(researcher, rated):  # noqa: F811
    client, path = researcher.client, f"studies/{rated.pk}/parts/1"
    sent = post(client, path, target="blend", method=["auto", "forest", "svr"], settings={"trees": 10})
    assert sent.status_code == 202
    trainings().filter(settings__method="svr").update(settings=trainings().last().settings | {"method": "gone"})
    researcher.work()
    auto, forest, failed = (client.get(run["url"]).json() for run in sent.json()["runs"])
    assert (failed["state"], failed["model"]) == ("failed", None)
    assert TrainedModel.objects.get(pk=forest["model"]).card["settings"]["trees"] == 10
    means = table(trainings().first(), "input/labels").set_index("clip")["label"]
    assert means.to_dict() == {f"clip{number}.wav": 8.5 if number > 5 else 1.5 for number in range(12)}
    assert client.get(auto["comparison"]).json()["summary"].startswith("2 models")
    assert "2 of 3 models trained" in researcher.read(rated) and "Open the comparison" in researcher.read(rated)


@pytest.mark.parametrize("most_checked", [1000, 10])
def test_what_cannot_be_trained_is_refused_before_a_run_is_queued(researcher, rated, monkeypatch, most_checked):  # noqa: F811
    monkeypatch.setitem(METHODS, "needy", Needy())
    monkeypatch.setattr(lessons, "MOST_CHECKED_ANSWERS", most_checked)
    refusals = {
        "only one class": {"target": "blend", "cut": 9.9},
        "too few independent groups": {"target": "truth", "groups": ["truth"]},
        "needs an extra": {"target": "blend", "method": "needy"},
        "names a file on the server": {"target": "blend", "method": "needy", "settings": {"weights": "w.pt"}},
        "predicts values, and “truth” holds classes": {"target": "truth", "method": ["auto", "svr"]},
        "“warmth” is no question": {"target": ["blend", "warmth"]},
        "whose labels are mean, scale, classes": {"target": "blend", "labels": "choice"},
        "no setting 'depth'": {"target": "blend", "settings": {"depth": 1}},
        "target: is needed": {},
    }
    for message, body in refusals.items():
        refused = post(researcher.client, f"studies/{rated.pk}/parts/1", **body)
        assert refused.status_code == 400 and message in refused.json()["detail"], message
    address = f"parts/{rated.parts.get().pk}/train/"
    again = researcher.press(rated, address, predict="classes:blend", cut="9.9")
    assert "There is only one class" in again and Form(again).values["cut"] == ["9.9"]
    assert "needy.weights" not in again
    assert not trainings().exists()
    assert post(researcher.client, f"studies/{rated.pk}/parts/1", target="blend", labels="scale").status_code == 202


def test_only_editors_train_and_the_schema_says_how(researcher, clips):
    viewer, outsider = member(Project.default(), "viewer"), member(Project.objects.create(name="Other"), "editor")
    study = researcher.create(clips)
    for path in (f"clip-sets/{clips.pk}", f"studies/{study.pk}/parts/1"):
        assert {post(client, path, target="truth").status_code for client in (viewer, outsider)} == {404}
        assert post(researcher.client, path, target="truth").status_code == 202
    assert post(researcher.client, f"studies/{study.pk}/parts/2", target="truth").status_code == 404
    assert "no answers" in post(researcher.client, f"studies/{study.pk}/parts/1", target="blend").json()["detail"]
    listed = viewer.get("/api/v1/methods/").json()["methods"]
    assert {method["name"] for method in listed} == set(METHODS) and listed[0]["name"] == "auto"
    assert not any(setting.get("local") for method in listed for setting in method["settings"].values())
    schema = researcher.client.get("/api/v1/schema/?format=json").json()
    assert "quality" in schema["components"]["schemas"]["TrainingOptions"]["properties"]


def test_exclusions_and_the_plans_rule_apply_to_every_scale(researcher, clips):
    study, address = simulated(researcher, clips, "timbre_pairs")
    study.parts.update(decisions={"simulated-003": {"keep": False, "reason": "Asleep"}})
    press_the_button(researcher, study, address)
    assert [run.settings["wanted"]["target"] for run in trainings()] == study.parts.get().design.question_names()
    target = planned(trainings().first()).target
    assert "Thurstone scale" in target.notes[0] and "simulated" in target.notice
    assert "“simulated-003” (Asleep)" in target.notes[-1] and "2 most distant" in target.notes[-1]
    researcher.press(study, address, cancel=trainings().first().settings["batch"])
    assert {run.state for run in trainings()} == {"cancelled"}


def test_the_button_sets_a_choices_right_answers_beside_its_listeners(researcher, clips):
    study, address = simulated(researcher, clips, "instrument")
    press_the_button(researcher, study, address)
    lesson, answers = planned(trainings().get()), study.parts.get().answers
    assert [example.label for example in lesson.examples] == ["flute", "oboe", "horn"] * 4
    assert lesson.target.judgements.right.sum() == answers.filter(extra__correct=True).count()
    assert len(lesson.target.judgements.right) == answers.count()


def test_the_button_learns_pianos_from_their_notes_with_the_joins_quality(researcher, tmp_path):
    notes = {"piano": "AB", "midi": sorted([40, 41, 60, 61, 80, 81] * 2), "Price": [900, 5000]}
    notes |= {"register": ["low"] * 4 + ["middle"] * 4 + ["high"] * 4, "simulated_overall": [0.1, 0.9]}
    clips = researcher.upload(contents(tones(tmp_path, 12, 0.3, **notes)))
    study, address = simulated(researcher, clips, "piano")
    press_the_button(researcher, study, address)
    lesson = planned(trainings().get())
    assert [example.sha256 for example in lesson.examples] == [clip.sha256 for clip in clips.clips.all()]
    assert link_groups([example.groups for example in lesson.examples]).tolist() == sorted([*range(6)] * 2)
    assert lesson.same_recording and lesson.target.worth["price"] == {"A": 900, "B": 5000}
    overall = study.parts.get().answers.filter(question="overall")
    for piano, quality in lesson.target.worth["quality"].items():
        given = overall.filter(stimulus__name=piano).values_list("number", flat=True)
        assert quality == pytest.approx(sum(given) / len(given))


def test_slices_of_a_recording_stay_together(researcher, clips):
    slices = plans.order(clips.project, "Slices", plans.splits(clips, "slices", 0.25))
    researcher.work()
    researcher.submit(slices, "train/", {"predict": "attribute:truth"})
    lesson = planned(trainings().get())
    assert link_groups([example.groups for example in lesson.examples]).tolist() == sorted([*range(12)] * 2)
    assert not lesson.same_recording


@pytest.mark.parametrize("name", METHODS)
def test_a_methods_untouched_settings_change_nothing(name):
    choice, posted = MethodChoice.of(METHODS[name]), QueryDict(mutable=True)
    shown = "".join(render_to_string("research/control.html", {"control": each}) for each in choice.settings.inputs)
    for key, values in Form(f'<div class="em">{shown}').values.items():
        posted.setlist(key, values)
    assert choice.read(posted) == {}


def test_the_form_offers_what_suits_the_target(page, researcher, rated):  # noqa: F811
    visit(page, researcher.url(rated, f"parts/{rated.parts.get().pk}/train/"))
    method = page.get_by_label("Learn by")
    expect(method.locator("[value=lda]")).to_be_disabled()
    expect(page.get_by_label("Cut", exact=True)).to_be_hidden()
    method.select_option("svr")
    page.get_by_label("Predict").select_option("classes:blend")
    expect(method).to_have_value("auto")
    method.select_option("forest")
    page.get_by_label("Cut", exact=True).fill("5")
    page.locator("[data-method=forest] summary", has_text="Settings").click()
    page.locator("[data-method=forest]").get_by_label("Trees").fill("12")
    page.get_by_label("instrument", exact=True).check()
    page.get_by_role("button", name="Train a model").click()
    page.get_by_text("Waiting for a worker").wait_for()
    settings = trainings().get().settings
    assert (settings["method"], settings["changed"]) == ("forest", {"trees": 12})
    assert (settings["wanted"]["cut"], settings["wanted"]["groups"]) == (5, ["instrument"])


def test_the_web_server_checks_a_request_without_heavy_libraries():
    script = """import sys, django
django.setup()
import earmark.urls, earmark_results.training.lessons
from earmark_analysis.errors import InputError
from earmark_analysis.learning.methods.registry import METHODS
for method in METHODS.values():
    method.in_words()
    try:
        method.check()
    except InputError:
        pass
assert not {"torch", "sklearn", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)

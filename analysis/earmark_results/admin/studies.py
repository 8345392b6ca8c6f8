"""Results on a study's page: a report for each part, and models trained on its ratings."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from earmark_analysis.errors import InputError
from earmark_results import asking
from earmark_results.admin import reports
from earmark_results.asking import TrainingOptions
from earmark_studies import editing
from earmark_studies.admin.base import show
from earmark_studies.admin.settings_form import SettingsForm
from earmark_studies.admin.studies import StudyAdmin
from earmark_studies.kinds import get_kind
from earmark_studies.models import Listener, Part, Run, Study


def is_pilot(study: Study) -> bool:
    """Results come from simulated listeners until a real one has answered."""
    return not editing.has_real_answers(study)


def analysed_part(study: Study, pk: int) -> Part:
    part = get_object_or_404(study.parts, pk=pk)
    if not get_kind(part.kind).analysis:
        raise InputError(f"{part} has no report of its own.")
    return part


def _scales(part: Part) -> list[str]:
    return list(get_kind(part.kind).analysis_options(part.design).get("scales", ()))


def _training_defaults(part: Part, question: str) -> dict[str, Any]:
    """The cut that the researcher chose, or else the one in the study's plan. Without either, it is proposed."""
    planned = get_kind(part.kind).analysis_options(part.design).get("cuts", {}).get(question)
    chosen = asking.last_options(part)
    cut = planned if chosen.get("cut") is None else chosen["cut"]
    return {"question": question, "cut": cut, "max_sd": chosen.get("max_sd")}


def results(request: HttpRequest, study: Study) -> tuple[str, dict[str, Any]]:
    pilot = is_pilot(study)
    heard = not pilot or study.sessions.filter(listener=Listener.SIMULATED).exists()
    parts = []
    for part in study.parts.all() if heard else ():
        if get_kind(part.kind).analysis:
            shown = reports.report_context(part, f"../parts/{part.pk}/", simulated=pilot)
            proposed = shown["report"].result.get("cut", []) if shown["report"] else []
            if scales := _scales(part):
                cuts = [row["proposed_cut"] for row in proposed if row["question"] == scales[0]]
                shown["training"] = _training_defaults(part, scales[0]) | {"proposed": cuts[0] if cuts else None}
            trainings = asking.runs_of(part, "train").filter(settings__simulated=pilot).select_related("model")
            shown["described"] = asking.runs_of(part, "describe").defer("settings", "files").first()
            parts.append(shown | {"part": part, "trainings": trainings.defer(*Run.BULKY, "model__card")[:3]})
    earlier = study.runs.filter(job__in=["report", "train"], state=Run.State.DONE, settings__simulated=True)
    pilots = [] if pilot else earlier.defer(*Run.BULKY)[:4]
    return "research/results.html", {"pilot": pilot, "heard": heard, "parts": parts, "pilots": pilots}


StudyAdmin.panels.append(results)


@StudyAdmin.page("parts/<int:part>/report/", post_only=True)
def report(request: HttpRequest, study: Study, part: int) -> None:
    asking.ask_for_report(analysed_part(study, part), simulated=is_pilot(study))


@StudyAdmin.page("parts/<int:part>/options/")
def report_options(request: HttpRequest, study: Study, part: int) -> HttpResponse | None:
    return reports.options_page(request, study, analysed_part(study, part), simulated=is_pilot(study))


@StudyAdmin.page("parts/<int:part>/exclusions/")
def exclusions(request: HttpRequest, study: Study, part: int) -> HttpResponse | None:
    return reports.exclusions_page(request, study, analysed_part(study, part), simulated=is_pilot(study))


@StudyAdmin.page("parts/<int:part>/train/")
def train(request: HttpRequest, study: Study, part: int) -> HttpResponse | None:
    found = analysed_part(study, part)
    if not (scales := _scales(found)):
        raise InputError(f"{found} has no ratings to train on.")
    choices = {"question": [(name, name) for name in scales]}
    form = SettingsForm(request, TrainingOptions, _training_defaults(found, scales[0]), choices=choices)
    if form.value:
        asking.ask_for_model(found, form.value, simulated=is_pilot(study))
        return None
    intro = "The model learns to tell clips rated above the cut from those below it, from their audio alone."
    return show(request, "form", study, "Train a model", form=form, intro=intro, submit="Train a model")

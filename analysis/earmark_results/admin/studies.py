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

_METHODS = [
    (name + suffix, f"{title} of {values} MFCCs")
    for name, title in (("lda", "LDA"), ("pca", "PCA"), ("tsne", "t-SNE"))
    for suffix, values in (("", "raw"), ("_z", "z-scored"))
]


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


def _training(part: Part, scales: list[str], report: Run | None) -> dict[str, Any]:
    """For the one button. `usual` says which cut an empty input stands for."""
    proposed = {row["question"]: row["proposed_cut"] for row in (report.result.get("cut", []) if report else [])}
    usual = "As in the report"
    if len(scales) == 1 and (cut := asking.keywords_of(part).get("cuts", {}).get(scales[0])) is not None:
        usual = f"{cut:g}, as set"
    elif len(scales) == 1:
        usual = "Proposed" if proposed.get(scales[0]) is None else f"{proposed[scales[0]]:.2f}, proposed"
    return {"questions": scales, "usual": usual}


def results(request: HttpRequest, study: Study) -> tuple[str, dict[str, Any]]:
    pilot = is_pilot(study)
    heard = not pilot or study.sessions.filter(listener=Listener.SIMULATED).exists()
    parts = []
    for part in study.parts.all() if heard else ():
        if analysis := get_kind(part.kind).analysis:
            shown = reports.report_context(part, f"../parts/{part.pk}/", analysis, simulated=pilot)
            if scales := _scales(part):
                shown["training"] = _training(part, scales, shown["report"])
            trainings = asking.runs_of(part, "train").filter(settings__simulated=pilot).select_related("model")
            descriptions = asking.runs_of(part, "describe").filter(settings__simulated=pilot)
            shown["described"] = described = descriptions.defer("files").first()
            if described and shown["report"] and described.settings["report"] != shown["report"].pk:
                shown["described_outdated"] = "Its correlations are with an earlier report."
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
    found = analysed_part(study, part)
    facts = get_kind(found.kind).analysis, _scales(found), found.clip_set.attribute_names() if found.clip_set else []
    return reports.options_page(request, study, found, *facts, simulated=is_pilot(study))


@StudyAdmin.page("parts/<int:part>/exclusions/")
def exclusions(request: HttpRequest, study: Study, part: int) -> HttpResponse | None:
    return reports.exclusions_page(request, study, analysed_part(study, part), simulated=is_pilot(study))


@StudyAdmin.page("parts/<int:part>/train/")
def train(request: HttpRequest, study: Study, part: int) -> HttpResponse | None:
    found = analysed_part(study, part)
    if not (scales := _scales(found)):
        raise InputError(f"{found} has no ratings to train on.")
    choices = {"question": [(name, name) for name in scales], "method": _METHODS}
    form = SettingsForm(request, TrainingOptions, choices=choices)
    if form.value:
        asking.ask_for_model(found, form.value, simulated=is_pilot(study))
        return None
    intro = "The model learns to tell clips rated above the cut from those below it, from their audio alone."
    return show(request, "form", study, "Train a model", form=form, intro=intro, submit="Train a model")

"""Results on a study's page: a report for each part, and models trained on it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from earmark_analysis.errors import InputError
from earmark_results import asking
from earmark_results.admin import reports, training
from earmark_studies import editing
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


def results(request: HttpRequest, study: Study) -> tuple[str, dict[str, Any]]:
    pilot = is_pilot(study)
    heard = not pilot or study.sessions.filter(listener=Listener.SIMULATED).exists()
    parts = []
    for part in study.parts.all() if heard else ():
        if analysis := get_kind(part.kind).analysis:
            shown = reports.report_context(part, f"../parts/{part.pk}/", analysis, simulated=pilot)
            shown["training"] = training.button(part, shown["report"])
            shown["trainings"] = training.latest(asking.runs_of(part, "train").filter(settings__simulated=pilot))
            descriptions = asking.runs_of(part, "describe").filter(settings__simulated=pilot)
            shown["described"] = described = descriptions.defer("files").first()
            if described and shown["report"] and described.settings["report"] != shown["report"].pk:
                shown["described_outdated"] = "Its correlations are with an earlier report."
            parts.append(shown | {"part": part})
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
    found, pilot = analysed_part(study, part), is_pilot(study)
    return training.page(request, study, found, reports.last_report(found, simulated=pilot), simulated=pilot)

"""What a study's part and an imported table share: their report, its options, and who is excluded from it."""

from typing import Any

from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_results import asking
from earmark_results.asking import ReportOptions, Source
from earmark_studies.admin.base import show
from earmark_studies.admin.settings_form import SettingsForm
from earmark_studies.models import Run

LISTENERS_PER_PAGE = 200


def last_report(source: Source, *, simulated: bool = False) -> Run | None:
    done = asking.runs_of(source, "report").filter(state=Run.State.DONE)
    return (done.filter(settings__simulated=simulated) if source._meta.model_name == "part" else done).first()


def report_context(source: Source, base: str, *, simulated: bool = False) -> dict[str, Any]:
    """For `research/report.html`. `base` is the address under which the source's pages lie."""
    latest, done = asking.runs_of(source, "report").first(), last_report(source, simulated=simulated)
    return {"base": base, "report": done, "attempt": latest if latest and latest.state != Run.State.DONE else None}


def options_page(request: HttpRequest, row: Model, source: Source, *, simulated: bool = False) -> HttpResponse | None:
    done = last_report(source, simulated=simulated)
    attributes = [("", "Automatic"), *((name, name) for name in (done.result["attributes"] if done else []))]
    form = SettingsForm(request, ReportOptions, asking.last_options(source), choices={"attribute": attributes})
    if form.value:
        asking.ask_for_report(source, form.value, simulated=simulated)
        return None
    return show(request, "form", row, "Report options", form=form, submit="Make the report")


def exclusions_page(
    request: HttpRequest, row: Model, source: Source, *, simulated: bool = False
) -> HttpResponse | None:
    done = last_report(source, simulated=simulated)
    if done is None:
        raise InputError("Make the report first. It screens the listeners.")
    listeners = sorted(
        done.result["listeners"], key=lambda found: (not (found["flags"] or found["reason"]), found["listener"])
    )
    page = Paginator(listeners, LISTENERS_PER_PAGE).get_page(request.GET.get("page"))
    if request.method != "POST":
        rows = [(found, source.decisions.get(found["listener"])) for found in page]
        return show(request, "exclusions", row, "Exclusions", page=page, rows=rows)
    with transaction.atomic():
        source.refresh_from_db(from_queryset=type(source).objects.select_for_update())  # type: ignore[arg-type]
        _record(request, source.decisions, {found["listener"] for found in listeners})
        source.save(update_fields=["decisions"])
        asking.ask_for_report(source, simulated=simulated)
    return None


def _record(request: HttpRequest, decisions: dict[str, Any], known: set[str]) -> None:
    columns = (request.POST.getlist(name) for name in ("listener", "decision", "reason"))
    for listener, decision, reason in zip(*columns, strict=False):
        made = {"keep": decision == "keep", "reason": reason.replace("\0", "").strip()[:500]}
        if listener not in known or decision not in ("keep", "exclude"):
            decisions.pop(listener, None)
        elif decision == "exclude" and not made["reason"]:
            raise InputError(f"Nothing was changed: give a reason for excluding {listener}. The report states it.")
        elif not made.items() <= decisions.get(listener, {}).items():
            decisions[listener] = made | {"by": request.user.get_username(), "at": timezone.now().isoformat()}

"""What a study's part and an imported table share: their report, its options, and who is excluded from it."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_results import asking
from earmark_results.asking import Source
from earmark_results.options import options_for
from earmark_studies.admin.base import show
from earmark_studies.admin.settings_form import SettingsForm
from earmark_studies.listening.trials import PRACTICE
from earmark_studies.models import Listener, Part, Run
from earmark_studies.wording import some

LISTENERS_PER_PAGE = 200


def last_report(source: Source, *, simulated: bool = False) -> Run | None:
    done = asking.runs_of(source, "report").filter(state=Run.State.DONE)
    return (done.filter(settings__simulated=simulated) if isinstance(source, Part) else done).first()


def report_context(source: Source, base: str, analysis: str | None, *, simulated: bool = False) -> dict[str, Any]:
    """For `research/report.html`. `base` is the address under which the source's pages lie."""
    latest = asking.runs_of(source, "report").defer(*Run.BULKY).first()
    shown = {"base": base, "attempt": latest if latest and latest.state != Run.State.DONE else None}
    if done := last_report(source, simulated=simulated):
        chosen = options_for(analysis).model_validate(done.settings["options"])
        return shown | {"report": done, "outdated": _outdated(source, done), "chosen": chosen.said()}
    return shown | {"report": None}


def _outdated(source: Source, report: Run) -> str:
    """Why the report is not the one that would be made now."""
    if isinstance(source, Part):
        listener = Listener.SIMULATED if report.settings["simulated"] else Listener.REAL
        later = source.answers.filter(pk__gt=report.result["last_answer"], session__listener=listener)
        if later.exclude(role=PRACTICE).exists():
            return "More answers have arrived since it was made."
    if report.settings["decisions"] != source.decisions:
        return "The exclusions have changed since it was made."
    return "The options have changed since it was made." * (report.settings["options"] != asking.last_options(source))


def options_page(
    request: HttpRequest,
    row: Model,
    source: Source,
    analysis: str | None,
    questions: Sequence[str],
    attributes: Sequence[str],
    *,
    simulated: bool = False,
) -> HttpResponse | None:
    model, stored = options_for(analysis), asking.last_options(source)
    if "classes" in model.model_fields and not stored.get("classes"):
        stored["classes"] = [{}]
    choices = {"attribute": attribute_choices(attributes), "question": [(name, name) for name in questions]}
    form = SettingsForm(request, model, stored, choices=choices)
    if form.value:
        asking.ask_for_report(source, form.value, simulated=simulated)
        return None
    return show(request, "form", row, "Report options", form=form, submit="Make the report")


def attribute_choices(names: Sequence[str]) -> list[tuple[str, str]]:
    return [("", "Automatic"), *((name, name) for name in names if not name.startswith("simulated_"))]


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
    typed = {
        listener: (decision, reason.replace("\0", "").strip()[:500])
        for listener, decision, reason in zip(
            *map(request.POST.getlist, ("listener", "decision", "reason")), strict=False
        )
    }
    unexplained = [listener for listener, (decision, reason) in typed.items() if decision == "exclude" and not reason]
    undecided = [name for name, (decision, reason) in typed.items() if reason and not decision]
    undecided = [name for name in undecided if name not in source.decisions]
    if request.method == "POST" and not unexplained and not undecided:
        with transaction.atomic():
            source.refresh_from_db(from_queryset=type(source).objects.select_for_update())  # type: ignore[arg-type]
            _record(request, source.decisions, typed)
            source.save(update_fields=["decisions"])
            asking.ask_for_report(source, simulated=simulated)
        return None
    rows = []
    for found in page:
        made = source.decisions.get(found["listener"])
        recorded = ("keep" if made["keep"] else "exclude", made["reason"]) if made else ("", "")
        rows.append((found, made, *typed.get(found["listener"], recorded)))
    faults = {"unexplained": some(unexplained), "undecided": some(undecided)}
    return show(request, "exclusions", row, "Exclusions", page=page, rows=rows, **faults)


def _record(request: HttpRequest, decisions: dict[str, Any], typed: dict[str, tuple[str, str]]) -> None:
    for listener, (decision, reason) in typed.items():
        made = {"keep": decision == "keep", "reason": reason}
        if decision not in ("keep", "exclude"):
            decisions.pop(listener, None)
        elif not made.items() <= decisions.get(listener, {}).items():
            decisions[listener] = made | {"by": request.user.get_username(), "at": timezone.now().isoformat()}

"""Asking workers for reports and descriptors. The admin and the demo go through here."""

from typing import Any

from django.db.models import QuerySet

from earmark_analysis.descriptors.choices import Choices
from earmark_results.models import ImportedTable
from earmark_results.options import ReportOptions, options_for
from earmark_studies.kinds import get_kind
from earmark_studies.models import ClipSet, Part, Run
from earmark_studies.runs import queue

Source = Part | ImportedTable
"""Where answers come from."""


def runs_of(source: Source, job: str) -> QuerySet[Run]:
    """Runs on an earlier design of the study, whose simulated listeners are gone, do not count."""
    if isinstance(source, ImportedTable):
        return source.runs.filter(job=job)
    return source.study.runs.filter(job=job, settings__part=source.pk, settings__revision=source.study.revision)


def last_options(source: Source) -> dict[str, Any]:
    return runs_of(source, "report").values_list("settings__options", flat=True).first() or {}


def keywords_of(part: Part, options: dict[str, Any]) -> dict[str, Any]:
    """What the part's analysis is given: the study's plan, overridden by a report's `options`."""
    kind = get_kind(part.kind)
    return options_for(kind.analysis).model_validate(options).over(kind.analysis_options(part.design))


def ask_for_report(source: Source, options: ReportOptions | None = None, *, simulated: bool = False) -> Run:
    """Without `options`, those of the last report."""
    settings = {"options": options.stored() if options else last_options(source), "decisions": source.decisions}
    queue.cancel(runs_of(source, "report"))
    if isinstance(source, ImportedTable):
        return queue.enqueue(
            "report", f"Report on {source}", source.project, settings | {"table": source.pk, "layout": source.layout}
        )
    return enqueue_for("report", f"Report on {title_of(source)}", source, settings | {"simulated": simulated})


def ask_for_reading(table: ImportedTable) -> Run:
    table.runs.filter(job="read").delete()
    return queue.enqueue("read", f"Read {table}", table.project, {"table": table.pk, "layout": table.layout})


def ask_for_descriptors(
    source: ClipSet | Part, choices: Choices, attribute: str | None, report: Run | None = None
) -> Run:
    """Of a set's clips as uploaded, or of a part's as heard, with the ratings and the space in its `report`."""
    choices.descriptors()  # refuses settings that do not fit together
    settings: dict[str, Any] = {"options": choices.model_dump(), "attribute": attribute}
    if isinstance(source, ClipSet):
        return queue.enqueue("describe", f"Describe the audio of {source}", source, settings)
    settings |= {"report": report and report.pk, "simulated": bool(report and report.settings["simulated"])}
    return enqueue_for("describe", f"Describe the audio of {title_of(source)}", source, settings)


def enqueue_for(job: str, title: str, part: Part, settings: dict[str, Any]) -> Run:
    title = title[:270] + " (simulated listeners)" * settings["simulated"]
    return queue.enqueue(job, title, part.study, settings | {"part": part.pk, "revision": part.study.revision})


def title_of(part: Part) -> str:
    return f"{part.study}, part {part.number}" if part.study.parts.count() > 1 else str(part.study)

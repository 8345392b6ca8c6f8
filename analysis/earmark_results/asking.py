"""Asking workers for reports and models. The admin and the demo go through here."""

from typing import Any, Literal

from django.db.models import QuerySet
from pydantic import Field

from earmark_analysis.descriptors.choices import Choices
from earmark_results.models import ImportedTable
from earmark_results.options import ReportOptions, options_for
from earmark_studies.design.fields import Settings
from earmark_studies.kinds import get_kind
from earmark_studies.models import ClipSet, Part, Run
from earmark_studies.runs import queue

Source = Part | ImportedTable
"""Where answers come from."""


class TrainingOptions(Settings):
    question: str = Field(title="Question")
    cut: float | None = Field(
        None,
        title="Cut",
        description="The mean rating that divides the two classes. If empty, as in the report: the question's cut if "
        "one was set, or else the dip in the density of clip means.",
    )
    max_sd: float | None = Field(
        None, gt=0, title="Keep clips with an SD under", description="If empty, as in the report."
    )
    method: Literal["lda", "lda_z", "pca", "pca_z", "tsne", "tsne_z"] = Field(
        "lda",
        title="Method",
        description="The projection of the MFCCs that is stored. The report compares them all.",
    )


def runs_of(source: Source, job: str) -> QuerySet[Run]:
    """Runs on an earlier design of the study, whose simulated listeners are gone, do not count."""
    if isinstance(source, ImportedTable):
        return source.runs.filter(job=job)
    return source.study.runs.filter(job=job, settings__part=source.pk, settings__revision=source.study.revision)


def last_options(source: Source) -> dict[str, Any]:
    return runs_of(source, "report").values_list("settings__options", flat=True).first() or {}


def keywords_of(part: Part) -> dict[str, Any]:
    """What the part's analysis is given: the study's plan, overridden by the options of the last report."""
    kind = get_kind(part.kind)
    return options_for(kind.analysis).model_validate(last_options(part)).over(kind.analysis_options(part.design))


def ask_for_report(source: Source, options: ReportOptions | None = None, *, simulated: bool = False) -> Run:
    """Without `options`, those of the last report."""
    settings = {"options": options.stored() if options else last_options(source), "decisions": source.decisions}
    queue.cancel(runs_of(source, "report"))
    if isinstance(source, ImportedTable):
        return queue.enqueue(
            "report", f"Report on {source}", source.project, settings | {"table": source.pk, "layout": source.layout}
        )
    return _enqueue("report", f"Report on {title_of(source)}", source, settings | {"simulated": simulated})


def ask_for_reading(table: ImportedTable) -> Run:
    table.runs.filter(job="read").delete()
    return queue.enqueue("read", f"Read {table}", table.project, {"table": table.pk, "layout": table.layout})


def ask_for_model(part: Part, options: TrainingOptions, *, simulated: bool = False) -> Run:
    """What `options` leave empty is as in the report, for that question."""
    report = keywords_of(part)
    usual = {name: report.get(key, {}).get(options.question) for name, key in (("cut", "cuts"), ("max_sd", "max_sd"))}
    settings = {"simulated": simulated, "decisions": part.decisions, "exclude_distant": report.get("exclude_distant")}
    settings["options"] = usual | options.model_dump(exclude_none=True)
    return _enqueue("train", f"Train a model of “{options.question}” from {part.study}", part, settings)


def ask_for_descriptors(
    source: ClipSet | Part, choices: Choices, attribute: str | None, report: Run | None = None
) -> Run:
    """Of a set's clips as uploaded, or of a part's as heard, with the ratings and the space in its `report`."""
    choices.descriptors()  # refuses settings that do not fit together
    settings: dict[str, Any] = {"options": choices.model_dump(), "attribute": attribute}
    if isinstance(source, ClipSet):
        return queue.enqueue("describe", f"Describe the audio of {source}", source, settings)
    settings |= {"report": report and report.pk, "simulated": bool(report and report.settings["simulated"])}
    return _enqueue("describe", f"Describe the audio of {title_of(source)}", source, settings)


def _enqueue(job: str, title: str, part: Part, settings: dict[str, Any]) -> Run:
    title = title[:270] + " (simulated listeners)" * settings["simulated"]
    return queue.enqueue(job, title, part.study, settings | {"part": part.pk, "revision": part.study.revision})


def title_of(part: Part) -> str:
    return f"{part.study}, part {part.number}" if part.study.parts.count() > 1 else str(part.study)

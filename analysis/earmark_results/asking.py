"""Asking workers for reports and models. The admin and the demo go through here."""

from typing import Any, Literal

from django.db.models import QuerySet
from pydantic import Field

from earmark_analysis.descriptors.choices import Choices
from earmark_results.models import ImportedTable
from earmark_studies.design.fields import Settings
from earmark_studies.models import ClipSet, Part, Run
from earmark_studies.runs import queue

Source = Part | ImportedTable
"""Where answers come from."""


class ReportOptions(Settings):
    """Each applies where the analysis has a use for it."""

    attribute: str | None = Field(
        None, title="Clip attribute", description="Colours the plots, and is the first by which clips are compared."
    )
    cut: float | None = Field(
        None, title="Cut", description="The mean rating that divides two classes. If empty, the report proposes one."
    )
    max_sd: float | None = Field(None, gt=0, title="Keep clips with an SD under", description="For the two classes.")
    target_reliability: float | None = Field(
        None, gt=0, lt=1, title="Reliability wanted", description="The report says how many listeners it needs."
    )
    exclude_distant: int | None = Field(
        None, ge=0, le=20, title="Most distant listeners to exclude", description="If empty, as the study's plan says."
    )


class TrainingOptions(Settings):
    question: str = Field(title="Question")
    cut: float | None = Field(
        None,
        title="Cut",
        description="The mean rating that divides the two classes. If empty, the dip in the density of clip means.",
    )
    max_sd: float | None = Field(
        None, gt=0, title="Keep clips with an SD under", description="If empty, as in the report."
    )
    method: Literal["lda", "lda_z", "pca", "pca_z", "tsne", "tsne_z"] = Field(
        "lda", title="Method", description="The projection of the MFCCs that is stored. The report compares them all."
    )


def runs_of(source: Source, job: str) -> QuerySet[Run]:
    if isinstance(source, ImportedTable):
        return source.runs.filter(job=job)
    return source.study.runs.filter(job=job, settings__part=source.pk)


def last_options(source: Source) -> dict[str, Any]:
    return runs_of(source, "report").values_list("settings__options", flat=True).first() or {}


def ask_for_report(source: Source, options: ReportOptions | None = None, *, simulated: bool = False) -> Run:
    """Without `options`, those of the last report."""
    settings = {"options": options.stored() if options else last_options(source), "decisions": source.decisions}
    queue.cancel(runs_of(source, "report"))
    if isinstance(source, ImportedTable):
        return queue.enqueue(
            "report", f"Report on {source}", source.project, settings | {"table": source.pk, "layout": source.layout}
        )
    settings |= {"part": source.pk, "simulated": simulated}
    return queue.enqueue("report", f"Report on {title_of(source)}", source.study, settings)


def ask_for_reading(table: ImportedTable) -> Run:
    table.runs.filter(job="read").delete()
    return queue.enqueue("read", f"Read {table}", table.project, {"table": table.pk, "layout": table.layout})


def ask_for_model(part: Part, options: TrainingOptions, *, simulated: bool = False) -> Run:
    settings = {"part": part.pk, "simulated": simulated, "decisions": part.decisions, "options": options.stored()}
    settings["exclude_distant"] = last_options(part).get("exclude_distant")
    return queue.enqueue("train", f"Train a model of “{options.question}” from {part.study}", part.study, settings)


def ask_for_descriptors(
    source: ClipSet | Part, choices: Choices, attribute: str | None, report: Run | None = None
) -> Run:
    """Of a set's clips as uploaded, or of a part's as heard, with the ratings and the space in its `report`."""
    choices.descriptors()  # refuses settings that do not fit together
    settings: dict[str, Any] = {"options": choices.model_dump(), "attribute": attribute}
    if isinstance(source, ClipSet):
        return queue.enqueue("describe", f"Describe the audio of {source}", source, settings)
    settings |= {"part": source.pk, "report": report and report.pk}
    return queue.enqueue("describe", f"Describe the audio of {title_of(source)}", source.study, settings)


def title_of(part: Part) -> str:
    return f"{part.study}, part {part.number}" if part.study.parts.count() > 1 else str(part.study)

"""Training in the admin: the one button, the form, and the runs that they led to."""

from itertools import groupby, islice
from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse

from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import MOST_MODELS
from earmark_results.admin.training_form import TrainingForm
from earmark_results.training import clips, offers
from earmark_results.training.clips import Source
from earmark_results.training.requests import ask_for_models, batch_of, conclude, questions_of
from earmark_studies.admin.base import show
from earmark_studies.admin.clips import ClipSetAdmin
from earmark_studies.models import ClipSet, Part, Run
from earmark_studies.runs import queue

MOST_SHOWN = 3


def button(part: Part, report: Run | None) -> dict[str, Any]:
    """Empty if the part's answers give no labels."""
    if not questions_of(part):
        return {}
    offered, cut = offers.of_design(part), offers.cut_of(part, report)
    return {"offers": offered, "usual": offers.usual(part, offered, report), "cut": cut or "As in the report"}


def latest(trainings: QuerySet[Run]) -> list[dict[str, Any]]:
    """For `research/trainings.html`: the last few requests, each with its runs and their comparison."""
    rows = trainings.select_related("model").defer("result", "files", "versions", "model__card")
    batches = groupby(rows[: MOST_SHOWN * MOST_MODELS], lambda run: run.settings.get("batch", run.pk))
    found = []
    for key, own in islice(batches, MOST_SHOWN):
        runs = list(own)[::-1]
        found.append(
            {
                "key": key,
                "runs": runs,
                "done": sum(run.state == Run.State.DONE for run in runs),
                "failed": sum(run.state == Run.State.FAILED for run in runs),
                "active": any(run.active for run in runs),
                "progress": sum(run.progress if run.active else 1 for run in runs) / len(runs),
                "comparison": batch_of(runs[0], "compare").defer(*Run.BULKY).first() if len(runs) > 1 else None,
            }
        )
    return found


def page(
    request: HttpRequest, row: Model, source: Source, report: Run | None = None, *, simulated: bool = False
) -> HttpResponse | None:
    if batch := request.POST.get("cancel"):
        owner = source.study if isinstance(source, Part) else source
        runs = owner.runs.filter(job="train", settings__batch=batch.replace("\0", ""))
        queue.cancel(runs)
        if last := runs.first():
            conclude(last)
        return None
    rows = clips.for_attributes(source)
    if not (offered := offers.everything(source, rows)):
        raise InputError("There is nothing to predict yet. Give the clips attributes with a clips table.")
    rated = questions_of(source) if any(offer.labels == "mean" for offer in offered) else []
    form = TrainingForm(offered, offers.usual(source, offered, report), clips.names_of(rows), rated)
    if request.method == "POST":
        try:
            ask_for_models(source, form.read(request.POST), simulated=simulated)
        except InputError as error:
            form.error = str(error)
        else:
            return None
    form_page = {"form": form, "simulated": simulated and isinstance(source, Part)}
    cut = offers.cut_of(source, report) if isinstance(source, Part) else ""
    return show(request, "training", row, "Train a model", cut=cut, **form_page)


def _panel(request: HttpRequest, clip_set: ClipSet) -> tuple[str, dict[str, Any]]:
    return "research/clip_set_training.html", {"trainings": latest(clip_set.runs.filter(job="train"))}


ClipSetAdmin.panels.append(_panel)


@ClipSetAdmin.page("train/")
def train(request: HttpRequest, clip_set: ClipSet) -> HttpResponse | None:
    return page(request, clip_set, clip_set)

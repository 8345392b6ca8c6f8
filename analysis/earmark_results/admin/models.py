"""Trained models: their scores, their files, and their classes for new audio."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from earmark_analysis.errors import InputError
from earmark_results.models import TrainedModel
from earmark_studies.admin.base import ScopedAdmin, show
from earmark_studies.clips import uploads
from earmark_studies.models import randoms
from earmark_studies.runs import queue
from earmark_studies.wording import plural


@admin.register(TrainedModel)
class TrainedModelAdmin(ScopedAdmin):
    list_display = ("title", "summary", "trained")
    list_select_related = ("run",)

    @admin.display(description="Score")
    def summary(self, model: TrainedModel) -> str:
        return f"{'From simulated listeners. ' * bool(model.card['notice'])}{model.card['summary']}"

    @admin.display(description="Trained")
    def trained(self, model: TrainedModel) -> Any:
        return model.run.ended_at

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def detail(self, request: HttpRequest, row: TrainedModel) -> HttpResponse:
        return show(request, "model", row, card=row.card, run=row.run, prediction=row.runs.first())

    def delete_model(self, request: HttpRequest, obj: TrainedModel) -> None:
        obj.run.delete()


@TrainedModelAdmin.page("predict/", post_only=True)
def predict(request: HttpRequest, model: TrainedModel) -> None:
    if not (files := request.FILES.getlist("files")):
        raise InputError("Choose one or more audio files.")
    batch = randoms.key()
    uploads.receive(None, batch, ((str(file.name), file) for file in files))
    queue.enqueue(
        "predict", f"Classify {plural(len(files), 'file')}", model.run.project, {"model": model.pk, "batch": batch}
    )

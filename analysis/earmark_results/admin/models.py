"""Trained models: their scores and files, predictions for new audio, comparisons, and their published pages."""

from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect

from earmark_analysis.errors import InputError
from earmark_analysis.learning import worth
from earmark_analysis.learning.card import rounded
from earmark_results import stored
from earmark_results.admin.predictions import shown_files
from earmark_results.comparing import ask_for_comparison
from earmark_results.models import TrainedModel
from earmark_results.predicting import ask_for_predictions
from earmark_results.published.texts import PageTexts, change_texts, link_to
from earmark_studies import access
from earmark_studies.admin.base import ScopedAdmin, complain, find, show
from earmark_studies.admin.settings_form import SettingsForm
from earmark_studies.models import Run

MODELS_PER_PAGE = 50
COMPARISONS_SHOWN = 5


@admin.register(TrainedModel)
class TrainedModelAdmin(ScopedAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """A POST compares the ticked models."""
        if request.method == "POST":
            try:
                ask_for_comparison(
                    [find(request, TrainedModel, pk, edit=True) for pk in request.POST.getlist("models")]
                )
            except InputError as error:
                complain(request, error)
            return redirect(request.get_full_path())
        rows = self.get_queryset(request).select_related("run")
        page = Paginator(rows, MODELS_PER_PAGE).get_page(request.GET.get("page"))
        return show(
            request,
            "models",
            TrainedModel,
            "Models",
            page=page,
            rows=[(row, row.read_card()) for row in page],
            comparisons=access.reachable(request.user, Run).filter(job="compare")[:COMPARISONS_SHOWN],
            editor=access.may_create(request.user),
        )

    def detail(self, request: HttpRequest, row: TrainedModel) -> HttpResponse:
        card, prediction = row.read_card(), row.runs.first()
        return show(
            request,
            "model",
            row,
            card=card,
            run=row.run,
            link=link_to(request, row),
            trust=[worth.accuracy_in_words(card, name) for name in card.worth],
            classes=[(label, [rounded(numbers[label]) for numbers in card.worth.values()]) for label in card.classes],
            prediction=prediction,
            files=prediction and shown_files(prediction),
        )

    def consequences(self, row: TrainedModel) -> list[str]:
        page = ["Its published page."] * bool(row.page_key)
        return ["Its report, its predictions and the comparisons that it is in.", *page]

    def delete_model(self, request: HttpRequest, obj: TrainedModel) -> None:
        obj.run.delete()


@TrainedModelAdmin.page("download/")
def download(request: HttpRequest, model: TrainedModel) -> StreamingHttpResponse:
    return stored.download(model)


@TrainedModelAdmin.page("predict/", post_only=True)
def predict(request: HttpRequest, model: TrainedModel) -> None:
    ask_for_predictions(model, request.FILES.getlist("files"), notes="notes" in request.POST)


@TrainedModelAdmin.page("worth/")
def change_worth(request: HttpRequest, model: TrainedModel) -> HttpResponse | None:
    if not (classes := model.card["classes"]):
        raise InputError("Only a model of classes has qualities and prices.")
    rows, refusal = _worth_rows(model), None
    if request.method == "POST":
        rows = [
            (label, {name: request.POST.get(f"{name}.{at}", "").strip() for name in worth.NAMES})
            for at, label in enumerate(classes)
        ]
        try:
            stored.change_worth(model, {name: _numbers(rows, name) for name in worth.NAMES})
            messages.success(request, "Saved. New predictions and downloads use these numbers.")
            return None
        except InputError as error:
            refusal = error
    return show(request, "model_worth", model, "Qualities and prices", classes=rows, refusal=refusal)


def _worth_rows(model: TrainedModel) -> list[tuple[str, dict[str, str]]]:
    """Each class with its numbers as text. They lose no digit, so saving them untouched changes nothing."""
    known = model.card["worth"]
    return [
        (label, {name: repr(known[name][label]).removesuffix(".0") if name in known else "" for name in worth.NAMES})
        for label in model.card["classes"]
    ]


def _numbers(rows: list[tuple[str, dict[str, str]]], name: str) -> dict[str, float] | None:
    try:
        return {label: float(typed[name]) for label, typed in rows if typed[name]} or None
    except ValueError:
        raise InputError(f"Every {name} must be a number, such as 6.5.") from None


@TrainedModelAdmin.page("publish/")
def publish(request: HttpRequest, model: TrainedModel) -> HttpResponse | None:
    form = SettingsForm(request, PageTexts, model.page, languages=("en", "zh"))
    if form.value:
        change_texts(model, form.value)
        model.publish()
        return None
    intro = (
        "Anyone with the link can record or upload a sound. They see these texts, the name of the target, the classes "
        "with their qualities and prices, and the leading score. They see no clip and no report."
    )
    submit = "Save" if model.page_key else "Publish"
    return show(request, "form", model, "Its public page", form=form, intro=intro, submit=submit)


@TrainedModelAdmin.page("unpublish/", post_only=True)
def unpublish(request: HttpRequest, model: TrainedModel) -> None:
    model.unpublish()
    messages.success(request, "The page has been withdrawn, and its link no longer works.")

"""The researcher's API for using trained models."""

from datetime import datetime
from typing import Any

from django.http import StreamingHttpResponse
from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, ConfigDict, Field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from earmark_analysis.errors import InputError
from earmark_analysis.learning.card import Card, Score
from earmark_results import stored
from earmark_results.api import ResearcherView, _state
from earmark_results.comparing import ask_for_comparison
from earmark_results.models import TrainedModel
from earmark_results.predicting import ask_for_predictions
from earmark_results.published.texts import PageTexts, change_texts, link_to
from earmark_studies import access
from earmark_studies.admin.base import find
from earmark_studies.design.errors import validate


class ModelSummary(BaseModel):
    id: int
    url: str
    title: str
    target: str
    method: str
    notice: str = Field(description="A banner, such as that the listeners are simulated.")
    score: Score = Field(description="The leading held-out score.")
    trained_at: datetime | None
    page: str | None = Field(description="The published page, if there is one.")


class ModelList(BaseModel):
    models: list[ModelSummary]


class ModelDetail(ModelSummary):
    download: str = Field(description="The model's folder, as a zip.")
    run: str = Field(description="The run that trained it, which lists its report and tables.")
    card: Card


class Comparing(BaseModel):
    model_config = ConfigDict(extra="forbid")

    models: list[int] = Field(max_length=100, description="Their ids. They must be in one project.")


class WorthChanges(BaseModel):
    """Each has a number for every class. One that is left out stays as it is, and null removes it."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    quality: dict[str, float] | None = None
    price: dict[str, float] | None = None


class Predicting(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), help_text="Up to 100.")
    notes = serializers.BooleanField(default=False, help_text="Also take each file note by note.")


class Models(ResearcherView):
    @extend_schema(summary="List models, the newest first", operation_id="models_list", responses=ModelList)
    def get(self, request: Request) -> Response:
        rows = access.reachable(request.user, TrainedModel).select_related("run")
        models = [ModelSummary(**_summary(request, row)) for row in rows]
        return Response(ModelList(models=models).model_dump(mode="json"))


class OneModel(ResearcherView):
    @extend_schema(summary="Read a model and its card", responses=ModelDetail)
    def get(self, request: Request, pk: int) -> Response:
        return _detail(request, find(request, TrainedModel, pk))


class Download(ResearcherView):
    @extend_schema(summary="Download a model's folder", responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        return stored.download(find(request, TrainedModel, pk))


class Predictions(ResearcherView):
    parser_classes = (MultiPartParser,)

    @extend_schema(
        summary="Predict for audio files",
        description="Gives a run. Its files are predictions.csv, predictions.json and, with `notes`, timeline.csv.",
        request=Predicting,
        responses={202: OpenApiTypes.OBJECT},
    )
    def post(self, request: Request, pk: int) -> Response:
        model, sent = find(request, TrainedModel, pk, edit=True), Predicting(data=request.data)
        if not sent.is_valid():
            raise InputError("Send a form with one or more `files`, and `notes` as true or false.")
        return Response(_state(ask_for_predictions(model, **sent.validated_data)), 202)


class Comparisons(ResearcherView):
    @extend_schema(summary="Compare models", request=Comparing, responses={202: OpenApiTypes.OBJECT})
    def post(self, request: Request) -> Response:
        wanted = validate(Comparing, request.data, "The request").models
        return Response(_state(ask_for_comparison([find(request, TrainedModel, pk, edit=True) for pk in wanted])), 202)


class Worth(ResearcherView):
    @extend_schema(summary="Set the classes' qualities and prices", request=WorthChanges, responses=ModelDetail)
    def patch(self, request: Request, pk: int) -> Response:
        model = find(request, TrainedModel, pk, edit=True)
        stored.change_worth(model, validate(WorthChanges, request.data, "The request").model_dump(exclude_unset=True))
        return _detail(request, model)


class Publication(ResearcherView):
    @extend_schema(summary="Publish a model's page, or change its texts", request=PageTexts, responses=ModelDetail)
    def post(self, request: Request, pk: int) -> Response:
        model = find(request, TrainedModel, pk, edit=True)
        sent = validate(PageTexts, request.data, "The request").model_dump(exclude_unset=True)
        change_texts(model, PageTexts.model_validate(model.page | sent))
        model.publish()
        return _detail(request, model)

    @extend_schema(summary="Withdraw a model's page", responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        find(request, TrainedModel, pk, edit=True).unpublish()
        return Response(status=204)


def _summary(request: Request, model: TrainedModel) -> dict[str, Any]:
    card = model.read_card()
    return card.model_dump(include={"target", "method", "notice"}) | {
        "id": model.pk,
        "url": reverse("model", args=[model.pk]),
        "title": model.title,
        "score": card.evaluation.scores[0],
        "trained_at": model.run.ended_at,
        "page": link_to(request, model),
    }


def _detail(request: Request, model: TrainedModel) -> Response:
    links = {"download": reverse("model_download", args=[model.pk]), "run": reverse("run", args=[model.run_id])}
    return Response(ModelDetail(**_summary(request, model), **links, card=model.read_card()).model_dump(mode="json"))


urlpatterns = [
    path("models/", Models.as_view()),
    path("models/compare/", Comparisons.as_view()),
    path("models/<int:pk>/", OneModel.as_view(), name="model"),
    path("models/<int:pk>/download/", Download.as_view(), name="model_download"),
    path("models/<int:pk>/predict/", Predictions.as_view()),
    path("models/<int:pk>/worth/", Worth.as_view()),
    path("models/<int:pk>/publish/", Publication.as_view()),
]

"""The researcher's API for training models."""

from django.http import Http404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from earmark_analysis.errors import InputError
from earmark_analysis.learning.catalogue import by_paper, predicts, settings_of
from earmark_analysis.learning.methods.base import Method
from earmark_results.admin.studies import is_pilot
from earmark_results.api import ResearcherView, _state
from earmark_results.training.clips import Source
from earmark_results.training.options import TrainingOptions
from earmark_results.training.requests import ask_for_models
from earmark_studies.admin.base import find
from earmark_studies.design.errors import validate
from earmark_studies.models import ClipSet, Study

_RESPONSES = {202: OpenApiTypes.OBJECT, 400: OpenApiTypes.OBJECT}


class Methods(ResearcherView):
    @extend_schema(summary="List the learning methods and their settings", responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        return Response({"methods": [_method(method, paper) for paper, own in by_paper().items() for method in own]})


class FromPart(ResearcherView):
    @extend_schema(summary="Train on a study's part, by its number", request=TrainingOptions, responses=_RESPONSES)
    def post(self, request: Request, pk: int, number: int) -> Response:
        study = find(request, Study, pk, edit=True)
        if not (part := next((part for part in study.parts.all() if part.number == number), None)):
            raise Http404
        return _train(request, part, simulated=is_pilot(study))


class FromClipSet(ResearcherView):
    @extend_schema(summary="Train on an attribute of a set's clips", request=TrainingOptions, responses=_RESPONSES)
    def post(self, request: Request, pk: int) -> Response:
        return _train(request, find(request, ClipSet, pk, edit=True))


def _train(request: Request, source: Source, *, simulated: bool = False) -> Response:
    runs = ask_for_models(source, validate(TrainingOptions, request.data, "The request"), simulated=simulated)
    return Response({"runs": list(map(_state, runs))}, 202)


def _method(method: Method, paper: str) -> dict[str, object]:
    try:
        method.check()
        obstacle = None
    except InputError as error:
        obstacle = str(error)
    settings = {name: schema for name, schema in settings_of(method).items() if not schema.get("local")}
    facts = {"name": method.name, "title": method.title, "paper": paper, "predicts": predicts(method)}
    return facts | {"settings": settings, "obstacle": obstacle}


urlpatterns = [
    path("methods/", Methods.as_view()),
    path("studies/<int:pk>/parts/<int:number>/models/", FromPart.as_view()),
    path("clip-sets/<int:pk>/models/", FromClipSet.as_view()),
]

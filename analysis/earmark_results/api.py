"""The researcher's API for audio descriptors, and for following runs."""

from django.http import FileResponse, Http404
from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import BasicAuthentication, SessionAuthentication
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from earmark_analysis.errors import InputError
from earmark_results import asking
from earmark_results.admin.descriptors import Describing
from earmark_results.models import TrainedModel
from earmark_results.training.requests import batch_of
from earmark_studies import storage
from earmark_studies.admin.base import find
from earmark_studies.design.errors import validate
from earmark_studies.models import ClipSet, Run


class ResearcherView(APIView):
    authentication_classes = (BasicAuthentication, SessionAuthentication)
    permission_classes = (IsAdminUser,)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, InputError):
            return Response({"code": "invalid", "detail": str(exc)}, 400)
        return super().handle_exception(exc)


class Descriptors(ResearcherView):
    @extend_schema(summary="Describe a set's clips", request=Describing, responses={202: OpenApiTypes.OBJECT})
    def post(self, request: Request, pk: int) -> Response:
        clip_set = find(request, ClipSet, pk, edit=True)
        wanted = validate(Describing, request.data, "The request")
        return Response(_state(asking.ask_for_descriptors(clip_set, wanted.choices(), wanted.attribute)), 202)


class RunState(ResearcherView):
    @extend_schema(summary="Follow a run", responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        return Response(_state(find(request, Run, pk)))


class RunFile(ResearcherView):
    @extend_schema(summary="Download one of a run's files", responses=OpenApiTypes.BINARY)
    def get(self, request: Request, pk: int, name: str) -> FileResponse:
        run = find(request, Run, pk)
        if name not in run.files:
            raise Http404
        return FileResponse(storage.open_file(f"{run.folder}/{name}"), as_attachment=True, filename=name)


def _state(run: Run) -> dict[str, object]:
    facts = {name: getattr(run, name) for name in ("state", "progress", "step", "summary", "notes")}
    files = {name: reverse("run_file", args=[run.pk, name]) for name in run.files}
    state = {"url": reverse("run", args=[run.pk]), **facts, "files": files}
    if run.job == "train":
        comparison = batch_of(run, "compare").values_list("pk", flat=True).first()
        state["model"] = TrainedModel.objects.filter(run=run).values_list("pk", flat=True).first()
        state["comparison"] = comparison and reverse("run", args=[comparison])
    return state


urlpatterns = [
    path("clip-sets/<int:pk>/descriptors/", Descriptors.as_view()),
    path("runs/<int:pk>/", RunState.as_view(), name="run"),
    path("runs/<int:pk>/files/<path:name>", RunFile.as_view(), name="run_file"),
]

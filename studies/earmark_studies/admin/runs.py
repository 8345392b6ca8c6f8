"""Runs: their progress, why they failed, and their files."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from earmark_studies import storage
from earmark_studies.admin.base import ScopedAdmin, show, url_of
from earmark_studies.models import Run
from earmark_studies.runs import queue

# A report has no origin of its own, so nothing in it can act as the researcher.
_REPORT_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src data:; media-src data: blob:; font-src data:"
)


@admin.register(Run)
class RunAdmin(ScopedAdmin):
    list_display = ("title", "state", "outcome", "created_at")
    list_filter = ("state",)

    @admin.display(description="Outcome")
    def outcome(self, run: Run) -> str:
        return f"{run.progress:.0%} {run.step}" if run.active else run.summary[:140]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).defer(*Run.BULKY, "notes")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def detail(self, request: HttpRequest, row: Run) -> HttpResponse:
        subject = row.study or row.clip_set
        return show(request, "run", row, run=row, subject=subject, subject_url=subject and url_of(subject))

    def consequences(self, row: Run) -> list[str]:
        return ["Its files, and any model that it trained."]


@RunAdmin.page("cancel/", post_only=True)
def cancel(request: HttpRequest, run: Run) -> HttpResponse | None:
    queue.cancel(Run.objects.filter(pk=run.pk))
    before = request.headers.get("Referer", "")
    return redirect(before) if url_has_allowed_host_and_scheme(before, request.get_host()) else None


@RunAdmin.page("files/<path:name>")
def file(request: HttpRequest, run: Run, name: str) -> FileResponse:
    if name not in run.files:
        raise Http404
    shown = name.endswith(".html") and "download" not in request.GET
    response = FileResponse(storage.open_file(f"{run.folder}/{name}"), as_attachment=not shown, filename=name)
    response["Content-Security-Policy"] = _REPORT_POLICY
    return response

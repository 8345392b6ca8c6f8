"""What researchers' pages share: every row is found through the access layer, and bad input becomes a message."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, ClassVar
from urllib.parse import quote

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import (
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    HttpResponseNotAllowed,
    StreamingHttpResponse,
)
from django.shortcuts import redirect, render
from django.urls import URLPattern, path, reverse
from unfold.admin import ModelAdmin

from earmark_analysis.errors import InputError
from earmark_analysis.tables.write import csv_chunks
from earmark_studies import access
from earmark_studies.models import Project

View = Callable[..., HttpResponseBase | None]
Panel = Callable[[HttpRequest, Any], tuple[str, dict[str, Any]]]
"""Given a request and a row, names a template that is shown on the row's page, and its context."""


@dataclass(frozen=True)
class _Page:
    route: str
    view: View
    post_only: bool


class ScopedAdmin(ModelAdmin):
    """A list of rows, each with a page drawn by `detail` and further pages added with `page`."""

    actions = None
    pages: ClassVar[list[_Page]]
    panels: ClassVar[list[Panel]]

    def __init_subclass__(cls) -> None:
        cls.pages, cls.panels = [], []

    @classmethod
    def page(cls, route: str, *, post_only: bool = False) -> Callable[[View], View]:
        """Add a page below each row's. Its view takes the request and the row, and returns None to go back there.

        Viewers may GET it; only editors may POST.
        """

        def add(view: View) -> View:
            cls.pages.append(_Page(route, view, post_only))
            return view

        return add

    def detail(self, request: HttpRequest, row: Any) -> HttpResponse:
        raise NotImplementedError

    def consequences(self, row: Any) -> list[str]:
        """What deleting the row also deletes. Raises an InputError if it may not be deleted."""
        return []

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.model_name}_"
        own = [
            path(
                f"<int:pk>/{page.route}", self.admin_site.admin_view(self._serve(page)), name=name + page.view.__name__
            )
            for page in self.pages
        ]
        patterns = own + super().get_urls()
        for pattern in patterns:
            pattern.callback = self._explaining(pattern.callback)
        return patterns

    def _explaining(self, view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
        """A page that is gone or not allowed says so inside the admin, from where the researcher can go on."""

        @wraps(view)
        def explain(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            try:
                return view(request, *args, **kwargs)
            except Http404:
                status, title, why = 404, "Not found", "It has been deleted, or is in a project that you are not in."
            except PermissionDenied:
                status, title, why = 403, "Not allowed", "That needs an editor of the project. Ask an administrator."
            response = show(request, "refusal", self.model, title, why=why)
            response.status_code = status
            return response

        return explain

    def _serve(self, page: _Page) -> Callable[..., HttpResponseBase]:
        def serve(request: HttpRequest, pk: int, **more: Any) -> HttpResponseBase:
            row = find(request, self.model, pk)
            if request.method != "POST" and page.post_only:
                return HttpResponseNotAllowed(["POST"])
            if request.method == "POST" and not access.may_edit(request.user, row):
                raise PermissionDenied
            try:
                response = page.view(request, row, **more)
            except InputError as error:
                complain(request, error)
                response = None
            return response or redirect(url_of(row))

        return serve

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return self.detail(request, find(request, self.model, object_id))

    def delete_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        row = find(request, self.model, object_id, edit=True)
        try:
            consequences = self.consequences(row)
        except InputError as error:
            complain(request, error)
            return redirect(url_of(row))
        if request.method != "POST":
            return show(request, "delete", row, "Delete", consequences=consequences)
        self.delete_model(request, row)
        messages.success(request, f"“{row}” was deleted.")
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return access.reachable(request.user, self.model)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return access.may_create(request.user)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().changelist_view(request, {"title": str(self.opts.verbose_name_plural).capitalize()})


def is_key(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) < 19


def find[M: Model](request: HttpRequest, model: type[M], pk: object, *, edit: bool = False) -> M:
    """A row that is out of the researcher's reach is not found."""
    row = access.reachable(request.user, model, edit=edit).filter(pk=pk).first() if is_key(str(pk)) else None
    if row is None:
        raise Http404
    return row


def projects_to_add_to(request: HttpRequest) -> QuerySet[Project]:
    if not access.may_create(request.user):
        raise PermissionDenied
    Project.default()
    return access.reachable(request.user, Project, edit=True).order_by("pk")


def url_of(row: Model) -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])


def complain(request: HttpRequest, error: InputError) -> None:
    for line in str(error).splitlines():
        messages.error(request, line)


def show(
    request: HttpRequest, template: str, row: Model | type[Model], title: str = "", **context: Any
) -> HttpResponse:
    """Render `research/<template>.html` for a row, or for a new one of a model."""
    context = (
        admin.site.each_context(request) | {"opts": row._meta, "title": title or str(row), "heading": title} | context
    )
    if isinstance(row, Model):
        context |= {"original": row, "back": url_of(row), "editor": access.may_edit(request.user, row)}
    return render(request, f"research/{template}.html", context)


def csv_download(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> StreamingHttpResponse:
    disposition = f"attachment; filename*=utf-8''{quote(name, safe='')}"
    chunks = csv_chunks(header, rows)
    return StreamingHttpResponse(
        chunks, content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
    )

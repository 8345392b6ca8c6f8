"""Answers collected elsewhere: upload a table, see how it was read, then have its report."""

from typing import Any

from django.contrib import admin
from django.core.files.storage import default_storage
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from pydantic import Field

from earmark_analysis.errors import InputError
from earmark_analysis.tables.layout import Layout
from earmark_results import asking
from earmark_results.admin import reports
from earmark_results.models import ImportedTable
from earmark_studies import storage
from earmark_studies.admin.base import ScopedAdmin, projects_to_add_to, show, url_of
from earmark_studies.admin.settings_form import SettingsForm
from earmark_studies.design.fields import Settings
from earmark_studies.kinds import all_kinds
from earmark_studies.models import Run, randoms

_FILES = {"answers": "Answers", "clips": "Clips table (optional)"}
_OTHER_FILES = {"answers": "A corrected table of answers (optional)", "clips": "A new clips table (optional)"}
_INTRO = (
    "CSV, TSV, XLS, XLSX or ODS; long, or wide with listeners in rows or in columns. "
    "You see how it was read before anything is made of it."
)


class NewTable(Settings):
    project: int = Field(title="Project")


@admin.register(ImportedTable)
class ImportedTableAdmin(ScopedAdmin):
    list_display = ("name", "project", "created_at")
    list_select_related = ("project",)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        projects = projects_to_add_to(request)
        form = SettingsForm(request, NewTable, choices={"project": list(projects.values_list("pk", "name"))})
        if form.value and "answers" not in request.FILES:
            form.refuse(InputError("Choose a table of answers."))
        if form.value:
            table = ImportedTable(project=get_object_or_404(projects, pk=form.value.project))
            _read(request, table)
            return redirect(url_of(table))
        return show(
            request,
            "form",
            ImportedTable,
            "Analyse a table",
            form=form,
            intro=_INTRO,
            files=_FILES,
            submit="Read the table",
        )

    def detail(self, request: HttpRequest, row: ImportedTable) -> HttpResponse:
        reading = row.runs.filter(job="read").first()
        results = reports.report_context(row, "../", reading.result.get("analysis") if reading else None)
        return show(request, "table", row, reading=reading, results=results)

    def consequences(self, row: ImportedTable) -> list[str]:
        return ["Its reports."]


def _read(request: HttpRequest, table: ImportedTable) -> None:
    """Keep any files that were sent in place of the table's own, and have it read."""
    replaced = []
    for field, prefix in (("answers", ""), ("clips", "clips_")):
        if file := request.FILES.get(field):
            replaced.append(getattr(table, f"{prefix}file"))
            setattr(table, f"{prefix}name", file.name)
            setattr(table, f"{prefix}file", default_storage.save(f"tables/{randoms.key()}", file))
    with transaction.atomic():
        table.save()
        table.runs.filter(job="report").delete()
        storage.delete_later(filter(None, replaced))
        asking.ask_for_reading(table)


@ImportedTableAdmin.page("layout/")
def layout(request: HttpRequest, table: ImportedTable) -> HttpResponse | None:
    kinds = [(kind.analysis, kind.title) for kind in all_kinds().values() if kind.analysis]
    choices = {"kind": [("", "Automatic"), *kinds, ("dissimilarity", "Dissimilarity")]}
    form = SettingsForm(request, Layout, table.layout, choices=choices)
    if form.value:
        table.layout = form.value.model_dump()
        _read(request, table)
        return None
    intro = "What you leave empty is recognised from the file. Reports of the earlier reading are removed."
    return show(
        request, "form", table, "How to read it", form=form, intro=intro, files=_OTHER_FILES, submit="Read it again"
    )


@ImportedTableAdmin.page("report/", post_only=True)
def report(request: HttpRequest, table: ImportedTable) -> None:
    asking.ask_for_report(table)


@ImportedTableAdmin.page("options/")
def report_options(request: HttpRequest, table: ImportedTable) -> HttpResponse | None:
    if not (reading := table.runs.filter(job="read", state=Run.State.DONE).first()):
        raise InputError("The table has not been read yet.")
    facts = (reading.result[name] for name in ("analysis", "questions", "attributes"))
    return reports.options_page(request, table, table, *facts)


@ImportedTableAdmin.page("exclusions/")
def exclusions(request: HttpRequest, table: ImportedTable) -> HttpResponse | None:
    return reports.exclusions_page(request, table, table)

"""A study's own page: creating it, checking it, previewing, opening and copying it."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from pydantic import Field

from earmark_analysis.errors import InputError
from earmark_studies import access, checks, editing, removal
from earmark_studies.admin.base import ScopedAdmin, find, projects_to_add_to, show, url_of
from earmark_studies.admin.progress import with_counts
from earmark_studies.admin.settings_form import SettingsForm
from earmark_studies.admin.summaries import describe_part, describe_recipe
from earmark_studies.catalogue import catalogue_of
from earmark_studies.design.definition import Definition
from earmark_studies.design.fields import Settings
from earmark_studies.kinds import all_kinds, all_presets
from earmark_studies.listening.page import page
from earmark_studies.models import ClipSet, Run, Study
from earmark_studies.runs import queue
from earmark_studies.wording import plural


class Titled(Settings):
    title: str = Field(
        min_length=1,
        max_length=200,
        pattern=r"^[^\x00]*$",
        title="Title",
        description="Listeners see it, unless you give them another heading.",
    )


class NewStudy(Titled):
    clips: int = Field(title="Clips")


@admin.register(Study)
class StudyAdmin(ScopedAdmin):
    list_display = ("title", "status", "finished", "project", "created_at")
    list_select_related = ("project",)
    list_filter = ("status",)
    search_fields = ("title",)

    @admin.display(description="Listeners finished", ordering="finished")
    def finished(self, study: Any) -> str:
        return f"{study.finished:,}"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return with_counts(super().get_queryset(request))

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        projects_to_add_to(request)
        sets = list(access.reachable(request.user, ClipSet, edit=True).values_list("pk", "name"))
        if not sets:
            messages.info(request, "A study needs clips. Add them first.")
            return redirect("admin:earmark_studies_clipset_add")
        chosen = next((pk for pk, _ in sets if str(pk) == request.GET.get("clips")), sets[0][0])
        form = SettingsForm(request, NewStudy, {"clips": chosen}, choices={"clips": sets})
        preset = request.POST.get("preset", "blend")
        if form.value:
            clips = find(request, ClipSet, form.value.clips, edit=True)
            try:
                if preset in all_presets():
                    return redirect(url_of(editing.from_preset(all_presets()[preset], clips, form.value.title)))
                study = editing.create(clips.project, form.value.title, Definition([]))
                request.session["first_clips"] = {str(study.pk): clips.pk}  # until a part holds them
                return redirect(url_of(study))
            except InputError as error:
                form.refuse(error)
        presets = sorted(all_presets().values(), key=lambda found: (found.name != "blend", found.title))
        return show(
            request,
            "new_study",
            Study,
            "New study",
            form=form,
            presets=presets,
            preset=preset,
            submit="Create the study",
        )

    def detail(self, request: HttpRequest, row: Study) -> HttpResponse:
        problems = checks.problems(row)
        runs = row.runs.defer(*Run.BULKY)
        preparation = runs.filter(job="prepare").first()
        return show(
            request,
            "study",
            row,
            study=with_counts(Study.objects.filter(pk=row.pk)).get(),
            link=link_to(request, row),
            problems=problems,
            advice=[] if problems else checks.advice(row),
            minutes=None if problems else catalogue_of(row).minutes,
            frozen=editing.why_frozen(row),
            answered=editing.has_real_answers(row),
            parts=[(part, describe_part(part)) for part in row.parts.select_related("clip_set")],
            kinds=all_kinds().values(),
            recipe=describe_recipe(row),
            preparation=None if row.audio_ready else preparation,
            busy=[*_arriving(row), *runs.filter(job="simulate", state__in=Run.ACTIVE)],
            export=runs.filter(job="export").first(),
            panels=[panel(request, row) for panel in self.panels],
        )

    def consequences(self, row: Study) -> list[str]:
        if not editing.has_real_answers(row):
            return ["Its reports and models. Its clips stay."]
        if row.status == Study.Status.OPEN:
            raise InputError("Listeners have answered this study. Close it before you delete it.")
        listeners = plural(row.sessions.filter(listener="real", answered__gt=0).count(), "listener")
        return [f"The answers of {listeners}. Export the study first if you may need them.", "Its reports and models."]

    def delete_model(self, request: HttpRequest, obj: Study) -> None:
        removal.delete_study(obj)


def _arriving(study: Study) -> QuerySet[Run]:
    """The runs that are still adding to the study's clips."""
    sets = [pk for pair in study.parts.values_list("clip_set", "example_set") for pk in pair if pk]
    return Run.objects.filter(clip_set__in=sets, state__in=Run.ACTIVE, job__in=["upload", "derive"]).defer(*Run.BULKY)


def link_to(request: HttpRequest, study: Study) -> str:
    return (
        settings.PUBLIC_URL + study.listener_path
        if settings.PUBLIC_URL
        else request.build_absolute_uri(study.listener_path)
    )


@StudyAdmin.page("preview/")
def preview(request: HttpRequest, study: Study) -> HttpResponse:
    checks.require_sound(study)
    return page(request, study, preview=True)


@StudyAdmin.page("status/", post_only=True)
def status(request: HttpRequest, study: Study) -> None:
    if request.POST.get("status") not in Study.Status.values:
        raise Http404
    if study.status == Study.Status.DRAFT and _arriving(study).exists():
        raise InputError("Clips are still arriving, and an open study would not play them. Open it once they are in.")
    editing.set_status(study, request.POST["status"])


@StudyAdmin.page("prepare/", post_only=True)
def prepare(request: HttpRequest, study: Study) -> None:
    editing.refresh(study)


@StudyAdmin.page("copy/", post_only=True)
def copy(request: HttpRequest, study: Study) -> HttpResponse:
    messages.success(request, "This is the copy. It has a link of its own and no answers.")
    return redirect(url_of(editing.copy(study)))


@StudyAdmin.page("export/", post_only=True)
def export(request: HttpRequest, study: Study) -> None:
    study.runs.filter(job="export").delete()
    queue.enqueue("export", f"Export {study}", study)


@StudyAdmin.page("rename/")
def rename(request: HttpRequest, study: Study) -> HttpResponse | None:
    form = SettingsForm(request, Titled, {"title": study.title})
    if form.value:
        Study.objects.filter(pk=study.pk).update(title=form.value.title)
        return None
    return show(request, "form", study, "Rename", form=form)

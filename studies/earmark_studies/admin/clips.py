"""Sets of clips: dropping files in, hearing them, and deleting them."""

import re
from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet, Sum
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBadRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from pydantic import Field

from earmark_analysis.errors import InputError
from earmark_studies import editing, removal, storage
from earmark_studies.admin.base import ScopedAdmin, csv_download, is_key, projects_to_add_to, show, url_of
from earmark_studies.admin.settings_form import SettingsForm
from earmark_studies.clips import uploads
from earmark_studies.clips.archives import MOST_BYTES
from earmark_studies.clips.tables import clips_table
from earmark_studies.design.fields import Settings
from earmark_studies.models import Clip, ClipSet, Run, randoms
from earmark_studies.wording import plural

CLIPS_PER_PAGE = 50


class Naming(Settings):
    name: str = Field(
        min_length=1, max_length=200, pattern=r"^[^\x00]*$", title="Name", description="Listeners never see it."
    )


class NewSet(Naming):
    project: int = Field(title="Project")


@admin.register(ClipSet)
class ClipSetAdmin(ScopedAdmin):
    list_display = ("name", "clip_count", "project", "created_at")
    list_select_related = ("project",)
    search_fields = ("name",)

    @admin.display(description="Clips", ordering="clip_count")
    def clip_count(self, clip_set: Any) -> str:
        return f"{clip_set.clip_count:,}"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).annotate(clip_count=Count("clips")).order_by("-pk")

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        projects = projects_to_add_to(request)
        form = SettingsForm(request, NewSet, choices={"project": list(projects.values_list("pk", "name"))})
        if form.value:
            project = get_object_or_404(projects, pk=form.value.project)
            return redirect(url_of(ClipSet.objects.create(project=project, name=form.value.name)))
        intro = "Name a set of clips. You drop its files in next."
        return show(request, "form", ClipSet, "Add clips", form=form, intro=intro, submit="Continue")

    def detail(self, request: HttpRequest, row: ClipSet) -> HttpResponse:
        sought = request.GET.get("q", "").replace("\0", "")
        page = Paginator(row.clips.filter(name__icontains=sought), CLIPS_PER_PAGE).get_page(request.GET.get("page"))
        names = list(dict.fromkeys(name for clip in page for name in clip.attributes))
        return show(
            request,
            "clip_set",
            row,
            totals=row.clips.aggregate(count=Count("pk"), seconds=Sum("duration", default=0)),
            page=page,
            sought=sought,
            attribute_names=names,
            rows=[(clip, _outline(clip), [clip.attributes.get(name, "") for name in names]) for clip in page],
            runs=row.runs.filter(job__in=["upload", "derive"]).defer(*Run.BULKY)[:3],
            studies=editing.studies_using(row),
            panels=[panel(request, row) for panel in self.panels],
            most_bytes=MOST_BYTES,
        )

    def consequences(self, row: ClipSet) -> list[str]:
        removal.require_unused(row)
        return [f"Its {plural(row.clips.count(), 'clip')}, and all that was computed from them."]

    def delete_model(self, request: HttpRequest, obj: ClipSet) -> None:
        removal.delete_clip_set(obj)


def _outline(clip: Clip) -> str:
    """The waveform as the points of an SVG polygon, scaled so that quiet clips can be seen too."""
    peaks = bytes(clip.waveform)
    highest = max(peaks, default=0) or 1
    heights = [max(1, round(50 * peak / highest)) for peak in peaks]
    top = [f"{x},{50 - height}" for x, height in enumerate(heights)]
    return " ".join(top + [f"{x},{50 + height}" for x, height in enumerate(heights)][::-1])


@ClipSetAdmin.page("upload/", post_only=True)
def upload(request: HttpRequest, clip_set: ClipSet) -> HttpResponse | None:
    """The page sends a drop as several requests of one batch, and then one without files."""
    batch, files = request.POST.get("batch") or randoms.key(), request.FILES.getlist("files")
    names = request.POST.getlist("paths") or [str(file.name) for file in files]
    if len(names) != len(files) or not re.fullmatch(r"[a-z0-9]{8,32}", batch) or "\0" in "".join(names):
        return HttpResponseBadRequest("Each file needs one path, and the batch a name.")
    uploads.receive(clip_set, batch, zip(names, files, strict=True))
    if files and "batch" in request.POST:
        return HttpResponse(status=204)
    uploads.finish(clip_set, batch)
    return None


@ClipSetAdmin.page("clips/<int:clip>/audio/")
def audio(request: HttpRequest, clip_set: ClipSet, clip: int) -> HttpResponseBase:
    """The file as it was uploaded, or with `?wav`, in a form that every browser plays."""
    found = get_object_or_404(clip_set.clips, pk=clip)
    if "wav" not in request.GET:
        name = found.name.rpartition("/")[2]
        return FileResponse(
            storage.open_file(found.file), as_attachment=True, filename=name, content_type="application/octet-stream"
        )
    from earmark_analysis.audio.encode import encode  # the web server starts without NumPy
    from earmark_studies.clips.sounds import sound_of

    return HttpResponse(encode(sound_of(found), "wav", 16), content_type="audio/wav")


@ClipSetAdmin.page("clips.csv")
def table(request: HttpRequest, clip_set: ClipSet) -> HttpResponseBase:
    return csv_download("clips.csv", *clips_table(clip_set))


@ClipSetAdmin.page("remove/", post_only=True)
def remove(request: HttpRequest, clip_set: ClipSet) -> None:
    if not (chosen := list(filter(is_key, request.POST.getlist("clips")))):
        raise InputError("Tick the clips to delete first.")
    count = removal.delete_clips(clip_set, clip_set.clips.filter(pk__in=chosen))
    messages.success(request, f"{plural(count, 'clip')} deleted.")


@ClipSetAdmin.page("rename/")
def rename(request: HttpRequest, clip_set: ClipSet) -> HttpResponse | None:
    form = SettingsForm(request, Naming, {"name": clip_set.name})
    if form.value:
        ClipSet.objects.filter(pk=clip_set.pk).update(name=form.value.name)
        return None
    return show(request, "form", clip_set, "Rename", form=form)

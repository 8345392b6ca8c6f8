"""Forms for a study's design: its texts, its parts, and how its audio is prepared."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.db.models import Max
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from pydantic import BaseModel, Field, create_model

from earmark_analysis.audio.recipe import Recipe
from earmark_analysis.errors import InputError
from earmark_studies import editing
from earmark_studies.admin.base import show
from earmark_studies.admin.settings_form import Choices, SettingsForm
from earmark_studies.admin.studies import StudyAdmin
from earmark_studies.design.fields import Settings, section
from earmark_studies.design.study import StudySettings
from earmark_studies.kinds import all_kinds, get_kind
from earmark_studies.models import ClipSet, Part, Study


class _Clips(Settings):
    clips: int = Field(title="Clips")
    examples: int | None = Field(
        None, title="Take practice and familiarisation from", json_schema_extra=section("Examples")
    )


def _edit[M: BaseModel](
    request: HttpRequest, study: Study, title: str, form: SettingsForm[M], save: Callable[[M], None], intro: str = ""
) -> HttpResponse | None:
    if form.value:
        try:
            with editing.changing(study):
                save(form.value)
        except InputError as error:
            form.refuse(error)
        else:
            return None
    return show(request, "form", study, title, form=form, intro=intro, frozen=editing.why_frozen(study))


@StudyAdmin.page("texts/")
def texts(request: HttpRequest, study: Study) -> HttpResponse | None:
    form = SettingsForm(request, StudySettings, study.design.stored(), languages=study.design.languages)
    return _edit(request, study, "Texts and start", form, lambda value: setattr(study, "settings", value.stored()))


@StudyAdmin.page("audio/")
def audio(request: HttpRequest, study: Study) -> HttpResponse | None:
    intro = "Listeners hear prepared copies; your files stay as they are. With nothing chosen, so do level and length."
    form = SettingsForm(request, Recipe, study.recipe)
    return _edit(
        request, study, "Audio preparation", form, lambda value: setattr(study, "recipe", value.model_dump()), intro
    )


@StudyAdmin.page("parts/new/<slug:kind>/")
def new_part(request: HttpRequest, study: Study, kind: str) -> HttpResponse | None:
    if kind not in all_kinds():
        raise Http404
    last = study.parts.aggregate(last=Max("number"))["last"] or 0
    clips = study.parts.exclude(clip_set=None).values_list("clip_set", flat=True).last()
    clips = clips or request.session.get("first_clips", {}).get(str(study.pk))
    fields = get_kind(kind).settings.model_fields
    needs_one = "questions" in fields and fields["questions"].is_required()
    part = Part(study=study, number=last + 1, kind=kind, clip_set_id=clips)
    return _edit_part(request, study, part, {"questions": [{}]} if needs_one else {})


@StudyAdmin.page("parts/<int:number>/")
def part(request: HttpRequest, study: Study, number: int) -> HttpResponse | None:
    found = get_object_or_404(study.parts, pk=number)
    return _edit_part(request, study, found, found.design.stored())


@StudyAdmin.page("parts/<int:number>/arrange/", post_only=True)
def arrange(request: HttpRequest, study: Study, number: int) -> None:
    """Remove the part, or move it one place earlier."""
    with editing.changing(study):
        found = get_object_or_404(study.parts, pk=number)
        if "remove" in request.POST:
            found.delete()
        elif study.parts.filter(number=found.number - 1).update(number=found.number):
            study.parts.filter(pk=number).update(number=found.number - 1)


def _edit_part(request: HttpRequest, study: Study, part: Part, stored: dict[str, Any]) -> HttpResponse | None:
    kind = get_kind(part.kind)
    sets = list(ClipSet.objects.filter(project=study.project_id).values_list("pk", "name"))
    stored |= {"clips": part.clip_set_id, "examples": part.example_set_id} if kind.plays_clips else {}
    choices: Choices = {"clips": [("", "Choose…"), *sets], "examples": [("", "The part's own clips"), *sets]}
    shown = {name: value for name, value in stored.items() if value is not None}
    form = SettingsForm(request, _with_clips(kind.name), shown, languages=study.design.languages, choices=choices)

    def save(value: Any) -> None:
        settings = value.stored()
        part.clip_set_id, part.example_set_id = settings.pop("clips", None), settings.pop("examples", None)
        if {part.clip_set_id, part.example_set_id} - {None, *dict(sets)}:
            raise InputError("Choose clips of this study's project.")
        part.settings = settings
        part.save()

    return _edit(request, study, str(part), form, save, kind.description)


@cache
def _with_clips(name: str) -> type[BaseModel]:
    """The kind's settings, with the sets of clips that the part plays."""
    kind = get_kind(name)
    return create_model("PartForm", __base__=(kind.settings, _Clips)) if kind.plays_clips else kind.settings

"""Audio descriptors: of a set's clips, or of a study's, beside what its listeners said."""

from typing import Any, Self

from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from pydantic import Field, model_validator

from earmark_analysis.descriptors.choices import Choices
from earmark_analysis.errors import InputError
from earmark_results import asking
from earmark_results.admin import reports
from earmark_results.admin.studies import analysed_part, is_pilot
from earmark_studies.admin.base import show
from earmark_studies.admin.clips import ClipSetAdmin
from earmark_studies.admin.settings_form import SettingsForm
from earmark_studies.admin.studies import StudyAdmin
from earmark_studies.clips.tables import clip_set_digest
from earmark_studies.models import ClipSet, Part, Run, Study

_SETS = [("timbre", "Timbre"), ("mfcc", "MFCC"), ("erb", "ERB bands"), ("egemaps", "eGeMAPS"), ("mel", "Mel bands")]


class Describing(Choices):
    attribute: str | None = Field(
        None, title="Compare clips by", description="The classes of the histograms, and the colours of the maps."
    )

    @model_validator(mode="after")
    def _all_apply(self) -> Self:
        for name in self.model_dump(exclude_defaults=True):
            title, needs = Choices.model_fields.get(name, Field()).title, name.partition("_")[0]
            if needs in ("mfcc", "erb") and needs != self.set:
                raise ValueError(f"“{title}” applies only to the {needs.upper()} set. Choose that set, or undo it")
            if needs == "slice" and self.split != "slices":
                raise ValueError(f"“{title}” applies only to slices. Split into slices, or empty it")
        return self

    def choices(self) -> Choices:
        return Choices.model_validate(self.model_dump(exclude={"attribute"}))


def _panel(request: HttpRequest, clip_set: ClipSet) -> tuple[str, dict[str, Any]]:
    described = clip_set.runs.filter(job="describe").defer("settings", "files").first()
    changed = (
        described and described.state == Run.State.DONE and described.result["clips"] != clip_set_digest(clip_set.pk)
    )
    outdated = "The clips or their attributes have changed since." if changed else ""
    return "research/clip_set_descriptors.html", {"described": described, "outdated": outdated}


ClipSetAdmin.panels.append(_panel)


def _page(
    request: HttpRequest, row: Model, source: ClipSet | Part, clips: ClipSet | None, report: Run | None = None
) -> HttpResponse | None:
    attributes = reports.attribute_choices(clips.attribute_names() if clips else [])
    form = SettingsForm(request, Describing, choices={"attribute": attributes, "set": _SETS})
    if form.value:
        try:
            asking.ask_for_descriptors(source, form.value.choices(), form.value.attribute, report)
        except InputError as error:
            form.refuse(error)
        else:
            return None
    return show(request, "form", row, "Audio descriptors", form=form, submit="Describe the audio")


@ClipSetAdmin.page("descriptors/")
def descriptors(request: HttpRequest, clip_set: ClipSet) -> HttpResponse | None:
    return _page(request, clip_set, clip_set, clip_set)


@StudyAdmin.page("parts/<int:part>/descriptors/")
def heard_descriptors(request: HttpRequest, study: Study, part: int) -> HttpResponse | None:
    found = analysed_part(study, part)
    return _page(request, study, found, found.clip_set, reports.last_report(found, simulated=is_pilot(study)))

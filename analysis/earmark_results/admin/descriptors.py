"""Audio descriptors: of a set's clips, or of a study's, beside what its listeners said."""

from typing import Any

from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from pydantic import Field

from earmark_analysis.descriptors.choices import Choices
from earmark_analysis.errors import InputError
from earmark_results import asking
from earmark_results.admin import reports
from earmark_results.admin.studies import analysed_part, is_pilot
from earmark_studies.admin.base import show
from earmark_studies.admin.clips import ClipSetAdmin
from earmark_studies.admin.settings_form import SettingsForm
from earmark_studies.admin.studies import StudyAdmin
from earmark_studies.models import ClipSet, Part, Run, Study


class Describing(Choices):
    attribute: str | None = Field(
        None, title="Compare clips by", description="The classes of the histograms, and the colours of the maps."
    )

    def choices(self) -> Choices:
        return Choices.model_validate(self.model_dump(exclude={"attribute"}))


def _panel(request: HttpRequest, clip_set: ClipSet) -> tuple[str, dict[str, Any]]:
    described = clip_set.runs.filter(job="describe").defer("settings", "files").first()
    return "research/clip_set_descriptors.html", {"described": described}


ClipSetAdmin.panels.append(_panel)


def _page(
    request: HttpRequest, row: Model, source: ClipSet | Part, clips: ClipSet | None, report: Run | None = None
) -> HttpResponse | None:
    attributes = [("", "Automatic"), *((name, name) for name in (clips.attribute_names() if clips else []))]
    form = SettingsForm(request, Describing, choices={"attribute": attributes})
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

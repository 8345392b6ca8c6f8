"""Forms that make a new set of clips from a set: mixes, excerpts, joined notes and split recordings."""

from collections.abc import Callable
from typing import Literal

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from pydantic import Field

from earmark_analysis.errors import InputError
from earmark_studies import storage
from earmark_studies.admin.base import show, url_of
from earmark_studies.admin.clips import ClipSetAdmin, Naming
from earmark_studies.admin.settings_form import SettingsForm
from earmark_studies.clips import plans
from earmark_studies.models import ClipSet


class Pairing(Naming):
    same: str = Field(title="Mix clips with the same", description="For unisons, the note.")
    different: str = Field(title="And a different", description="For two violins, the violin.")


class Joining(Naming):
    by: str = Field(title="One clip for each")
    and_by: str = Field("", title="And each")
    order_by: str = Field("", title="In order of", description="Numbers are put in rising order.")
    gap: float = Field(0.15, ge=0, le=10, title="Seconds between them")


class Splitting(Naming):
    into: Literal["notes", "phrases", "slices"] = Field(
        "notes", title="Split into", description="Phrases last 5 to 10 s."
    )
    seconds: float = Field(1, ge=0.05, le=600, title="Length of a slice, in seconds")


@ClipSetAdmin.page("make/table/")
def from_table(request: HttpRequest, source: ClipSet) -> HttpResponse:
    def plan(_: Naming) -> plans.Order:
        if not (table := request.FILES.get("table")):
            raise InputError("Choose a table.")
        with storage.local_copy(table, str(table.name)) as path:
            return plans.from_table(source, path, str(table.name))

    intro = (
        "Each row of the table makes one clip. The column clip_a names a clip; clip_b, a second one to mix with it at "
        "equal gain; start and end, an excerpt in seconds; and name, the new clip. Only clip_a is needed. "
        "Other columns become attributes."
    )
    return _make(
        request, source, Naming, "Mixes and excerpts from a table", "mixes", intro, plan, files={"table": "Table"}
    )


@ClipSetAdmin.page("make/pairs/")
def pairs(request: HttpRequest, source: ClipSet) -> HttpResponse:
    intro = "Every two clips that fit are mixed at equal gain."
    return _make(
        request, source, Pairing, "Mix pairs", "mixes", intro, lambda f: plans.pairs(source, f.same, f.different)
    )


@ClipSetAdmin.page("make/join/")
def join(request: HttpRequest, source: ClipSet) -> HttpResponse:
    def plan(form: Joining) -> plans.Order:
        return plans.joins(source, [list(dict.fromkeys(filter(None, [form.by, form.and_by])))], form.order_by, form.gap)

    intro = "Clips that share attributes are played one after another, such as the notes of a piano's register."
    return _make(request, source, Joining, "Join notes", "joined", intro, plan)


@ClipSetAdmin.page("make/split/")
def split(request: HttpRequest, source: ClipSet) -> HttpResponse:
    intro = "Each recording is cut into pieces, which keep its attributes and gain the attributes recording and number."
    return _make(
        request,
        source,
        Splitting,
        "Split recordings",
        "split",
        intro,
        lambda f: plans.splits(source, f.into, f.seconds),
    )


def _make[F: Naming](
    request: HttpRequest,
    source: ClipSet,
    model: type[F],
    title: str,
    suffix: str,
    intro: str,
    plan: Callable[[F], plans.Order],
    files: dict[str, str] | None = None,
) -> HttpResponse:
    attributes = [(name, name) for name in source.attribute_names()]
    if model in (Pairing, Joining) and not attributes:
        raise InputError("This needs the clips' attributes. Drop in a clips table first.")
    choices = dict.fromkeys(("same", "different", "by"), attributes)
    choices |= {name: [("", "—"), *attributes] for name in ("and_by", "order_by")}
    usual = {"name": f"{source.name[:190]}, {suffix}"}
    if model is Joining and ("midi", "midi") in attributes:
        usual["order_by"] = "midi"
    form = SettingsForm(request, model, usual, choices=choices)
    if form.value:
        try:
            return redirect(url_of(plans.order(source.project, form.value.name, plan(form.value))))
        except InputError as error:
            form.refuse(error)
    return show(request, "form", source, title, form=form, intro=intro, files=files, submit="Make the clips")

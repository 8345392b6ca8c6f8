"""Creating, changing, opening and copying studies. The admin, the commands and the demo all go through here."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.text import slugify
from pydantic import ValidationError

from earmark_analysis.audio.recipe import Recipe
from earmark_analysis.errors import InputError
from earmark_studies import checks, selection
from earmark_studies.clips import plans
from earmark_studies.design.definition import Definition, PartDefinition, Preset
from earmark_studies.design.errors import reason
from earmark_studies.design.part import ListeningSettings
from earmark_studies.models import Answer, ClipSet, Listener, Part, Project, Run, Study, Tally, randoms
from earmark_studies.runs import queue


def has_real_answers(study: Study) -> bool:
    return Answer.objects.filter(session__study=study, session__listener=Listener.REAL).exists()


def why_frozen(study: Study) -> str | None:
    """Why the design may not be changed now."""
    if has_real_answers(study):
        return "Listeners have answered, so the design is frozen. Copy the study to change it."
    if study.status != Study.Status.DRAFT:
        return f"The study is {study.status}. Take it back to draft to change it."
    return None


@contextmanager
def changing(study: Study) -> Iterator[None]:
    """Change the study or its parts inside this block. Previews and simulated listeners are discarded."""
    with transaction.atomic():
        study.refresh_from_db(from_queryset=Study.objects.select_for_update())
        list(study.sessions.select_for_update().values_list("pk"))  # no answer may arrive after the check below
        if frozen := why_frozen(study):
            raise InputError(frozen)
        discard_sessions(study)
        yield
        for number, part in enumerate(Part.objects.filter(study=study), 1):
            Part.objects.filter(pk=part.pk).update(number=number, decisions={})  # those decided on are gone
        study.revision = randoms.key()
        study.wanted_audio = selection.fingerprint(study, selection.wanted(study))
        study.save()
        queue.cancel(study.runs.filter(job__in=["prepare", "simulate"]))
        if not study.audio_ready:
            queue.enqueue("prepare", f"Prepare the audio of {study}", study)


def discard_sessions(study: Study) -> None:
    """For a study without real answers. Withdrawn listeners stay, so that their numbers are not given again."""
    study.sessions.exclude(listener=Listener.REAL, withdrawn=True).delete()
    Tally.objects.filter(part__study=study).delete()


def free_slug(title: str) -> str:
    stem = slugify(title, allow_unicode=True)[:70] or "study"
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if not Study.objects.filter(slug=slug).exists())


def require_free_slug(slug: str) -> str:
    if Study.objects.filter(slug=slug).exists():
        raise InputError(f"There is a study with the slug “{slug}” already. Give another, in the file or with --slug.")
    return slug


@transaction.atomic
def create(project: Project, title: str, definition: Definition, *, slug: str = "") -> Study:
    """A draft, whose audio a worker prepares."""
    study = Study.objects.create(
        project=project,
        title=title,
        slug=slug or free_slug(title),
        settings=definition.settings.stored(),
        recipe=definition.recipe.model_dump(mode="json"),
        recruitment=definition.recruitment.stored(),
    )
    with changing(study):
        for number, part in enumerate(definition.parts, 1):
            Part.objects.create(
                study=study,
                number=number,
                kind=part.kind,
                settings=part.settings.stored(),
                clip_set_id=part.clips,
                example_set_id=part.examples,
            )
    return study


def apply_preset(preset: Preset, clips: ClipSet) -> Definition:
    """The preset's procedure for these clips. Where it needs them joined, a worker is asked to do that."""
    attributes = list(clips.clips.values_list("attributes", flat=True))
    if groupings := preset.join_by(attributes):
        joins = plans.joins(clips, groupings)
        attributes = [plan.attributes for plan in joins.plans]
        clips = plans.order(clips.project, f"{clips.name[:190]}, joined", joins)
    try:
        definition = preset.build(attributes)
    except ValidationError as error:
        detail = error.errors()[0]
        raise InputError(
            f"The clips' attributes do not suit this preset: “{str(detail['input'])[:60]}” {reason(detail)}."
        ) from None
    parts = [
        replace(part, clips=clips.pk) if isinstance(part.settings, ListeningSettings) else part
        for part in definition.parts
    ]
    return replace(definition, parts=parts)


@transaction.atomic
def from_preset(preset: Preset, clips: ClipSet, title: str, *, slug: str = "") -> Study:
    return create(clips.project, title, apply_preset(preset, clips), slug=slug)


def definition_of(study: Study) -> Definition:
    parts = [
        PartDefinition(part.kind, part.design, part.clip_set_id, part.example_set_id) for part in study.parts.all()
    ]
    return Definition(parts, study.design, Recipe.model_validate(study.recipe), study.admission)


def copy(study: Study) -> Study:
    """A draft with the same design and a link of its own, and no answers."""
    return create(study.project, f"{study.title[:190]} (copy)", definition_of(study))


@transaction.atomic
def set_status(study: Study, status: str) -> None:
    """A closed study admits nobody new, and still takes the answers of those who have started."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    if status != Study.Status.DRAFT:
        checks.require_sound(study)
    elif has_real_answers(study):
        raise InputError("Listeners have answered, so the study cannot be a draft again. Close it, or copy it.")
    study.status = status
    study.save(update_fields=["status"])
    if status == Study.Status.DRAFT:
        refresh(study)


def refresh(study: Study) -> None:
    """Have a draft's audio prepared again if its clips have changed, or if the last try came to nothing."""
    if why_frozen(study):
        return
    changed = study.wanted_audio != selection.fingerprint(study, selection.wanted(study))
    if changed or not (study.audio_ready or study.runs.filter(job="prepare", state__in=Run.ACTIVE).exists()):
        with changing(study):
            pass


def studies_using(clips: ClipSet) -> QuerySet[Study]:
    return Study.objects.filter(Q(parts__clip_set=clips) | Q(parts__example_set=clips)).distinct()


def refresh_drafts(clips: ClipSet) -> None:
    for study in studies_using(clips).filter(status=Study.Status.DRAFT):
        refresh(study)

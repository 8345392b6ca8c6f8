"""Deleting studies and clips, with the stored files that nothing else uses."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import post_delete
from django.dispatch import receiver

from earmark_analysis.errors import InputError
from earmark_studies import editing, storage
from earmark_studies.models import Clip, ClipSet, Run, Stimulus, Study
from earmark_studies.runs.jobs import JOBS
from earmark_studies.wording import some


@receiver(post_delete, sender=Run)
def _delete_files(instance: Run, **_: Any) -> None:
    storage.delete_later(f"{instance.folder}/{name}" for name in instance.files)


@transaction.atomic
def delete_study(study: Study) -> None:
    hashes = set(Stimulus.objects.filter(part__study=study).values_list("sha256", flat=True))
    study.sessions.all().delete()
    Study.objects.filter(pk=study.pk).delete()
    delete_unused("prepared", hashes, Stimulus.objects.all())


@transaction.atomic
def delete_clips(clip_set: ClipSet, clips: QuerySet[Clip]) -> int:
    """Drafts that play the clips are prepared again without them. Any other study keeps its clips."""
    for study in Study.objects.filter(parts__stimuli__clip__in=clips).distinct():
        if editing.why_frozen(study):
            raise InputError(f"The study “{study}” plays these clips, so they cannot be deleted.")
        with editing.changing(study):
            Stimulus.objects.filter(part__study=study, clip__in=clips).delete()
            study.prepared_audio = ""
    hashes = list(clips.values_list("sha256", flat=True))
    clips.delete()
    editing.refresh_drafts(clip_set)
    delete_unused("originals", set(hashes), Clip.objects.all())
    return len(hashes)


def require_unused(clip_set: ClipSet) -> None:
    if titles := [study.title for study in editing.studies_using(clip_set)]:
        raise InputError(f"These clips belong to {some(titles)}. Delete that study first, or give it other clips.")


@transaction.atomic
def delete_clip_set(clip_set: ClipSet) -> None:
    require_unused(clip_set)
    delete_clips(clip_set, clip_set.clips.all())
    ClipSet.objects.filter(pk=clip_set.pk).delete()


def delete_unused(folder: str, hashes: set[str], rows: QuerySet[Any]) -> None:
    """A running job may have found the same content stored and be about to use it, so then the files stay."""
    storing = [job.name for job in JOBS.values() if job.queue == "audio"]
    if not Run.objects.filter(state=Run.State.RUNNING, job__in=storing).exists():
        unused = hashes.difference(rows.values_list("sha256", flat=True).iterator())
        storage.delete_later(f"{folder}/{sha256}" for sha256 in unused)

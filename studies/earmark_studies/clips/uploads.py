"""Files that a browser sends. They wait in storage until their batch is complete and a worker takes them in."""

from collections.abc import Iterable
from datetime import timedelta

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_studies import storage
from earmark_studies.models import ClipSet, Run, Upload, randoms
from earmark_studies.runs import queue
from earmark_studies.wording import plural

ABANDONED_AFTER = timedelta(days=1)


def receive(clip_set: ClipSet | None, batch: str, files: Iterable[tuple[str, UploadedFile]]) -> None:
    """`files` are named by their paths in the dropped folder."""
    stored = [(name, default_storage.save(f"uploads/{randoms.key()}", file)) for name, file in files]
    Upload.objects.bulk_create(Upload(clip_set=clip_set, batch=batch, name=name, file=file) for name, file in stored)


def finish(clip_set: ClipSet, batch: str) -> Run:
    count = Upload.objects.filter(clip_set=clip_set, batch=batch).values("name").distinct().count()
    if not count:
        raise InputError("No file arrived. Drop the files again.")
    return queue.enqueue("upload", f"Take in {plural(count, 'file')}", clip_set, {"batch": batch})


def forget(uploads: QuerySet[Upload]) -> None:
    if files := list(uploads.values_list("file", flat=True)):
        uploads.delete()
        storage.delete_later(files)


def forget_abandoned() -> None:
    active = Run.objects.filter(state__in=Run.ACTIVE).values_list("settings__batch", flat=True)
    old = Upload.objects.filter(created_at__lt=timezone.now() - ABANDONED_AFTER)
    forget(old.exclude(batch__in=[str(batch) for batch in active]))

"""Removes stored copies of what has been withdrawn or deleted."""

from typing import Any

from django.db.models import Q
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from earmark_results.models import ImportedTable, TrainedModel
from earmark_studies import storage
from earmark_studies.listening.sessions import withdrawn
from earmark_studies.models import Listener, Run, Session
from earmark_studies.runs import queue


@receiver(withdrawn)
def _forget_listener(session: Session, **_: Any) -> None:
    """Reports and exports hold each listener's answers. Models hold only classes of clips, and stay."""
    if session.listener != Listener.REAL:
        return
    for part in session.study.parts.select_for_update():
        if part.decisions.pop(str(session), None):
            part.save(update_fields=["decisions"])
    runs = Run.objects.filter(Q(job="export") | Q(job="report", settings__simulated=False), study=session.study_id)
    queue.cancel(runs.filter(state=Run.State.RUNNING))
    for run in runs.filter(state=Run.State.DONE, ended_at__gte=session.started_at):
        storage.delete_later(f"{run.folder}/{name}" for name in run.files)
        reason = "It was removed because a listener withdrew. Make it again."
        runs.filter(pk=run.pk).update(state=Run.State.FAILED, summary=reason, files=[], result={}, notes=[])


@receiver(pre_delete, sender=ImportedTable)
def _forget_table(instance: ImportedTable, **_: Any) -> None:
    instance.runs.delete()
    storage.delete_later(filter(None, [instance.file, instance.clips_file]))


@receiver(pre_delete, sender=TrainedModel)
def _forget_model(instance: TrainedModel, **_: Any) -> None:
    instance.runs.delete()
    instance.comparisons.delete()

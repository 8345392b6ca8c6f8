"""Asking for runs and cancelling them."""

import logging
from typing import Any

from celery import current_app
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from earmark_studies.models import ClipSet, Project, Run, Study
from earmark_studies.runs.jobs import JOBS

TASK = "earmark.run"
log = logging.getLogger(__name__)


def enqueue(job: str, title: str, subject: Study | ClipSet | Project, settings: dict[str, Any] | None = None) -> Run:
    run = Run.objects.create(
        project_id=subject.pk if isinstance(subject, Project) else subject.project_id,
        study=subject if isinstance(subject, Study) else None,
        clip_set=subject if isinstance(subject, ClipSet) else None,
        job=job,
        title=title[:300],
        settings=settings or {},
    )
    transaction.on_commit(lambda: announce(run))
    return run


def announce(run: Run) -> None:
    """Tell the workers. If the broker is down the run still stands, and `recovery` announces it again."""
    try:
        current_app.send_task(TASK, args=[run.pk], queue=JOBS[run.job].queue, retry=False)
    except Exception as error:  # each broker raises its own kinds
        log.warning("Run %s could not be announced: %s", run.pk, error)


def cancel(runs: QuerySet[Run]) -> None:
    """The runs end at once and leave nothing. A worker that is doing one stops at its next step."""
    runs.filter(state__in=Run.ACTIVE).update(state=Run.State.CANCELLED, step="", ended_at=timezone.now())

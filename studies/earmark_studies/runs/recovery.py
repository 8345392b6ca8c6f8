"""Puts right what a lost message or a killed worker leaves behind. Every worker keeps this watch."""

import logging
import threading
import time
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from earmark_studies.clips import uploads
from earmark_studies.models import Run
from earmark_studies.runs.queue import announce

SILENCE = timedelta(seconds=30)
MAX_ATTEMPTS = 3
log = logging.getLogger(__name__)


def recover() -> None:
    now = timezone.now()
    silent = Run.objects.filter(state__in=Run.ACTIVE, touched_at__lt=now - SILENCE)
    for run in silent.order_by("pk"):
        same = silent.filter(pk=run.pk)
        if run.attempt >= MAX_ATTEMPTS:
            reason = f"The worker stopped {MAX_ATTEMPTS} times during this run, perhaps for lack of memory."
            same.update(state=Run.State.FAILED, summary=reason, step="", ended_at=now)
        elif same.update(state=Run.State.QUEUED, progress=0, step="", touched_at=now):
            announce(run)


def watch() -> None:
    def loop() -> None:
        while True:
            try:
                recover()
                uploads.forget_abandoned()
            except Exception:  # the watch must outlast a database that is down for a while
                log.exception("Could not look for lost runs")
                connection.close()
            time.sleep(5)

    threading.Thread(target=loop, daemon=True, name="recovery").start()

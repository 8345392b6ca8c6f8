"""Doing one run: claiming it, showing that it is alive, and ending it exactly once."""

import logging
import tempfile
import threading
import time
from importlib.metadata import version
from pathlib import Path

from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, silent
from earmark_studies import storage
from earmark_studies.models import Run
from earmark_studies.runs.jobs import JOBS
from earmark_studies.runs.recovery import recover

PULSE_SECONDS = 0.5
LIBRARIES = ("earmark", "numpy", "scipy", "pandas", "scikit-learn", "soundfile", "av", "soxr")
log = logging.getLogger(__name__)


class CancelledError(Exception):
    """The run is no longer this worker's to do."""


class Pulse(threading.Thread):
    """Saves a run's progress twice a second, which is also its sign of life, and notices when it is cancelled."""

    def __init__(self, mine: QuerySet[Run], show: Progress) -> None:
        super().__init__(daemon=True)
        self.show = show
        self.mine = mine
        self.latest = (0.0, "Starting")
        self.lost = False
        self.ended = threading.Event()

    def progress(self, done: float, step: str) -> None:
        if self.lost:
            raise CancelledError
        self.latest = (done, step)
        self.show(done, step)

    def run(self) -> None:
        while not self.ended.wait(PULSE_SECONDS):
            done, step = self.latest
            try:
                self.lost = not self.mine.update(progress=done, step=step, touched_at=timezone.now())
            except DatabaseError:
                connection.close()
        connection.close()


def execute(run_id: int, show: Progress = silent) -> None:
    """Do the run if it is waiting. A message that comes twice, or late, does nothing."""
    now = timezone.now()
    with transaction.atomic():
        waiting = Run.objects.filter(pk=run_id, state=Run.State.QUEUED)
        if not waiting.update(state=Run.State.RUNNING, attempt=F("attempt") + 1, started_at=now, touched_at=now):
            return
        run = Run.objects.get(pk=run_id)
    mine = Run.objects.filter(pk=run_id, state=Run.State.RUNNING, attempt=run.attempt)
    pulse = Pulse(mine, show)
    pulse.start()
    try:
        _work(run, mine, pulse)
    except CancelledError:
        pass
    except Exception as error:
        mine.update(state=Run.State.FAILED, summary=_explain(run, error), step="", ended_at=timezone.now())
    finally:
        pulse.ended.set()
        pulse.join()


def execute_here(runs: QuerySet[Run], progress: Progress) -> None:
    """Do waiting runs, and those that they lead to, in this process. Raises an InputError if one fails."""
    seen = set()
    while run := runs.filter(state__in=Run.ACTIVE).order_by("pk").first():
        seen.add(run.pk)
        execute(run.pk, progress)
        if runs.filter(pk=run.pk, state=Run.State.RUNNING).exists():  # a worker was quicker
            time.sleep(0.1)
            recover()
    if failed := runs.filter(pk__in=seen, state=Run.State.FAILED).first():
        raise InputError(failed.summary)


def _work(run: Run, mine: QuerySet[Run], pulse: Pulse) -> None:
    with tempfile.TemporaryDirectory(prefix="earmark-") as folder:
        outcome = JOBS[run.job].work(run, Path(folder), pulse.progress)
        files = storage.store_folder(Path(folder), run.folder)
    try:
        with transaction.atomic():
            if not mine.update(progress=1):  # locks the row, so that cancelling comes wholly before or after
                raise CancelledError
            outcome.commit()
            mine.update(
                state=Run.State.DONE,
                step="",
                summary=outcome.summary,
                notes=outcome.notes,
                result=outcome.result,
                files=files,
                versions={name: version(name) for name in LIBRARIES},
                ended_at=timezone.now(),
            )
    except Exception:
        storage.delete(f"{run.folder}/{name}" for name in files)
        raise


def _explain(run: Run, error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    log.exception("Run %s failed", run.pk)
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Try fewer or shorter clips, or a larger machine."
    if isinstance(error, OSError):
        return f"The server could not read or write a file ({error.strerror}). Check its disk, then try again."
    return (
        f"Earmark itself went wrong ({type(error).__name__}: {error}). Nothing was changed; the server's log has more."
    )

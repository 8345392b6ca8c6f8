"""The kinds of work that a run can be."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.utils.module_loading import import_string

from earmark_analysis.progress import Progress
from earmark_studies.models import Run

# Each queue has its own worker, so that training never delays audio or a report.
QUEUES = ("audio", "reports", "training")


@dataclass
class Outcome:
    """What came of a run. `commit` writes its rows, in the transaction that ends the run: once, or not at all."""

    summary: str
    notes: list[str] = field(default_factory=list)
    result: dict[str, Any] = field(default_factory=dict)
    commit: Callable[[], object] = lambda: None


Work = Callable[[Run, Path, Progress], Outcome]
"""Does a run. What it leaves in the folder becomes the run's files."""


@dataclass(frozen=True)
class Job:
    """`path` names the `Work`, so that the web server need not import what it needs."""

    name: str
    queue: str
    path: str

    @property
    def work(self) -> Work:
        return import_string(self.path)


JOBS: dict[str, Job] = {}


def register(job: Job) -> None:
    JOBS[job.name] = job


def warm_up(queues: Iterable[str]) -> None:
    """Import a worker's jobs before anybody waits for one."""
    for job in JOBS.values():
        if job.queue in queues:
            import_string(job.path)

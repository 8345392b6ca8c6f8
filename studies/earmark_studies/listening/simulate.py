"""Simulated listeners, who take a study through the same checks as real ones and stay out of its real results."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from django.db import transaction

from earmark_analysis.progress import Progress, silent
from earmark_studies import checks
from earmark_studies.catalogue import catalogue_of
from earmark_studies.kinds.base import SimulatedListener
from earmark_studies.listening import answers, sessions, trials
from earmark_studies.models import Listener, Run, Session, Study, Tally
from earmark_studies.runs.jobs import Outcome


def simulate(study: Study, listeners: int, seed: int = 0, progress: Progress = silent) -> None:
    """Replace the study's simulated listeners with new ones."""
    checks.require_sound(study)
    _discard(study)
    try:
        for number in range(listeners):
            progress(number / listeners, f"Simulated listener {number + 1}")
            steps = _take(study, SimulatedListener(f"{seed}/{number}"))
            while shares := _store_some(steps):
                progress((number + shares[-1]) / listeners, f"Simulated listener {number + 1}")
    except BaseException:
        _discard(study)
        raise


@transaction.atomic
def _discard(study: Study) -> None:
    Session.objects.filter(study=study, listener=Listener.SIMULATED).delete()
    Tally.objects.filter(part__study=study, listener=Listener.SIMULATED).delete()


@transaction.atomic
def _store_some(steps: Iterator[float]) -> list[float]:
    """Enough answers to share one wait for the disk, and few enough that no real listener waits for them."""
    return list(islice(steps, 50))


def _take(study: Study, listener: SimulatedListener) -> Iterator[float]:
    """Answer one trial at each step, and give the share of the session that is done."""
    session = sessions.rehearse(study.pk, Listener.SIMULATED, seed=listener.random.getrandbits(31))
    catalogue = catalogue_of(session.study)
    groups: dict[str, str | list[str]] = {}
    for position, trial in list(trials.saved(session)):
        part, shown = catalogue.parts[trial.part], trial.shown(catalogue)
        if part.skipped_by(groups):
            continue
        given = part.kind.simulate(part.settings, shown, listener)
        groups |= part.kind.groups(part.settings, given)
        submission = answers.Submission(
            answers=given,
            plays=(part.listening and part.listening.plays) or 1,
            response_ms=1000 * (part.listening_seconds(shown.audio) + listener.random.uniform(1, 4)),
            sample_rate=study.sample_rate,
        )
        answers.store(session.token, trials.trial_id(session, position), submission)
        yield position / session.total


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    simulate(Study.objects.get(runs=run), run.settings["listeners"], run.seed, progress)
    return Outcome(f"{run.settings['listeners']} simulated listeners took the study.")

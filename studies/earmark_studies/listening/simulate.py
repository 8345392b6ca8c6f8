"""Simulated listeners, who take a study through the same checks as real ones and stay out of its real results."""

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
    catalogue = catalogue_of(study)
    with transaction.atomic():
        Session.objects.filter(study=study, listener=Listener.SIMULATED).delete()
        Tally.objects.filter(part__study=study, listener=Listener.SIMULATED).delete()
    for number in range(listeners):
        listener = SimulatedListener(f"{seed}/{number}")
        session = sessions.rehearse(study.pk, Listener.SIMULATED, seed=listener.random.getrandbits(31))
        groups: dict[str, str | list[str]] = {}
        for position, trial in list(trials.saved(session)):
            progress((number + position / session.total) / listeners, f"Simulated listener {number + 1}")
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


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    simulate(Study.objects.get(runs=run), run.settings["listeners"], run.seed, progress)
    return Outcome(f"{run.settings['listeners']} simulated listeners took the study.")

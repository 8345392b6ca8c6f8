"""Starting a session, and withdrawing from one."""

from random import Random

from django.db import connection, transaction
from django.db.models import Max
from django.dispatch import Signal
from django.utils import timezone

from earmark_studies import checks
from earmark_studies.catalogue import catalogue_of
from earmark_studies.listening import coverage, trials
from earmark_studies.models import Invitation, Listener, Session, Study, randoms
from earmark_studies.models.sessions import FINISHED

withdrawn = Signal()
"""Sent with `session`, inside the transaction that deletes its answers."""


class NotAdmittedError(Exception):
    """`reason` is `draft`, `closed`, `full`, `invitation`, `consent` or `withdrawn`."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def refusal(study: Study, *, invited: bool) -> str | None:
    """Why a new listener may not start now."""
    if study.status != Study.Status.OPEN:
        return study.status
    admission = study.admission
    if admission.access == "invitation" and not invited:
        return "invitation"
    if admission.quota:
        real = study.sessions.filter(listener=Listener.REAL, withdrawn=False)
        recent = real.filter(last_seen__gte=timezone.now() - coverage.PATIENCE)
        if (real.filter(FINISHED) | recent).count() >= admission.quota:
            return "full"
    return None


@transaction.atomic
def admit(study_id: int, *, invitation: str = "", language: str = "", consented: bool = False) -> Session:
    """Start a real listener's session, or return the one that their invitation has started already."""
    study = _locked(study_id)
    invited = Invitation.objects.filter(study=study, code=invitation).first() if invitation else None
    if invitation and not invited:
        raise NotAdmittedError("invitation")
    if invited and invited.session:
        if invited.session.withdrawn:
            raise NotAdmittedError("withdrawn")
        return invited.session
    if reason := refusal(study, invited=bool(invited)):
        raise NotAdmittedError(reason)
    if catalogue_of(study).settings.consent and not consented:
        raise NotAdmittedError("consent")
    session = _start(study, Listener.REAL, language=language, consented=consented)
    if invited:
        Invitation.objects.filter(pk=invited.pk).update(session=session)
    return session


@transaction.atomic
def rehearse(study_id: int, listener: Listener, *, language: str = "", seed: int | None = None) -> Session:
    """Start a preview or a simulated listener's session, whether or not the study is open."""
    study = _locked(study_id)
    if checks.problems(study):
        raise NotAdmittedError("draft")
    return _start(study, listener, language=language, seed=seed)


def _locked(study_id: int) -> Study:
    """Sessions start and end one at a time. The lock leaves the key free, so that answers need not wait for it."""
    return Study.objects.select_for_update(no_key=True).get(pk=study_id)


def _start(study: Study, listener: str, *, language: str, consented: bool = False, seed: int | None = None) -> Session:
    catalogue = catalogue_of(study)
    peers = Session.objects.filter(study=study, listener=listener)
    square = any(part.listening and part.listening.order == "williams" for part in catalogue.parts.values())
    if square or catalogue.sampled:
        coverage.release_lapsed(catalogue, peers)
    slot = coverage.free_slot(peers) if square else 0
    seed = randoms.seed() if seed is None else seed
    random = Random(seed)
    drawn: list[trials.Entry] = []
    for part in catalogue.parts.values():
        entries = trials.draw(part, coverage.loads(part, listener), slot, random, len(drawn))
        if part.sampled:
            coverage.count(catalogue, listener, trials.expand(catalogue, entries), held=1)
        drawn += entries
    languages = catalogue.settings.languages
    session = Session.objects.create(
        study=study,
        listener=listener,
        number=(peers.aggregate(last=Max("number"))["last"] or 0) + 1,
        seed=seed,
        slot=slot,
        language=language if language in languages else languages[0],
        consented=consented,
        total=len(drawn),
    )
    trials.save(session, drawn)
    return session


@transaction.atomic
def withdraw(session_id: int) -> None:
    """Delete everything that the listener gave."""
    study = _locked(Session.objects.values_list("study", flat=True).get(pk=session_id))
    session = Session.objects.select_for_update().get(pk=session_id)
    if session.withdrawn:
        return
    coverage.release(catalogue_of(study), [session], with_answers=True)
    withdrawn.send(Session, session=session)
    session.answers.all().delete()
    session.pages.all().delete()
    Session.objects.filter(pk=session_id).update(withdrawn=True, groups={}, answered=0, language="")
    if connection.vendor == "sqlite":
        transaction.on_commit(_empty_journal, robust=True)


def _empty_journal() -> None:
    """SQLite's journal keeps deleted rows until it is reused. Writers wait meanwhile, so give up on a long reader."""
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 500")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")

"""The one path by which an answer is checked and stored."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any, NamedTuple

from django.db import IntegrityError, connection, transaction
from django.utils import timezone
from pydantic import BaseModel, Field

from earmark_studies.catalogue import Catalogue, PartPlan, catalogue
from earmark_studies.kinds.base import InvalidAnswerError, Shown, Value
from earmark_studies.listening import coverage
from earmark_studies.listening.trials import MOST_TRIALS, PAGE_SIZE, Trial, on_page
from earmark_studies.models import Answer, Session, Study, TrialPage

Count = Annotated[int, Field(ge=0, le=2**31 - 1, strict=True)]


class Submission(BaseModel):
    """A listener's answers to one trial."""

    answers: dict[str, Any]
    plays: list[Count] | Count | None = Field(None, description="Complete plays of each of the trial's clips.")
    response_ms: float | None = Field(
        None, ge=0, allow_inf_nan=False, strict=True, description="From seeing it to answering."
    )
    sample_rate: Count | None = Field(None, description="The rate at which the browser played it.")


class NoSuchTrialError(Exception):
    """The token's session has no such trial."""


class ConflictError(Exception):
    """The answer is valid, but another one stands or the trial is not for this listener."""


class _Place(NamedTuple):
    session: int
    study: int
    revision: str
    listener: str
    groups: str
    last_seen: datetime
    page: str


# Plain SQL, since the ORM takes longer to build these than the database takes to run them.
_SESSIONS = Session._meta.db_table
_FIND = f"""SELECT s.id, s.study_id, study.revision, s.listener, s."groups", s.last_seen, page.trials
    FROM {_SESSIONS} s
    JOIN {Study._meta.db_table} study ON study.id = s.study_id
    JOIN {TrialPage._meta.db_table} page ON page.session_id = s.id
    WHERE s.token = %s AND page.number = %s"""
_COUNT = f"UPDATE {_SESSIONS} SET answered = answered + 1, last_seen = %s WHERE id = %s AND NOT withdrawn"
_HOLDING = f"SELECT holding FROM {_SESSIONS} WHERE id = %s"


def store(token: str, trial_id: int, submission: Submission) -> bool:
    """Store the answer, and return whether it was new. When this returns, the answer is on the disk."""
    session_id, position = divmod(trial_id, MOST_TRIALS)
    number, index = divmod(position, PAGE_SIZE)
    with connection.cursor() as cursor:
        cursor.execute(_FIND, [token, number])
        place = next((_Place(*row) for row in cursor.fetchall()), None)
    if place is None or place.session != session_id or index >= len(page := json.loads(place.page)):
        raise NoSuchTrialError
    study = catalogue(place.study, place.revision)
    trial = on_page(study, page, index)
    part = study.parts[trial.part]
    if not all(condition.holds(json.loads(place.groups)) for condition in part.settings.groups):
        raise ConflictError("This part is not for this listener, or its questionnaire has not been answered yet.")
    shown = trial.shown(study)
    values = part.kind.check(part.settings, shown, submission.answers)
    rows = _rows(place, position, trial, part, shown, values, submission)
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(_COUNT, [connection.ops.adapt_datetimefield_value(rows[0].answered_at), session_id])
            if not cursor.rowcount:
                raise NoSuchTrialError
            Answer.objects.bulk_create(rows)
            if part.sampled:
                cursor.execute(_HOLDING, [session_id])
                coverage.count(study, place.listener, [trial], answered=1, held=-cursor.fetchall()[0][0])
            if groups := part.kind.groups(part.settings, submission.answers):
                _join_groups(study, Session.objects.get(pk=session_id), groups)
    except IntegrityError:
        stored = Answer.objects.filter(session=session_id, position=position).values_list("question", "number", "text")
        if not stored:
            if not Session.objects.filter(pk=session_id, withdrawn=False).exists():
                raise NoSuchTrialError from None
            raise
        if set(stored) != {(row.question, row.number, row.text) for row in rows}:
            raise ConflictError("This trial has another answer already, which stands.") from None
        return False
    return True


def _rows(
    place: _Place, position: int, trial: Trial, part: PartPlan, shown: Shown, values: list[Value], sent: Submission
) -> list[Answer]:
    plays = [sent.plays] * len(shown.audio) if isinstance(sent.plays, int) else sent.plays
    if plays is not None and len(plays) != len(shown.audio):
        raise InvalidAnswerError(f"“plays” needs one count for each of the trial's {len(shown.audio)} clips.")
    if part.listening and part.listening.plays and min(plays or [0]) < part.listening.plays:
        raise InvalidAnswerError(f"Each clip must play {part.listening.plays} times first; send the count as “plays”.")
    now = timezone.now()
    before = place.last_seen if place.last_seen.tzinfo else place.last_seen.replace(tzinfo=UTC)
    seconds = (now - before).total_seconds() if sent.response_ms is None else sent.response_ms / 1000
    return [
        Answer(
            session_id=place.session,
            position=position,
            question=value.question,
            part_id=part.id,
            block=trial.block,
            role=trial.role,
            stimulus_id=None if value.audio is None else shown.audio[value.audio].id,
            number=None if isinstance(value.value, str) else value.value,
            text=value.value if isinstance(value.value, str) else "",
            extra=value.extra,
            audio_sha256="" if value.audio is None else shown.audio[value.audio].sha256,
            plays=None if value.audio is None or plays is None else plays[value.audio],
            response_ms=None if sent.response_ms is None else min(round(sent.response_ms), 2**31 - 1),
            too_fast=seconds < 0.9 * part.listening_seconds(shown.audio),
            sample_rate=sent.sample_rate,
            answered_at=now,
        )
        for value in values
    ]


def _join_groups(study: Catalogue, session: Session, groups: dict[str, str | list[str]]) -> None:
    """Record the groups, and take away the parts that are now known to be for others."""
    session.groups |= groups
    session.total = sum(part.size for part in study.parts.values() if not part.skipped_by(session.groups))
    session.save(update_fields=["groups", "total"])

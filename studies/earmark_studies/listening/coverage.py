"""Keeps the number of answers per item even when each listener gets only some items and some listeners leave.

A session holds its unanswered items, so that listeners who start together get different ones. The hold lapses when
the listener seems to have gone. They can still come back, and every answer of theirs counts.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from earmark_studies.catalogue import Catalogue, PartPlan
from earmark_studies.listening import trials
from earmark_studies.listening.trials import Trial
from earmark_studies.models import Answer, Session, Tally, TrialPage
from earmark_studies.models.sessions import FINISHED
from earmark_studies.ordering import Load

PATIENCE = timedelta(minutes=30)
_AT_ONCE = 500

# Plain SQL, since listeners wait for these and the ORM takes longer to build them than the database to run them.
_TALLIES = Tally._meta.db_table
_LOADS = f"""(item, CAST(answered + held AS bigint) * {2**31} + answered) FROM {_TALLIES}
    WHERE part_id = %s AND listener = %s AND answered + held > 0"""
_AS_ONE_OBJECT = {"sqlite": "json_group_object", "postgresql": "json_object_agg"}  # quicker than a row for each
_MAKE = f"INSERT INTO {_TALLIES} (part_id, listener, item, answered, held) VALUES (%s, %s, %s, 0, 0)"
_COUNT = f"""UPDATE {_TALLIES} SET answered = answered + %s, held = held + %s
    WHERE part_id = %s AND listener = %s AND item = %s"""


def loads(part: PartPlan, listener: str) -> dict[str, Load]:
    """By answers and holds together, then by answers alone. Makes the part's tallies if there are none."""
    if not part.sampled:
        return {}
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT '' || {_AS_ONE_OBJECT[connection.vendor]}{_LOADS}", [part.id, listener])
        found = json.loads(cursor.fetchall()[0][0] or "{}")
        if not found and not Tally.objects.filter(part=part.id, listener=listener).exists():
            cursor.executemany(_MAKE, [(part.id, listener, item.key) for item in part.items])
    return found


def count(catalogue: Catalogue, listener: str, counted: Iterable[Trial], *, answered: int = 0, held: int = 0) -> None:
    """Add `answered` and `held` to the tallies, once for each trial."""
    times = Counter((t.part, t.item) for t in counted if t.part in catalogue.sampled and t.role == trials.TEST)
    if times:
        with connection.cursor() as cursor:
            cursor.executemany(
                _COUNT, [(answered * n, held * n, part, listener, item) for (part, item), n in times.items()]
            )


def release(catalogue: Catalogue, sessions: Sequence[Session], *, with_answers: bool = False) -> None:
    """Give up what sessions of one sort of listener hold, and with `with_answers`, what they have answered too."""
    for start in range(0, len(sessions), _AT_ONCE):
        batch = {session.pk: session for session in sessions[start : start + _AT_ONCE]}
        if catalogue.sampled:
            listener = sessions[0].listener
            done = set(Answer.objects.filter(session__in=batch).values_list("session", "position"))
            found = defaultdict(list)
            for pk, number, page in TrialPage.objects.filter(session__in=batch).values_list(
                "session", "number", "trials"
            ):
                for at, trial in enumerate(trials.expand(catalogue, page), number * trials.PAGE_SIZE):
                    if trial.part in catalogue.sampled and ((pk, at) in done or batch[pk].holding):
                        found[(pk, at) in done].append(trial)
            count(catalogue, listener, found[False], held=-1)
            count(catalogue, listener, found[True] if with_answers else [], answered=-1)
        Session.objects.filter(pk__in=batch).update(holding=False)


def release_lapsed(catalogue: Catalogue, sessions: QuerySet[Session]) -> None:
    """A listener seems to have gone after half an hour's silence, or one in which another took the whole study."""
    silent_since = timezone.now() - PATIENCE
    if last := sessions.filter(FINISHED).order_by("-number").values_list("started_at", flat=True).first():
        silent_since = max(silent_since, last)
    lapsed = sessions.filter(Q(last_seen__lt=silent_since) | FINISHED, holding=True)
    release(catalogue, list(lapsed.select_for_update(no_key=True)))


def free_slot(sessions: QuerySet[Session]) -> int:
    """The first row of the Latin square that nobody has finished or is working on."""
    taken = set(sessions.filter(Q(holding=True) | FINISHED).order_by().values_list("slot", flat=True))
    return next(slot for slot in range(len(taken) + 1) if slot not in taken)

"""Keeps the number of answers per item even when each listener gets only some items and some listeners leave.

A session holds its unanswered items, so that listeners who start together get different ones. The hold lapses when
the listener seems to have gone. They can still come back, and every answer of theirs counts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from earmark_studies.catalogue import Catalogue, PartPlan
from earmark_studies.listening import trials
from earmark_studies.listening.trials import Trial
from earmark_studies.models import Session, Tally
from earmark_studies.models.sessions import FINISHED
from earmark_studies.ordering import Load

PATIENCE = timedelta(minutes=30)


def loads(part: PartPlan, listener: str) -> dict[str, Load]:
    if not part.sampled:
        return {}
    rows = Tally.objects.filter(part=part.id, listener=listener).values_list("item", "answered", "held")
    found: dict[str, Load] = {item: (answered + held, answered) for item, answered, held in rows}
    if not found:
        Tally.objects.bulk_create(Tally(part_id=part.id, listener=listener, item=item.key) for item in part.items)
    return found


def count(catalogue: Catalogue, listener: str, counted: Iterable[Trial], *, answered: int = 0, held: int = 0) -> None:
    """Add `answered` and `held` to the tallies, once for each trial."""
    sampled = {part.id for part in catalogue.parts.values() if part.sampled}
    times = Counter(
        (trial.part, trial.item) for trial in counted if trial.part in sampled and trial.role == trials.TEST
    )
    batches = defaultdict(list)
    for (part_id, item), repeats in times.items():
        batches[part_id, repeats].append(item)
    for (part_id, repeats), items in batches.items():
        Tally.objects.filter(part=part_id, listener=listener, item__in=items).update(
            answered=F("answered") + answered * repeats, held=F("held") + held * repeats
        )


def release(catalogue: Catalogue, session: Session, *, with_answers: bool = False) -> None:
    """Give up what the session holds, and with `with_answers`, what it has answered too."""
    if any(part.sampled for part in catalogue.parts.values()):
        done = set(session.answers.values_list("position", flat=True))
        mine = list(trials.saved(session))
        if session.holding:
            count(catalogue, session.listener, (trial for at, trial in mine if at not in done), held=-1)
        if with_answers:
            count(catalogue, session.listener, (trial for at, trial in mine if at in done), answered=-1)
    Session.objects.filter(pk=session.pk).update(holding=False)


def release_lapsed(catalogue: Catalogue, sessions: QuerySet[Session]) -> None:
    """A listener seems to have gone after half an hour's silence, or one in which another took the whole study."""
    silent_since = timezone.now() - PATIENCE
    if last := sessions.filter(FINISHED).order_by("-number").values_list("started_at", flat=True).first():
        silent_since = max(silent_since, last)
    holding = sessions.filter(holding=True)
    for session in (holding.filter(last_seen__lt=silent_since) | holding.filter(FINISHED)).select_for_update():
        release(catalogue, session)


def free_slot(sessions: QuerySet[Session]) -> int:
    """The first row of the Latin square that nobody has finished or is working on."""
    taken = set((sessions.filter(holding=True) | sessions.filter(FINISHED)).values_list("slot", flat=True))
    return next(slot for slot in range(len(taken) + 1) if slot not in taken)

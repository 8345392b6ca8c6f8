"""Drawing a session's trials, and finding them again."""

from collections.abc import Iterator, Mapping
from random import Random
from typing import Any, NamedTuple

from earmark_studies import ordering
from earmark_studies.catalogue import Catalogue, PartPlan
from earmark_studies.kinds.base import Item, Shown
from earmark_studies.models import Session, TrialPage

PAGE_SIZE = 200
MOST_TRIALS = 1_000_000  # a trial's id is its session's id times this, plus its position
TEST, PRACTICE, REPEAT = "test", "practice", "repeat"


class Trial(NamedTuple):
    """Stored as a JSON list, so a new field goes at the end and has a default."""

    part: int
    block: int
    role: str
    item: str
    audio: list[int]
    detail: dict[str, Any]

    def shown(self, catalogue: Catalogue) -> Shown:
        return Shown([catalogue.audio[pk] for pk in self.audio], self.detail, self.role == PRACTICE)


def draw(part: PartPlan, loads: Mapping[str, ordering.Load], slot: int, random: Random) -> list[Trial]:
    """One part's trials for one listener. Practice is block 0, and each pass starts a new block."""

    def trial(item: Item, block: int, role: str, detail: dict[str, Any]) -> Trial:
        detail = detail | part.kind.vary(part.settings, item, random)
        return Trial(part.id, block, role, item.key, [clip.id for clip in item.audio], detail)

    settings = part.listening
    if settings is None:
        return [trial(item, 1, TEST, {}) for item in part.items]
    items = part.items
    if part.sampled and settings.trials:
        items = ordering.sample(items, settings.trials, settings.balance_by, loads, random)
    passes = ordering.in_order(part.kind.passes(part.settings), settings.order, slot, random)
    practice = ordering.in_order(part.practice, settings.order, slot, random)
    trials = [trial(item, 0, PRACTICE, passes[0]) for item in practice]
    block = 0
    for turn, detail in enumerate(passes):
        heard = set()
        for index, item in enumerate(ordering.arrange(items, settings, slot + turn, random)):
            block += index % (settings.block_size or MOST_TRIALS) == 0
            trials.append(trial(item, block, REPEAT if item.key in heard else TEST, detail))
            heard.add(item.key)
    return trials


def save(session: Session, trials: list[Trial]) -> None:
    TrialPage.objects.bulk_create(
        TrialPage(session=session, number=start // PAGE_SIZE, trials=trials[start : start + PAGE_SIZE])
        for start in range(0, len(trials), PAGE_SIZE)
    )


def saved(session: Session, first_page: int = 0) -> Iterator[tuple[int, Trial]]:
    """The session's trials with their positions, read a page at a time. Includes parts that the listener skips."""
    pages = TrialPage.objects.filter(session=session).values_list("trials", flat=True)
    number = first_page
    while rows := pages.filter(number=number).first():
        yield from enumerate((Trial(*row) for row in rows), number * PAGE_SIZE)
        if len(rows) < PAGE_SIZE:
            return
        number += 1


def trial_id(session: Session, position: int) -> int:
    return session.pk * MOST_TRIALS + position

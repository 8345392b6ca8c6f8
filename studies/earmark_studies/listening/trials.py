"""Drawing a session's trials, and finding them again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import ceil
from random import Random
from typing import Any, NamedTuple

from earmark_studies import ordering
from earmark_studies.catalogue import Catalogue, PartPlan, catalogue_of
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


Entry = Trial | int
"""How a page holds a trial. A clip's id alone means: like the trial before, with this clip as its item.

Most trials take the short form, so thousands are drawn and saved in a moment. A page's first entry never does.
"""


def draw(part: PartPlan, loads: Mapping[str, ordering.Load], slot: int, random: Random, start: int) -> list[Entry]:
    """One part's trials for one listener, from position `start`. Practice is block 0, and each pass starts a block."""

    def trial(item: Item, block: int, role: str, detail: dict[str, Any]) -> Trial:
        detail = detail | part.kind.vary(part.settings, item, random)
        return Trial(part.id, block, role, item.key, [clip.id for clip in item.audio], detail)

    settings = part.listening
    if settings is None:
        return [trial(item, 1, TEST, {}) for item in part.items]
    items = ordering.sample(part.strata, settings.trials or 0, loads, random) if part.sampled else part.items
    passes = ordering.in_order(part.kind.passes(part.settings), settings.order, slot, random)
    practice = ordering.in_order(part.practice, settings.order, slot, random)
    entries: list[Entry] = [trial(item, 0, PRACTICE, passes[0]) for item in practice]
    clips = [item.audio[0].id for item in items] if part.sampled else part.first_clips
    per_block = settings.block_size or MOST_TRIALS
    for turn, detail in enumerate(passes):
        ordered = ordering.arrange(items, settings, slot + turn, random)
        size, repeats = len(ordered), _repeats(ordered) if settings.repeats else set()
        in_full: Iterable[int] = range(size)
        if part.plain:
            page_starts = range(-(start + len(entries)) % PAGE_SIZE, size, PAGE_SIZE)
            in_full = {*range(0, size, per_block), *page_starts, *repeats, *(at + 1 for at in repeats)} - {size}
        drawn: list[Entry] = [clips[index] for index in ordered]
        first_block = 1 + turn * ceil(size / per_block)
        for at in in_full:
            role = REPEAT if at in repeats else TEST
            drawn[at] = trial(items[ordered[at]], first_block + at // per_block, role, detail)
        entries += drawn
    return entries


def _repeats(ordered: Sequence[int]) -> set[int]:
    first: dict[int, int] = {}
    return {at for at, index in enumerate(ordered) if first.setdefault(index, at) != at}


def save(session: Session, entries: Sequence[Entry]) -> None:
    TrialPage.objects.bulk_create(
        TrialPage(session=session, number=start // PAGE_SIZE, trials=entries[start : start + PAGE_SIZE])
        for start in range(0, len(entries), PAGE_SIZE)
    )


def expand(catalogue: Catalogue, entries: Iterable[Any]) -> Iterator[Trial]:
    """The trials of entries that were drawn or read, the first of which is in full."""
    for entry in entries:
        if type(entry) is not int:
            yield (full := Trial(*entry))
        else:
            yield Trial(full.part, full.block, full.role, catalogue.audio[entry].name, [entry], full.detail)


def on_page(catalogue: Catalogue, page: list[Any], index: int) -> Trial:
    full = next(page[at] for at in range(index, -1, -1) if type(page[at]) is not int)
    return [*expand(catalogue, [full, page[index]])][1]


def saved(session: Session, first_page: int = 0) -> Iterator[tuple[int, Trial]]:
    """The session's trials with their positions, read a page at a time. Includes parts that the listener skips."""
    pages = TrialPage.objects.filter(session=session).values_list("trials", flat=True)
    number = first_page
    while page := next(iter(pages.filter(number=number)), None):
        yield from enumerate(expand(catalogue_of(session.study), page), number * PAGE_SIZE)
        if len(page) < PAGE_SIZE:
            return
        number += 1


def trial_id(session: Session, position: int) -> int:
    return session.pk * MOST_TRIALS + position

"""Which items a listener gets and in what order. Serves every kind of test, and needs only a seeded generator."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from math import ceil
from random import Random
from typing import TypeVar

from earmark_analysis.errors import InputError
from earmark_studies.design.part import ListeningSettings
from earmark_studies.kinds.base import Item

T = TypeVar("T")
Load = tuple[int, ...]
"""How well an item is covered. The lowest is handed out first."""


def strata(items: Sequence[Item], attributes: Sequence[str]) -> dict[tuple[str, ...], list[Item]]:
    found = defaultdict(list)
    for item in items:
        found[tuple(item.attributes.get(name, "") for name in attributes)].append(item)
    return found


def sample(
    items: Sequence[Item], count: int, balance_by: Sequence[str], loads: Mapping[str, Load], random: Random
) -> list[Item]:
    """The `count` least covered items, shared as equally as can be among the strata, in their given order."""
    ranked = []
    for stratum in strata(items, balance_by).values():
        needs = sorted((loads.get(item.key, (0, 0)), random.random(), item.key) for item in stratum)
        ranked += list(enumerate(needs[:count]))
    chosen = {key for _, (_, _, key) in sorted(ranked)[:count]}
    return [item for item in items if item.key in chosen]


def williams_row(size: int, row: int) -> list[int]:
    """A row of a Williams (1949) square, which has `size` rows, or twice that for an odd size."""
    first = [(step + 1) // 2 if step % 2 else -(step // 2) for step in range(size)]
    if size % 2 == 0:
        return [(value + row) % size for value in first]
    return [(value + row // 2) % size for value in first][:: -1 if row % 2 else 1]


def shuffle_apart(things: Sequence[T], group: Callable[[T], Hashable], random: Random) -> list[T]:
    """Shuffle so that no two neighbours are in the same group."""
    left = list(things)
    counts = Counter(map(group, left))
    most = max(counts.values(), default=0)
    if most > ceil(len(left) / 2):
        raise InputError(f"{most} of {len(left)} clips are alike, so some would have to follow each other.")
    placed: list[T] = []
    while left:
        if 2 * most > len(left):  # `most` is an upper bound, made exact only when it could matter
            largest, most = counts.most_common(1)[0]
        forced = 2 * most > len(left)
        while True:
            index = random.randrange(len(left))
            mine = group(left[index])
            if mine == largest if forced else not placed or mine != group(placed[-1]):
                break
        left[index], left[-1] = left[-1], left[index]
        placed.append(left.pop())
        counts[mine] -= 1
    return placed[:: random.choice((1, -1))]  # a large group would otherwise gather at the end


def in_order(things: Sequence[T], order: str, slot: int, random: Random) -> list[T]:
    if order == "shuffled":
        return random.sample(things, len(things))
    if order == "williams":
        return [things[index] for index in williams_row(len(things), slot)]
    return list(things)


def arrange(items: Sequence[Item], settings: ListeningSettings, slot: int, random: Random) -> list[Item]:
    """One pass through the items, with the hidden repeats. No item follows itself."""
    again = random.sample(items, settings.repeats)
    if settings.order == "shuffled" and (again or settings.separate_by):
        return shuffle_apart([*items, *again], lambda item: _alike(item, settings), random)
    ordered = in_order(items, settings.order, slot, random)
    if again and again[0] is ordered[-1]:
        again = again[::-1] if len(again) > 1 else [ordered[0]]
    return ordered + again


def require_possible(items: Sequence[Item], settings: ListeningSettings) -> None:
    """Raise an InputError unless every listener can be given what the settings ask for."""
    count = settings.trials or len(items)
    if count > len(items):
        raise InputError(f"Each listener should get {count} clips, and there are only {len(items)}.")
    for name in filter(None, [*settings.balance_by, settings.separate_by]):
        if lacking := next((item for item in items if not item.attributes.get(name)), None):
            raise InputError(f"{lacking.key} has no attribute “{name}”. Add it with a clips table.")
    groups = strata(items, settings.balance_by)
    share, spare = divmod(count, len(groups))
    values, smallest = min(groups.items(), key=lambda entry: len(entry[1]))
    if len(smallest) < share or sum(len(stratum) > share for stratum in groups.values()) < spare:
        raise InputError(
            f"{count} clips cannot be shared equally: “{', '.join(values)}” has only {len(smallest)}. "
            "Add clips, or give each listener fewer."
        )
    if settings.repeats > count or (settings.repeats and count < 2):
        raise InputError(f"{settings.repeats} hidden repeats need at least {max(2, settings.repeats)} clips.")
    worst: Counter[str] = Counter()
    for stratum in groups.values():
        for value, found in Counter(_alike(item, settings) for item in stratum).items():
            worst[value] += min(found, share + bool(spare))
    value, most = worst.most_common(1)[0]
    most += min(most, settings.repeats)
    if settings.separate_by and most > ceil((count + settings.repeats) / 2):
        raise InputError(
            f"Up to {most} of a listener's {count + settings.repeats} trials have {settings.separate_by} “{value}”, "
            "so some would have to follow each other. Add other clips, or do not keep them apart."
        )


def _alike(item: Item, settings: ListeningSettings) -> str:
    return item.attributes[settings.separate_by] if settings.separate_by else item.key

"""Which items a listener gets and in what order. Serves every kind of test, and needs only a seeded generator."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import compress, repeat
from math import ceil
from random import Random

from earmark_analysis.errors import InputError
from earmark_studies.design.part import ListeningSettings
from earmark_studies.kinds.base import Item

Load = int
"""How well an item is covered. The lowest is handed out first, and an item without one counts as 0."""
Strata = Sequence[Mapping[str, tuple[int, Item]]]
"""Groups of items by key, each with its place among all the items."""


def strata(items: Sequence[Item], attributes: Sequence[str]) -> Strata:
    """One for each combination of the attributes' values, whatever their letter case."""
    found: dict[tuple[str, ...], dict[str, tuple[int, Item]]] = defaultdict(dict)
    for place, item in enumerate(items):
        found[tuple([item.attributes.get(name, "").casefold() for name in attributes])][item.key] = place, item
    return list(found.values())


def sample(groups: Strata, count: int, loads: Mapping[str, Load], random: Random) -> list[Item]:
    """The `count` least covered items, shared as equally as can be among the strata, in their given order."""
    ranked = []
    for stratum in groups:
        keys = list(stratum)
        needs = list(map(loads.get, keys, repeat(0)))
        limit = sorted(needs)[:count][-1]
        below = sorted(compress(keys, map(limit.__gt__, needs)), key=lambda key: (loads.get(key, 0), random.random()))
        tied = list(compress(keys, map(limit.__eq__, needs)))
        best = below + random.sample(tied, min(len(tied), count - len(below)))
        ranked += [(rank, loads.get(key, 0), random.random(), stratum[key]) for rank, key in enumerate(best)]
    return [item for _, item in sorted(placed for *_, placed in sorted(ranked)[:count])]


def williams_row(size: int, row: int) -> list[int]:
    """A row of a Williams (1949) square. For an odd size, its mirror image follows, so there are twice the rows."""
    order = [(row + ((step + 1) // 2 if step % 2 else -(step // 2))) % size for step in range(size)]
    return order[::-1] if size % 2 and row // size % 2 else order


def shuffle_apart[T](things: Sequence[T], group: Callable[[T], Hashable], random: Random) -> list[T]:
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


def order_of(size: int, order: str, slot: int, random: Random) -> list[int]:
    if order == "shuffled":
        keys = array("Q", random.randbytes(8 * size)).tolist()  # sorting by these is quicker than `random.shuffle`
        return sorted(range(size), key=keys.__getitem__)
    return williams_row(size, slot) if order == "williams" else list(range(size))


def in_order[T](things: Sequence[T], order: str, slot: int, random: Random) -> list[T]:
    return [things[index] for index in order_of(len(things), order, slot, random)]


def arrange(items: Sequence[Item], settings: ListeningSettings, slot: int, random: Random) -> list[int]:
    """The items' indexes in one pass through them, with the hidden repeats. No item follows itself."""
    again = random.sample(range(len(items)), settings.repeats)
    if settings.order == "shuffled" and (again or settings.separate_by):
        groups = [_alike(item, settings) for item in items]
        return shuffle_apart([*range(len(items)), *again], groups.__getitem__, random)
    ordered = order_of(len(items), settings.order, slot, random)
    if again and again[0] == ordered[-1]:
        again = again[::-1] if len(again) > 1 else [ordered[0]]
    return ordered + again


def require_possible(items: Sequence[Item], groups: Strata, settings: ListeningSettings) -> None:
    """Raise an InputError unless every listener can be given what the settings ask for."""
    count = settings.trials or len(items)
    if count > len(items):
        raise InputError(f"Each listener should get {count} clips, and there are only {len(items)}.")
    for name in filter(None, [*settings.balance_by, settings.separate_by]):
        if lacking := next((item for item in items if not item.attributes.get(name)), None):
            raise InputError(f"{lacking.key} has no attribute “{name}”. Add it with a clips table.")
    share, spare = divmod(count, len(groups))
    smallest = min(groups, key=len)
    if len(smallest) < share or sum(len(stratum) > share for stratum in groups) < spare:
        values = [next(iter(smallest.values()))[1].attributes[name] for name in settings.balance_by]
        raise InputError(
            f"{count} clips cannot be shared equally: “{', '.join(values)}” has only {len(smallest)}. "
            "Add clips, or give each listener fewer."
        )
    if settings.repeats > count or (settings.repeats and count < 2):
        raise InputError(f"{settings.repeats} hidden repeats need at least {max(2, settings.repeats)} clips.")
    if not settings.separate_by:
        return
    worst: Counter[str] = Counter()
    for stratum in groups:
        for value, found in Counter(_alike(item, settings) for _, item in stratum.values()).items():
            worst[value] += min(found, share + bool(spare))
    value, most = worst.most_common(1)[0]
    most += min(most, settings.repeats)
    if most > ceil((count + settings.repeats) / 2):
        raise InputError(
            f"Up to {most} of a listener's {count + settings.repeats} trials have {settings.separate_by} “{value}”, "
            "so some would have to follow each other. Add other clips, or do not keep them apart."
        )


def _alike(item: Item, settings: ListeningSettings) -> str:
    return item.attributes[settings.separate_by].casefold() if settings.separate_by else item.key

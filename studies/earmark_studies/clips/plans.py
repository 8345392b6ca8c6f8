"""Planning clips that are made from other clips: excerpts, mixes, joined notes, split recordings and gains."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import BaseModel

from earmark_analysis.audio.files import AUDIO_SUFFIXES, natural_key
from earmark_analysis.errors import InputError
from earmark_analysis.tables.names import match_names
from earmark_analysis.tables.numbers import parse_number
from earmark_studies.models import Clip, ClipSet, Project
from earmark_studies.models.clips import NAME_LENGTH
from earmark_studies.runs import queue
from earmark_studies.wording import plural

MOST_PLANS = 50_000
_TABLE_COLUMNS = ("clip_a", "clip_b", "start", "end", "name")
_NEARLY_A_COLUMN = re.compile(r"clip[a-z\d]?|(start|end)(time)?(s|secs?|seconds|ms)?")


class Plan(BaseModel):
    """One new clip, from the clips with these ids. `start` and `end` cut each of them first."""

    name: str
    clips: list[int]
    attributes: dict[str, str]
    start: float | None = None
    end: float | None = None
    gain_db: float | None = None


class Order(BaseModel):
    """A plan's clips sound together, or with `gap`, one after another. With `split`, the result is cut into pieces."""

    plans: list[Plan]
    gap: float | None = None
    split: Literal["notes", "phrases", "slices"] | None = None
    seconds: float = 1.0


def order(project: Project, name: str, wanted: Order) -> ClipSet:
    """A new set, which a worker fills."""
    if not 0 < len(wanted.plans) <= MOST_PLANS:
        raise InputError(f"That would make {plural(len(wanted.plans), 'clip')}. It can be 1 to {MOST_PLANS:,}.")
    taken: dict[str, int] = {}
    for plan in wanted.plans:
        plan.name = stem = plan.name[: NAME_LENGTH - 20]
        while plan.name in taken:
            taken[stem] += 1
            plan.name = f"{stem} #{taken[stem]}"
        taken[plan.name] = 1
    clip_set = ClipSet.objects.create(project=project, name=name)
    queue.enqueue("derive", f"Make the clips of {name}", clip_set, wanted.model_dump())
    return clip_set


def from_table(source: ClipSet, path: Path, name: str) -> Order:
    """Each row is `clip_a`, mixed with any `clip_b`, from `start` to `end`. Other columns are attributes."""
    from earmark_analysis.tables.read import read_table, require_filled  # the web server starts without pandas
    from earmark_analysis.tables.sheets import place
    from earmark_studies.clips.intake import printable

    table = read_table(path, required=_TABLE_COLUMNS[:1], optional=_TABLE_COLUMNS[1:], name=name)
    require_filled(table, "clip_a", name)
    for column in table.columns.difference(_TABLE_COLUMNS):
        if _NEARLY_A_COLUMN.fullmatch(re.sub(r"[\W_]", "", column.casefold())):
            raise InputError(
                f"{name}: the column “{column}” would only become an attribute. Rename it to one of "
                f"{', '.join(_TABLE_COLUMNS)}, or to something unlike them."
            )
    clips = {clip.name: clip for clip in source.clips.defer("waveform")}
    cells = {printable(cell) for column in ("clip_a", "clip_b") for cell in table.get(column, []) if cell}
    matches = match_names(cells, clips)
    plans = []
    for line, row in table.to_dict("index").items():
        a, b, start, end, own_name = (printable(row.pop(column, "")) for column in _TABLE_COLUMNS)
        for cell in filter(None, (a, b)):
            if cell not in matches:  # a second spelling of a clip that is named elsewhere in the table
                matches |= match_names([cell], clips)
            if cell not in matches:
                raise InputError(f"{place(name, line)}: “{cell}” is not the name of one clip in {source}.")
        try:
            times = [parse_number(cell) if cell else None for cell in (start, end)]
        except ValueError:
            raise InputError(f"{place(name, line)}: start and end must be seconds, such as 1.5.") from None
        plan = _plan([clips[matches[cell]] for cell in (a, b) if cell], start=times[0], end=times[1])
        plan.name = own_name or plan.name + (
            f" ({start or 0} s to {f'{end} s' if end else 'end'})" if start or end else ""
        )
        plan.attributes |= {attribute: value for attribute, value in row.items() if value}
        plans.append(plan)
    return Order(plans=plans)


def pairs(source: ClipSet, same: str, different: str) -> Order:
    """Mix every two clips that share one attribute and differ in another."""
    if same == different:
        raise InputError("Choose two different attributes.")
    plans = []
    for group in _grouped(source, [same, different], [same]).values():
        for a, b in combinations(group, 2):
            if a.attributes[different] != b.attributes[different]:
                plans.append(_plan([a, b]))
                plans[-1].attributes[different] = " + ".join(sorted(clip.attributes[different] for clip in (a, b)))
            if len(plans) > MOST_PLANS:
                raise InputError(f"That would make over {MOST_PLANS:,} clips. Choose an attribute with more values.")
    if not plans:
        raise InputError(f"No two clips have the same “{same}” and a different “{different}”.")
    return Order(plans=plans)


def joins(source: ClipSet, groupings: Sequence[Sequence[str]], order_by: str = "midi", gap: float = 0.15) -> Order:
    """One clip for each combination of values in each grouping. An attribute that a grouping ignores becomes “all”."""
    plans = []
    everything = {name: "all" for names in groupings for name in names}
    for names in groupings:
        for values, group in _grouped(source, names, names).items():
            group.sort(key=lambda clip: _sort_key(clip.attributes.get(order_by, "")))
            plan = _plan(group, name=" ".join(values))
            plan.attributes |= everything | dict(zip(names, values, strict=True))
            plans.append(plan)
    return Order(plans=plans, gap=gap)


def splits(source: ClipSet, into: Literal["notes", "phrases", "slices"], seconds: float = 1.0) -> Order:
    return Order(plans=[_plan([clip]) for clip in source.clips.defer("waveform")], split=into, seconds=seconds)


def gains(gain_db: Mapping[Clip, float], attribute: str) -> Order:
    """The clips at new levels. If one would then clip, all are lowered alike."""
    plans = [_plan([clip], name=clip.name, gain_db=gain) for clip, gain in gain_db.items()]
    for plan in plans:
        plan.attributes[attribute] = f"{plan.gain_db:.2f}"
    return Order(plans=plans)


def _plan(clips: list[Clip], name: str = "", **more: float | None) -> Plan:
    """Keeps the attributes on which the clips agree."""
    shared = {
        key: value for key, value in clips[0].attributes.items() if all(c.attributes.get(key) == value for c in clips)
    }
    name = name or " + ".join(clip.name.removesuffix(_suffix(clip.name)) for clip in clips)
    return Plan(name=name, clips=[clip.pk for clip in clips], attributes=shared, **more)


def _suffix(name: str) -> str:
    suffix = PurePosixPath(name).suffix
    return suffix if suffix.lower() in AUDIO_SUFFIXES else ""


def _grouped(source: ClipSet, needed: Sequence[str], by: Sequence[str]) -> dict[tuple[str, ...], list[Clip]]:
    groups = defaultdict(list)
    for clip in source.clips.defer("waveform"):
        if lacking := [name for name in needed if not clip.attributes.get(name)]:
            raise InputError(f"{clip.name} has no attribute “{lacking[0]}”. Add it with a clips table.")
        groups[tuple(clip.attributes[name] for name in by)].append(clip)
    return groups


def _sort_key(value: str) -> tuple[float, object]:
    try:
        return parse_number(value), natural_key("")
    except ValueError:
        return float("inf"), natural_key(value)

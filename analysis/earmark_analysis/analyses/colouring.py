"""The attribute of clips or listeners by which a figure is coloured."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from earmark_analysis.analyses.effects_parts.attributes import find_column, is_grouping, leading, usable
from earmark_analysis.analyses.inputs import comparable, listener_groups
from earmark_analysis.report.style import COLOURS

NOT_GIVEN = "not given"
MOST_LEVELS = 40
MOST_COLOURED = 400
"""Above this many clips, a figure shows each group's distribution, and so has room for more groups than colours."""


@dataclass(frozen=True, eq=False)
class Colouring:
    """`groups` holds a level of `name` for every clip, or for every listener."""

    name: str
    groups: pd.Series

    def pooled(self, most: int) -> pd.Series:
        """`groups`, with the smallest pooled if there are more than `most`."""
        sizes = self.groups.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        shown = self.groups.isin(sizes.index[: most - 1]) | (len(sizes) <= most)
        return self.groups.where(shown, f"{len(sizes) - most + 1:,} others")


def listener_colouring(answers: pd.DataFrame, groups: Sequence[str] | None) -> Colouring | None:
    """The first grouping of the listeners that makes groups to compare."""
    found = listener_groups(answers, groups).sort_index(axis=1) if groups is None else listener_groups(answers, groups)
    suitable = [name for name, labels in found.items() if comparable(labels)]
    return Colouring(str(suitable[0]), found[suitable[0]].fillna(NOT_GIVEN)) if suitable else None


def colouring(attributes: pd.DataFrame, attribute: str | None, scores: pd.DataFrame) -> Colouring | None:
    """Group clips by `attribute`, or else by the one that best explains the columns of `scores`, indexed by clip.

    `attributes` is the output of `clip_attributes`. A measurement is cut at its quartiles, and never chosen unasked.
    """
    if attribute is None:
        most = len(COLOURS) if len(attributes) <= MOST_COLOURED else MOST_LEVELS
        few = {name: column for name, column in usable(attributes, (), ()).items() if column.nunique() <= most}
        means = scores.melt(var_name="question", value_name="mean", ignore_index=False).dropna()
        if (attribute := leading(few, means.rename_axis("clip").reset_index())) is None:
            return None
    name = find_column(attribute, attributes)
    groups, numbers = attributes[name], numeric_attributes(attributes[[name]], [name])
    if name in numbers and groups.nunique() > len(COLOURS):
        values = numbers[name].dropna()
        quarters = values.groupby(pd.qcut(values, 4, labels=False, duplicates="drop"))
        ranges = zip(quarters.ngroup(), quarters.transform("min"), quarters.transform("max"), strict=True)
        groups = pd.Series([f"Q{number + 1}: {low:.4g} to {high:.4g}" for number, low, high in ranges], values.index)
    return Colouring(name, groups.reindex(attributes.index).astype(object).fillna(NOT_GIVEN))


def numeric_attributes(attributes: pd.DataFrame, named: Sequence[str] = ()) -> pd.DataFrame:
    """The attributes that are numbers and vary, however few their values. Serial numbers count only if `named`."""
    numbers = {
        name: pd.to_numeric(attributes[name], errors="coerce") if is_grouping(column) else column
        for name, column in usable(attributes, (), named).items()
    }
    whole = {name: column for name, column in numbers.items() if column.count() == attributes[name].count()}
    return pd.DataFrame(whole, attributes.index, dtype=float)

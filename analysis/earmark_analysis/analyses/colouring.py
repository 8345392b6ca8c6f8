"""The attribute of clips or listeners by which a figure is coloured."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from earmark_analysis.analyses.inputs import comparable, listener_groups, with_attributes
from earmark_analysis.errors import InputError
from earmark_analysis.report.style import COLOURS
from earmark_analysis.report.wording import listing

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
        return self.groups.where(
            (len(sizes) <= most) | self.groups.isin(sizes.index[: most - 1]), f"{len(sizes) - most + 1:,} others"
        )


def clip_attributes(names: pd.Series, clips: pd.DataFrame | None) -> tuple[pd.DataFrame, list[str]]:
    """The clips table's rows for the clips in `names`, indexed by those names, and warnings about clips without any."""
    table = pd.DataFrame({"clip": sorted(names.unique())})
    table, warnings = (table, []) if clips is None else with_attributes(table, clips)
    return table.set_index("clip"), warnings


def listener_colouring(answers: pd.DataFrame, groups: Sequence[str] | None) -> Colouring | None:
    """The first grouping of the listeners that makes groups to compare."""
    found = listener_groups(answers, groups).items()
    return next((Colouring(str(name), labels.fillna(NOT_GIVEN)) for name, labels in found if comparable(labels)), None)


def colouring(attributes: pd.DataFrame, attribute: str | None, scores: pd.DataFrame) -> Colouring | None:
    """Group clips by `attribute`, or else by the column that best separates `scores`. Both are indexed by clip.

    Numbers with more values than there are colours are cut at their quartiles, and are never chosen unasked.
    """
    text, numbers = _text(attributes), numeric_attributes(attributes)
    if attribute is None:
        most = len(COLOURS) if len(text) <= MOST_COLOURED else MOST_LEVELS
        suitable = [
            name
            for name, labels in text.items()
            if comparable(labels) and labels.nunique() <= (len(COLOURS) if name in numbers else most)
        ]
        if not (suitable := [name for name in suitable if not str(name).startswith("simulated_")]):
            return None
        attribute = str(max(suitable, key=lambda name: round(_separation(scores, text[name]), 9)))
    elif attribute not in text:
        choices = f"Choose from {listing(list(text), 10)}." if len(text.columns) else "Give a clips table that has it."
        raise InputError(f"The clips have no attribute “{attribute}”. {choices}")
    groups = text[attribute]
    if attribute in numbers and groups.nunique() > len(COLOURS):
        values = numbers[attribute].dropna()
        quarters = values.groupby(pd.qcut(values, 4, labels=False, duplicates="drop"))
        ranges = zip(quarters.ngroup(), quarters.transform("min"), quarters.transform("max"), strict=True)
        groups = pd.Series([f"Q{number + 1}: {low:.4g} to {high:.4g}" for number, low, high in ranges], values.index)
    return Colouring(attribute, groups.reindex(text.index).fillna(NOT_GIVEN))


def numeric_attributes(attributes: pd.DataFrame) -> pd.DataFrame:
    """The columns in which every filled cell is a number, and the numbers vary."""
    text = _text(attributes)
    numbers = pd.DataFrame({name: pd.to_numeric(cells, errors="coerce") for name, cells in text.items()}, text.index)
    numbers = numbers.astype(float)
    keep = (numbers.count() == text.count()) & (numbers.std() > 0)
    return numbers[[name for name in numbers if keep[name] and not str(name).startswith("simulated_")]]


def _text(attributes: pd.DataFrame) -> pd.DataFrame:
    text = attributes.astype(str)
    return text.where(attributes.notna() & text.ne(""))


def _separation(scores: pd.DataFrame, labels: pd.Series) -> float:
    """The mean share of variance between groups, adjusted for their number."""
    if scores.empty:
        return 0.0
    labels = labels.reindex(scores.index).fillna(NOT_GIVEN)
    within = ((scores - scores.groupby(labels).transform("mean")) ** 2).sum()
    freedom = (scores.count() - scores.notna().groupby(labels).any().sum()).clip(lower=1)
    return float((1 - within / freedom / scores.var()).fillna(0).mean())

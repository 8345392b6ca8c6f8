"""Which columns describe clips or listeners in a way that can be compared, and which of them leads."""

from collections.abc import Collection, Iterable

import pandas as pd

from earmark_analysis.analyses.inputs import comparable, in_order, with_attributes
from earmark_analysis.errors import InputError
from earmark_analysis.report.wording import listing
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.numbers import parse_number

MOST_LEVELS = 60
MOST_NUMBERED_LEVELS = 12
"""A column of numbers with more values than this is a measurement, and gets a slope."""


def find_column(name: str, columns: Iterable[str], what: str = "clip attribute") -> str:
    """The column that `name` means, whatever its letter case."""
    columns = list(columns)
    found = [column for column in columns if column == name] or [c for c in columns if fold(c) == fold(name)]
    if not found:
        remedy = f"Choose from {listing(columns, 12)}." if columns else "Give a clips table that has it."
        raise InputError(f"There is no {what} “{name}”. {remedy}")
    return found[0]


def clip_attributes(rated: pd.Series, clips: pd.DataFrame | None) -> tuple[pd.DataFrame, list[str]]:
    """The `rated` clips' attributes by clip, as text or NaN, and warnings about clips that have none."""
    names = pd.DataFrame({"clip": sorted(rated.unique())})
    table, warnings = (names, []) if clips is None else with_attributes(names, clips)
    table = table.set_index("clip")
    columns = {str(name): column.dropna().astype(str).str.strip() for name, column in table.items()}
    return pd.DataFrame({name: column[column != ""] for name, column in columns.items()}, table.index), warnings


def usable(table: pd.DataFrame, grouped: Collection[str], named: Collection[str]) -> dict[str, pd.Series]:
    """The columns of text that make groups, as categoricals, then those that measure something, as numbers.

    Names and notes are neither. Nor are serial numbers and simulated truths, unless they are asked for by being in
    `named` or in `grouped`. A column of numbers in `grouped` makes groups, however many, if it can.
    """
    groups, measures, asked = {}, {}, {*grouped, *named}
    for name in table:
        if name.startswith("simulated_") and name not in asked:
            continue
        column, numbers = table[name], _numbers(table[name])
        few = numbers is None or name in grouped or column.nunique() <= MOST_NUMBERED_LEVELS
        if comparable(column) and few:
            levels = in_order(column.dropna().unique()) if numbers is None else sorted(numbers, key=numbers.__getitem__)
            groups[name] = column.astype(pd.CategoricalDtype(levels))
        elif numbers and len(set(numbers.values())) > 1 and (name in asked or not _serial(column, numbers)):
            measures[name] = column.map(numbers).astype(float)
    return groups | measures


def is_grouping(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def leading(attributes: dict[str, pd.Series], means: pd.DataFrame) -> str | None:
    """The grouping that explains most of the variance of `means` (`question, clip, mean`), allowing for its levels."""
    centred = means["mean"] - means.groupby("question")["mean"].transform("mean")

    def unexplained(name: str) -> float:
        cells = centred.groupby([means["question"], means["clip"].map(attributes[name].cat.codes)])
        return round(((centred - cells.transform("mean")) ** 2).sum() / max(len(means) - cells.ngroups, 1e-9), 12)

    few = [name for name, column in attributes.items() if is_grouping(column) and column.nunique() <= MOST_LEVELS]
    return min(few, key=unexplained, default=None)


def _serial(column: pd.Series, numbers: dict[str, float]) -> bool:
    return sorted(numbers.values()) in ([*range(len(column))], [*range(1, len(column) + 1)])


def _numbers(column: pd.Series) -> dict[str, float] | None:
    try:
        return {text: parse_number(text) for text in sorted(column.dropna().unique())}
    except ValueError:
        return None

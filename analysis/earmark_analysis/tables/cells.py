"""A sheet's answers as they were typed, each with the place that it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd
from numpy.typing import ArrayLike
from xlsxwriter.utility import xl_col_to_name

from earmark_analysis.errors import InputError
from earmark_analysis.tables.layout import Layout
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.sheets import Sheet
from earmark_analysis.tables.vocabulary import is_attribute

PLACE = ["sheet", "row", "column"]
"""The levels of a table's index: the sheet's title (empty in a text file), the row's number and the column's."""

KEYS = ("listener", "clip", "question", "value", "other")
BOOKKEEPING = ("kind", "part", "role", "truth", "simulated", "too_fast", "response_ms")


@dataclass
class Cells:
    """`table` has one row for each answer, all text. `notes` say how it was read; `warnings`, what to check."""

    sheet: Sheet
    table: pd.DataFrame
    notes: list[str]
    warnings: list[str] = field(default_factory=list)


def located(table: pd.DataFrame, sheet: Sheet, rows: ArrayLike, columns: ArrayLike) -> pd.DataFrame:
    return table.set_axis(pd.MultiIndex.from_arrays([[sheet.title] * len(table), rows, columns], names=PLACE))


def cell_name(place: tuple[str, int, int]) -> str:
    """`sheet “pure”, cell F6`, or `line 6, column 6` in a text file."""
    sheet, row, column = place
    return f"sheet “{sheet}”, cell {xl_col_to_name(column - 1)}{row}" if sheet else f"line {row}, column {column}"


def chosen_columns(layout: Layout) -> dict[str, str]:
    """The headers that the user named, by what they hold."""
    return {key: header for key in KEYS if (header := getattr(layout, f"{key}_column"))}


def named_attributes(layout: Layout, header: Sequence[str], where: str) -> set[int]:
    """The positions of the columns that hold no answers: as the user says, or else by their usual names."""
    if not layout.attribute_columns:
        return {position for position, name in enumerate(header) if is_attribute(name)}
    if fold(layout.attribute_columns) == "none":
        return set()
    wanted = {fold(name.strip()): name for name in layout.attribute_columns.split(",") if name.strip()}
    if unknown := [name for key, name in wanted.items() if key not in map(fold, header)]:
        raise InputError(f"{where} has no column “{unknown[0].strip()}”. Correct --attribute-columns.")
    return {position for position, name in enumerate(header) if fold(name) in wanted}

"""The answer table in long form: one row for each answer."""

from pathlib import Path

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.tables import values
from earmark_analysis.tables.finding import ONLY_QUESTION, find_answers
from earmark_analysis.tables.layout import Layout

__all__ = ["COLUMNS", "ONLY_QUESTION", "read_answers", "typed_answers"]

COLUMNS = ["listener", "clip", "question", "value"]


def read_answers(path: Path, *, name: str | None = None, numeric: bool = True) -> pd.DataFrame:
    """Read a long table of one kind, with every row as it stands. `reading.read` takes any table.

    Names stay text. `value` is a float, NaN where no answer was given, or stays text with `numeric=False`.
    `simulated` and `too_fast`, if the table has them, are truth values. The index is the line or row number.
    """
    name, layout = name or path.name, Layout(shape="long")
    table, _ = typed_answers(find_answers(path, layout, name)[0], layout, name, numeric=numeric)
    return table.set_axis(table.index.get_level_values("row").rename(None))


def typed_answers(table: pd.DataFrame, layout: Layout, name: str, *, numeric: bool) -> tuple[pd.DataFrame, list[str]]:
    """Check the names in a table from `find_answers` and convert its values. Also returns warnings."""
    for column in ("listener", "clip", "question"):
        empty = table.index[table[column] == ""]
        if len(empty):
            raise InputError(
                f"{name}, {values.row_name(empty[0])}: “{column}” is empty. Fill it in, or delete the row."
            )
    table = table[[*COLUMNS, *table.columns.drop(COLUMNS)]].copy()
    warnings: list[str] = []
    if numeric:
        table["value"], warnings = values.numbers(table["value"], layout, name)
    for column in table.columns.intersection(["simulated", "too_fast"]):
        table[column] = values.flags(table[column], name)
    if "response_ms" in table:
        table["response_ms"] = values.as_numbers(table["response_ms"].to_numpy())
    return table, warnings

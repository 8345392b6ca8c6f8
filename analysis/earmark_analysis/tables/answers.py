"""The answer table in long form: one row for each answer."""

import math
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.tables.numbers import ambiguous_numbers, parse_flag, parse_number
from earmark_analysis.tables.read import read_table, require_filled
from earmark_analysis.tables.sheets import place

COLUMNS = ["listener", "clip", "question", "value"]
ONLY_QUESTION = "rating"
"""The name of the question in a table that has no column for it."""

NO_ANSWER = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})


def read_answers(path: Path, *, name: str | None = None, numeric: bool = True) -> pd.DataFrame:
    """Read `listener, clip, question, value` and any further columns. The index is the line or row number.

    Names stay text. `value` is a float, NaN where no answer was given, or stays text with `numeric=False`.
    `simulated`, if the table has it, is a truth value.
    """
    name = name or path.name
    table = read_table(
        path, required=["listener", "clip", "value"], optional=["question", "other", "simulated"], name=name
    )
    if table.empty:
        raise InputError(f"{name} holds no answers. Add one row for each answer below the header.")
    if "question" not in table or table["question"].eq("").all():
        table["question"] = ONLY_QUESTION
    for column in ("listener", "clip", "question"):
        require_filled(table, column, name)
    if numeric:
        table["value"] = _ratings(table["value"], name)
    if "simulated" in table:
        table["simulated"] = _parse(table["simulated"], parse_flag, name, "is neither true nor false. Correct it.")
    return table[[*COLUMNS, *table.columns.drop(COLUMNS)]]


def _ratings(cells: pd.Series, name: str) -> pd.Series:
    values = _parse(cells, _rating, name, "is not a number. Correct it, or empty the cell if there was no answer.")
    if doubtful := ambiguous_numbers(list(cells.unique())):
        raise InputError(
            f"{_cell(cells, doubtful[0], name)} may hold decimals or thousands. "
            "Write the column with decimal points and no thousands separators."
        )
    return values


def _rating(text: str) -> float:
    return math.nan if text.casefold() in NO_ANSWER else parse_number(text)


def _parse(cells: pd.Series, parse: Callable[[str], object], name: str, complaint: str) -> pd.Series:
    parsed = {}
    for text in cells.unique():
        try:
            parsed[text] = parse(text)
        except ValueError:
            raise InputError(f"{_cell(cells, text, name)} {complaint}") from None
    return cells.map(parsed)


def _cell(cells: pd.Series, text: str, name: str) -> str:
    return f"{place(name, cells.index[cells == text][0])}: “{text[:80]}” in the column “{cells.name}”"

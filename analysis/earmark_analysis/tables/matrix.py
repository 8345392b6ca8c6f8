"""Square tables with a row and a column for each clip: one listener's dissimilarities or preferences."""

from dataclasses import dataclass
from itertools import dropwhile, islice
from pathlib import Path

import numpy as np
import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.tables.cells import Cells, located
from earmark_analysis.tables.layout import Layout
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.sheets import Row, Sheet
from earmark_analysis.tables.values import as_numbers, mostly_numbers
from earmark_analysis.tables.vocabulary import is_summary

MOST_CLIPS = 1000


@dataclass(frozen=True)
class _Matrix:
    """`numbers` are the rows' in the file. `margin` counts the columns before the values."""

    sheet: Sheet
    names: list[str]
    numbers: np.ndarray
    cells: np.ndarray
    margin: int


def read_matrices(sheets: list[Sheet], layout: Layout, name: str) -> list[Cells]:
    """The answers of each sheet that is evidently such a table, or that `layout` says is one. A sheet is a listener."""
    found = [matrix for sheet in sheets if (matrix := _find(sheet, layout, name))]
    if not found and layout.shape == "matrix":
        raise InputError(
            f"{name} holds no square table of 3 to {MOST_CLIPS:,} clips. Give it a row and a column for each clip, in "
            "the same order, or correct --shape."
        )
    if not sheets[0].title:
        return [_read(matrix, Path(name).stem, layout, name) for matrix in found[:1]]
    own = [matrix for matrix in found if not is_summary(matrix.sheet.title)] or found
    return [_read(matrix, matrix.sheet.title.strip(), layout, name) for matrix in own]


def _find(sheet: Sheet, layout: Layout, name: str) -> _Matrix | None:
    def above(row: Row) -> bool:
        if layout.header_row:
            return row[0] < layout.header_row
        return sum(map(bool, row[1])) == 1 and not mostly_numbers(pd.Series(row[1][-1].split()))

    try:
        rows = list(islice(dropwhile(above, sheet.rows()), MOST_CLIPS + 2))
    except InputError:  # under the wrong separator, quotation marks fall in the wrong places
        return None
    if sheet.form.endswith("tabs") and all(len(cells) == 1 for _, cells in rows):
        rows = [(number, cells[0].split()) for number, cells in rows]
    if not 3 <= len(rows) <= MOST_CLIPS + 1:
        return None
    header, body = rows[0][1], rows[1:]
    names = header[-len(body) :]
    indent = min(next(at for at, cell in enumerate(cells) if cell) for _, cells in body)
    # Without names, too, the first row of a symmetric table equals its first column, but its corner is a number.
    corner = as_numbers(np.array(header[: -len(body)], dtype=object))
    repeated = [fold(cells[indent]) for _, cells in body] == [*map(fold, names)]
    if repeated and len(corner) <= indent + 1 and np.isnan(corner).all():
        ways = [(names, body, indent + 1)]
    else:
        ways = [([], rows, 0), *([(header, body, 0)] if len(header) == len(body) else [])]
    for names, below, margin in ways:
        size = len(below)
        if size < 3 or not size - 1 <= max(len(cells) for _, cells in below) - margin <= size:
            continue
        cells = np.array([[*row[margin:], *[""] * (size + margin - len(row))] for _, row in below], dtype=object)
        matrix = _Matrix(sheet, names, np.array([number for number, _ in below]), cells, margin)
        if not mostly_numbers(pd.Series(cells.ravel())) or not (layout.shape == "matrix" or _evident(matrix)):
            continue
        if names or mostly_numbers(pd.Series(cells[0])):
            return matrix
        if not mostly_numbers(pd.Series(cells[1:, 0])):
            _require_same_names(matrix, name)
    return None


def _require_same_names(matrix: _Matrix, name: str) -> None:
    """For a table whose first row and column turn out to hold names."""
    for number, down, across in zip(matrix.numbers[1:], matrix.cells[1:, 0], matrix.cells[0, 1:], strict=True):
        if fold(down) != fold(across):
            column = f"its column is “{across}”" if across else "has no column"
            raise InputError(
                f"{matrix.sheet.place(name, number)}: this row of a square table is “{down}”, but {column}. Give "
                "the rows and the columns the same names, in the same order."
            )


def _evident(matrix: _Matrix) -> bool:
    """Listeners and clips may both be numbered from 1, so equal names settle it only if some are words."""
    if matrix.margin and np.isnan(as_numbers(np.array(matrix.names, dtype=object))).any():
        return True
    values = as_numbers(matrix.cells)
    hollow = all(
        cell in ("", "-") or value == 0 for cell, value in zip(matrix.cells.diagonal(), values.diagonal(), strict=True)
    )
    return hollow and bool(np.nan_to_num(values).any()) and _pattern(values) != "uneven"


def _pattern(values: np.ndarray) -> str:
    pairs = np.triu_indices(len(values), 1)
    upper, lower = values[pairs], values.T[pairs]
    if np.isin(upper, (0, 0.5, 1)).all() and (upper + lower == 1).all():
        return "wins"
    if not np.nan_to_num(lower).any():
        return "upper"
    if not np.nan_to_num(upper).any():
        return "lower"
    return "uneven" if (np.abs(upper - lower) > 0).any() else "symmetric"


def _read(matrix: _Matrix, listener: str, layout: Layout, name: str) -> Cells:
    sheet, values = matrix.sheet, as_numbers(matrix.cells)
    pattern = _pattern(values)
    if pattern == "uneven" and not layout.kind:
        raise InputError(
            f"{sheet.place(name, matrix.numbers[0])}: the square table that starts here differs on the two sides of "
            "its diagonal. If it holds the dissimilarities of both orders of each pair, give --kind dissimilarity."
        )
    row, column = np.indices(values.shape)
    counted, how = {
        "wins": (row < column, "1 means that the row's clip won."),
        "upper": (row < column, "Only the half above the diagonal is filled in."),
        "lower": (row > column, "Only the half below the diagonal is filled in."),
        "symmetric": ((row < column) | (values != values.T), "Its halves are equal, so each pair counts once."),
        "uneven": (row != column, "Its halves are the two orders of each pair."),
    }[pattern]
    counted = np.where(row == column, values > 0, counted)  # the analysis then sees that these may be similarities
    down, across = np.nonzero(counted & (matrix.cells != ""))
    names = np.array(matrix.names or [str(number + 1) for number in range(len(values))], dtype=object)
    if len(set(names)) < len(names):
        raise InputError(f"{sheet.place(name, matrix.numbers[0] - 1)}: two clips have the same name. Rename one.")
    question = "preference" if pattern == "wins" else "dissimilarity"
    table = pd.DataFrame({"clip": names[down], "other": names[across], "value": matrix.cells[down, across]}, dtype=str)
    table = table.assign(listener=listener, question=question)
    notes = [f"A square table holds one listener's answers, with a row and a column for each clip. {how}"]
    warnings = [] if matrix.names else ["The table names no clips, so they are numbered from 1 in its order."]
    return Cells(sheet, located(table, sheet, matrix.numbers[down], across + matrix.margin + 1), notes, warnings)

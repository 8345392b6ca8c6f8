"""Tables with a row for each listener and a column for each clip, or the other way round."""

import re
from dataclasses import dataclass
from statistics import median_low

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from earmark_analysis.errors import InputError
from earmark_analysis.report.wording import listing
from earmark_analysis.tables.cells import BOOKKEEPING, Cells, cell_name, located, named_attributes
from earmark_analysis.tables.kinds import IN_WORDS
from earmark_analysis.tables.layout import Layout, Shape
from earmark_analysis.tables.long import key_columns
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.read import rows_below, top_rows
from earmark_analysis.tables.sheets import Row, Sheet
from earmark_analysis.tables.summaries import summaries
from earmark_analysis.tables.values import as_numbers, mostly_numbers
from earmark_analysis.tables.vocabulary import is_attribute

ROW_NAMES: dict[Shape, str] = {"listeners-in-rows": "listener", "listeners-in-columns": "clip"}


@dataclass(frozen=True)
class Grid:
    """A sheet from its header down. `cells` has a row for each of the row `numbers`."""

    sheet: Sheet
    header_number: int
    header: list[str]
    numbers: np.ndarray
    cells: np.ndarray


def find_grid(sheet: Sheet, layout: Layout, name: str) -> Grid | None:
    header = _header(top_rows(sheet, layout.header_row), layout)
    if header is None:
        return None
    numbers, names, rows = rows_below(sheet, header, name)
    return Grid(sheet, header[0], names, np.array(numbers), np.array(rows, dtype=object)) if rows else None


def evident_shape(grid: Grid, layout: Layout) -> Shape | None:
    """The shape that the header itself states, by calling a column of distinct names the listeners or the clips."""
    keys = key_columns(grid.header, layout)
    stated = [shape for shape, key in ROW_NAMES.items() if key in keys]
    if len(stated) != 1 or "value" in keys:
        return None
    at = keys[ROW_NAMES[stated[0]]]
    names = pd.DataFrame(grid.cells[:, list(keys.values())])[grid.cells[:, at] != ""]
    answers = grid.cells[:, _body(grid, at)]
    wide = answers.shape[1] > 1 and not names.duplicated().any()
    return stated[0] if wide and (layout.kind or mostly_numbers(pd.Series(answers.ravel()))) else None


def read_wide(grid: Grid, shape: Shape, layout: Layout, name: str) -> Cells:
    row_key = ROW_NAMES[shape]
    column_key = "clip" if row_key == "listener" else "listener"
    keys = key_columns(grid.header, layout)
    filled = grid.cells != ""
    used = [at for at in range(len(grid.header)) if filled[:, at].any()]
    names_at = keys.get(row_key, used[0])
    attributes = _attributes(grid, used, names_at, keys, layout, name)
    columns = np.array([at for at in used if at != names_at and at not in attributes], dtype=int)
    facts = np.array([not layout.attribute_columns and is_attribute(cell) for cell in grid.cells[:, names_at]])
    rows = np.flatnonzero(filled[:, columns].any(axis=1) & ~facts)

    header = np.array(grid.header, dtype=object)
    numbers = as_numbers(grid.cells[np.ix_(rows, columns)])
    summary_rows = summaries(grid.cells[rows, names_at], numbers)
    summary_columns = summaries(header[columns], numbers[~summary_rows].T)
    left_out = [
        *(grid.cells[at, names_at] or f"{grid.sheet.unit} {grid.numbers[at]}" for at in rows[summary_rows]),
        *(header[at] or f"column {xl_col_to_name(at)}" for at in columns[summary_columns]),
    ]
    rows, columns = rows[~summary_rows], columns[~summary_columns]
    columns = columns[filled[np.ix_(rows, columns)].any(axis=0)]
    _check_names(grid, rows, columns, names_at, row_key, name, stated=row_key in keys)
    column_names, warnings = _column_names(grid.header, columns.tolist())

    down, across = np.nonzero(filled[np.ix_(rows, columns)])
    table = pd.DataFrame(
        {
            **{title: grid.cells[rows[down], at] for at, title in attributes.items()},
            row_key: grid.cells[rows[down], names_at],
            column_key: np.array(column_names, dtype=object)[across],
            "value": grid.cells[rows[down], columns[across]],
        },
        dtype=str,
    )
    notes = [
        f"The header is {grid.sheet.unit} {grid.header_number}. Each row is a {row_key}, each column a {column_key}."
    ]
    if attributes:
        notes.append(
            f"These columns hold no answers: {listing(list(attributes.values()), 20)} (see --attribute-columns)."
        )
    if facts.any():
        notes.append(f"These rows hold no answers: {listing(list(grid.cells[facts, names_at]), 20)}.")
    if left_out:
        notes.append(f"Summaries of the answers were left out: {listing(left_out, 20)}.")
    if empty := len(rows) * len(columns) - len(table):
        notes.append(f"Empty cells, which count as no answer: {empty:,}.")
    return Cells(grid.sheet, located(table, grid.sheet, grid.numbers[rows[down]], columns[across] + 1), notes, warnings)


def _header(top: list[Row], layout: Layout) -> Row | None:
    """The first row that is about as full as the table's rows. Those above it are titles."""
    rows = [row for row in top if sum(map(bool, row[1])) > 1]
    if not rows:
        return None
    usual = median_low(len(cells) for _, cells in rows)
    full = [row for row in rows if len(row[1]) >= usual or len(row[1]) > max(3, usual / 2)]
    return next((row for row in full if {"listener", "clip"} & key_columns(row[1], layout).keys()), full[0])


def _body(grid: Grid, names_at: int) -> range:
    """Where the answers may be: to the right of the names, or to their left if the names come last."""
    return range(names_at + 1, len(grid.header)) or range(names_at)


def _attributes(
    grid: Grid, used: list[int], names_at: int, keys: dict[str, int], layout: Layout, name: str
) -> dict[int, str]:
    """The columns that hold no answers, with their titles."""
    given = named_attributes(layout, grid.header, grid.sheet.place(name, grid.header_number))
    body = _body(grid, names_at)
    numeric = layout.kind not in IN_WORDS and mostly_numbers(pd.Series(grid.cells[:, body].ravel()))
    found = {at: key for key, at in keys.items() if key in ("question", "other")}
    for at in used:
        title = grid.header[at]
        known = at in given or fold(title) in BOOKKEEPING
        worded = numeric and np.isnan(as_numbers(grid.cells[:, at])).all()
        if at != names_at and at not in found and (at not in body or known or worded):
            found[at] = fold(title) if fold(title) in BOOKKEEPING else title or f"column {xl_col_to_name(at)}"
    return found


def _check_names(
    grid: Grid, rows: np.ndarray, columns: np.ndarray, names_at: int, key: str, name: str, *, stated: bool
) -> None:
    """Refuse rows without names, and names that look like answers."""
    names = grid.cells[rows, names_at]
    if (names == "").any():
        where = cell_name((grid.sheet.title, grid.numbers[rows[names == ""][0]], names_at + 1))
        raise InputError(f"{name}, {where}: the row has answers but names no {key}. Fill it in, or delete the row.")
    if not stated and _like_answers(names):
        raise InputError(
            f"{name}: the first column, “{grid.header[names_at]}”, seems to hold answers and not the {key}s' names. "
            f"Add a column of names, or say which one it is with --{key}-column."
        )
    titles = np.array(grid.header, dtype=object)[columns]
    if len(set(titles)) < len(titles) and _like_answers(titles):
        raise InputError(
            f"{grid.sheet.place(name, grid.header_number)} seems to hold answers and not names. "
            "Add a header, or say where it is with --header-row."
        )


def _like_answers(names: np.ndarray) -> bool:
    numbers = as_numbers(names)
    return not np.isnan(numbers).any() and bool((np.diff(numbers) <= 0).any())


def _column_names(header: list[str], columns: list[int]) -> tuple[list[str], list[str]]:
    """A name for each column, also where one header cell was typed to spill over its empty neighbours."""
    runs: list[list[int]] = []
    for at in columns:
        if not header[at] and runs and runs[-1][-1] == at - 1:
            runs[-1].append(at)
        else:
            runs.append([at])
    names, warnings = [], []
    for run in runs:
        title, letters = header[run[0]], [xl_col_to_name(at) for at in run]
        pieces = re.split(r"\s{2,}|[\t\n\u3000]", title)
        if title and len(run) == 1:
            names.append(title)
        elif title and len(pieces) == len(run):
            names += pieces
            warnings.append(f"One header cell names the columns {letters[0]} to {letters[-1]}: {listing(pieces, 9)}.")
        else:
            made = [f"{title} (column {letter})" if title else f"column {letter}" for letter in letters]
            names += made
            warnings.append(f"Columns without a name of their own are called {listing(made)}. Name them in the file.")
    return names, warnings

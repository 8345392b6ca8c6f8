"""Read a table as people really save it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import median_low

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.numbers import parse_number
from earmark_analysis.tables.sheets import MAX_CELLS, Row, Sheet, is_workbook, place, read_sheets

__all__ = ["parse_number", "read_table"]

HEADER_SEARCH_ROWS = 50


def read_table(
    path: Path, *, required: Sequence[str] = (), optional: Sequence[str] = (), name: str | None = None
) -> pd.DataFrame:
    """Read a CSV, TSV, XLS, XLSX or ODS file. Every cell is stripped text, and the index is its line or row number.

    The header is the first row that holds the `required` names, so a title may stand above it. Those and the
    `optional` names match in any letter case and come back as spelled here. Empty rows are skipped. `name` is the
    file's name for messages, and decides the format.
    """
    name = name or path.name
    sheet, header = _find_table(read_sheets(path, name), required, name)
    return table_below(sheet, header, [*required, *optional], name)


def table_below(
    sheet: Sheet, header: Row, known: Sequence[str], name: str, rename: Mapping[int, str] | None = None
) -> pd.DataFrame:
    """The table under `header`. The `known` names get that spelling, and `rename` names columns by their positions."""
    numbers, names, rows = rows_below(sheet, header, name)
    names = [(rename or {}).get(position, cell) for position, cell in enumerate(names)]
    columns = _column_names(names, known, sheet.place(name, header[0]))
    table = pd.DataFrame(rows, index=pd.Index(numbers, dtype=int), columns=columns, dtype=str)
    unused = [column for column, cell in zip(columns, names, strict=True) if not cell and table[column].eq("").all()]
    return table.drop(columns=unused)


def rows_below(sheet: Sheet, header: Row, name: str) -> tuple[list[int], list[str], list[list[str]]]:
    """The numbers of the rows under `header`, the header's cells and the rows' cells, all of one width."""
    header_number, names = header[0], list(header[1])
    numbers: list[int] = []
    rows: list[list[str]] = []
    width = len(names)
    for number, cells in sheet.rows():
        if number <= header_number or cells == names:  # files that were joined repeat their header
            continue
        if len(cells) > width and not sheet.title:
            raise InputError(
                f"{place(name, number)} has {len(cells)} cells, but the header names {width}. "
                "Name the last column, or put quotation marks around a cell that holds the separator."
            )
        width = max(width, len(cells))
        numbers.append(number)
        rows.append(cells)
        if len(rows) * width > MAX_CELLS:
            raise InputError(f"{name} has over {MAX_CELLS:,} cells, the limit for a table. Split it.")
    for cells in (names, *rows):
        cells.extend([""] * (width - len(cells)))
    return numbers, names, rows


def top_rows(sheet: Sheet, only: int | None = None) -> list[Row]:
    """The rows that may be the header: the first ones, or the one numbered `only`."""
    rows: list[Row] = []
    with suppress(InputError):  # under the wrong separator, quotation marks fall in the wrong places
        rows.extend(islice(sheet.rows(), only or HEADER_SEARCH_ROWS))
    return [row for row in rows if only in (None, row[0])]


def require_content(sheets: list[Sheet], name: str) -> None:
    if not any(top_rows(sheet) for sheet in sheets):
        for sheet in sheets:
            next(sheet.rows(), None)  # a file that breaks on its first line says why
        raise InputError(f"{name} is empty. It needs a header row and the rows below it.")


def require_filled(table: pd.DataFrame, column: str, name: str) -> None:
    """Refuse a table from `read_table` in which `column` has an empty cell."""
    empty = table.index[table[column] == ""]
    if len(empty):
        raise InputError(f"{place(name, empty[0])}: “{column}” is empty. Fill it in, or delete the row.")


def _find_table(sheets: list[Sheet], required: Sequence[str], name: str) -> tuple[Sheet, Row]:
    """The sheet, or the separator, under which the file has its header; and that header."""
    require_content(sheets, name)
    tops = [(sheet, top) for sheet in sheets if (top := top_rows(sheet))]
    wanted = {fold(column) for column in required}
    found = [(sheet, header) for sheet, top in tops if (header := _header(top, wanted))]
    if not found:
        rows = (cells for _, top in tops for cells in [row[1] for row in top])
        closest = max(rows, key=lambda cells: (len(wanted.intersection(map(fold, cells))), len(cells)))
        missing = [column for column in required if fold(column) not in map(fold, closest)]
        raise InputError(
            f"{name} has no column named {' or '.join(f'“{column}”' for column in missing)}. Its header needs "
            f"{', '.join(required)}; the closest row reads: {', '.join(closest)[:200]}"
        )
    if not is_workbook(name):
        return max(found, key=lambda candidate: len(candidate[1][1]))
    if required and len(found) > 1:
        titles = ", ".join(f"“{sheet.title}”" for sheet, _ in found)
        raise InputError(f"{name} has such a table on several sheets: {titles}. Put all the rows on one sheet.")
    return found[0]


def _header(top: list[Row], wanted: set[str]) -> Row | None:
    if wanted:
        return next((row for row in top if wanted.issubset(map(fold, row[1]))), None)
    widths = [len(cells) for _, cells in top if len(cells) > 1]
    usual = median_low(widths) if len(widths) * 2 > len(top) else 1
    return next(row for row in top if len(row[1]) >= usual)


def _column_names(header: list[str], known: Sequence[str], where: str) -> list[str]:
    spelling = {fold(column): column for column in known}
    columns = [spelling.get(fold(cell), cell) or f"column {position}" for position, cell in enumerate(header, start=1)]
    repeated = pd.Index(columns).duplicated()
    if repeated.any():
        raise InputError(f"{where}: two columns are named “{columns[repeated.argmax()]}”. Rename one of them.")
    return columns

"""Find the answers in a file, whatever its shape, and bring them into one long table of text."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.report.wording import listing
from earmark_analysis.tables import long, matrix, wide
from earmark_analysis.tables.cells import Cells, chosen_columns
from earmark_analysis.tables.kinds import OF_TWO
from earmark_analysis.tables.layout import Layout
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.read import require_content, top_rows
from earmark_analysis.tables.sheets import Sheet, read_sheets
from earmark_analysis.tables.values import mostly_numbers

ONLY_QUESTION = "rating"
"""The name of the question in a table that has no column for it."""


def find_answers(path: Path, layout: Layout, name: str) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The answers, indexed by their places in the file; sentences on how they were read; and warnings."""
    every = read_sheets(path, name, layout.encoding)
    require_content(every, name)
    sheets = _chosen_sheets(every, layout, name)
    tables = _long(sheets, layout, name) or _square(sheets, layout, name) or _wide(sheets, layout, name)
    found = [cells for cells in tables if len(cells.table)]
    if not found:
        raise InputError(f"{name} holds no answers. Add them below the header.")

    first = found[0].sheet
    notes, warnings = [f"{name} is {first.form}."], []
    by_sheet = bool(first.title) and (len(found) > 1 or len(sheets) < len(every))
    for cells in found:
        if "question" not in cells.table or cells.table["question"].eq("").all():
            cells.table["question"] = cells.sheet.title.strip() if by_sheet else ONLY_QUESTION
    if first.title:
        titles = [cells.sheet.title for cells in found]
        each = all(cells.table["question"].eq(cells.sheet.title.strip()).all() for cells in found)
        notes.append(
            f"Read from {listing([title.strip() for title in titles], 20)}{', one sheet for each question' * each}."
        )
        if skipped := [sheet.title for sheet in sheets if sheet.title not in titles and top_rows(sheet)]:
            warnings.append(f"Sheets that hold no such table were left out: {listing(skipped, 20)}. See --sheet.")
    table = pd.concat([cells.table for cells in found]).fillna("")
    return table, notes + _gathered(found, "notes"), warnings + _gathered(found, "warnings")


def _chosen_sheets(sheets: list[Sheet], layout: Layout, name: str) -> list[Sheet]:
    if not layout.sheet:
        return sheets
    if not sheets[0].title:
        raise InputError(f"{name} is a text file, which has no sheets. Leave out --sheet.")
    if chosen := [sheet for sheet in sheets if fold(sheet.title.strip()) == fold(layout.sheet)]:
        return chosen
    raise InputError(f"{name} has no sheet “{layout.sheet}”. It has {listing([s.title.strip() for s in sheets], 30)}.")


def _long(sheets: list[Sheet], layout: Layout, name: str) -> list[Cells]:
    if layout.shape in (*wide.ROW_NAMES, "matrix"):
        return []
    headed = [(sheet, header) for sheet in sheets if (header := long.find_header(sheet, layout))]
    complete = [(sheet, header) for sheet, header in headed if long.is_complete(header, layout)]
    if not complete and (headed or layout.shape or {"value", "other"} & chosen_columns(layout).keys()):
        raise long.header_complaint(sheets, layout, name)
    if complete and not sheets[0].title:
        complete = [max(complete, key=lambda found: len(found[1][1]))]
    return [long.read_long(sheet, header, layout, name) for sheet, header in complete]


def _square(sheets: list[Sheet], layout: Layout, name: str) -> list[Cells]:
    compares = not layout.kind or fold(layout.kind) in OF_TWO
    wanted = layout.shape == "matrix" or (compares and not layout.shape and not chosen_columns(layout))
    return matrix.read_matrices(sheets, layout, name) if wanted else []


def _wide(sheets: list[Sheet], layout: Layout, name: str) -> list[Cells]:
    tried = sheets if sheets[0].title else [_separated(sheets)]
    grids = [grid for sheet in tried if (grid := wide.find_grid(sheet, layout, name))]
    if not grids:
        raise long.header_complaint(tried, layout, name)
    main = max(grids, key=lambda grid: (grid.cells != "").sum())
    shape = layout.shape or wide.evident_shape(main, layout)
    if not shape and not long.key_columns(main.header, layout) and mostly_numbers(pd.Series(main.cells[:, 1:].ravel())):
        raise InputError(
            f"{name} does not say whether its rows ({listing(list(main.cells[:, 0]), 3)}) or its columns "
            f"({listing(main.header[1:], 3)}) are the listeners. Give --shape listeners-in-rows or --shape "
            "listeners-in-columns. If each row is one answer, name the columns with --listener-column, --clip-column "
            "and --value-column."
        )
    if not shape or not chosen_columns(layout).keys() <= long.key_columns(main.header, layout).keys():
        raise long.header_complaint([main.sheet], layout, name)
    return [wide.read_wide(grid, shape, layout, name) for grid in grids if grid is main or _alike(grid, main)]


def _separated(sheets: list[Sheet]) -> Sheet:
    """A text file under the separator that divides most of its rows. Commas come last, as they may be decimal marks."""
    for sheet in reversed(sheets):
        widths = [len(cells) for _, cells in top_rows(sheet)]
        if 2 * sum(width > 1 for width in widths) > len(widths):
            return sheet
    return max(sheets, key=lambda sheet: sum(len(cells) > 1 for _, cells in top_rows(sheet)))


def _alike(grid: wide.Grid, main: wide.Grid) -> bool:
    """Whether a sheet holds answers of the same test as the fullest sheet, rather than notes or a list of listeners."""
    ours, theirs = ({fold(cell) for cell in one.header[1:] if cell} for one in (grid, main))
    same_rows = not {*map(fold, grid.cells[:, 0])}.isdisjoint(map(fold, filter(None, main.cells[:, 0])))
    return 2 * len(ours & theirs) > len(ours) or (same_rows and len(ours) == len(theirs))


def _gathered(found: list[Cells], which: str) -> list[str]:
    """Each sentence once, with the sheets that it is about unless it is about all."""
    sheets = defaultdict(list)
    for cells in found:
        for sentence in getattr(cells, which):
            sheets[sentence].append(cells.sheet.title.strip())
    return [
        sentence if len(titles) == len(found) else f"On {listing(titles)}: {sentence[0].lower()}{sentence[1:]}"
        for sentence, titles in sheets.items()
    ]

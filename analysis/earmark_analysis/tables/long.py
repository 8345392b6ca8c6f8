"""Tables whose rows name both a listener and a clip."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.report.wording import listing
from earmark_analysis.tables.cells import BOOKKEEPING, KEYS, Cells, chosen_columns, located, named_attributes
from earmark_analysis.tables.layout import Layout
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.read import table_below, top_rows
from earmark_analysis.tables.sheets import Row, Sheet
from earmark_analysis.tables.values import mostly_numbers
from earmark_analysis.tables.vocabulary import is_summary, role


def key_columns(header: list[str], layout: Layout) -> dict[str, int]:
    """The position of each key column: as the user named it, else by our own name, else by its one usual name."""
    folded = [fold(cell) for cell in header]
    chosen = chosen_columns(layout)
    found = {key: folded.index(fold(name)) for key, name in chosen.items() if fold(name) in folded}
    for candidates in (folded, [role(cell) for cell in header]):
        for key in KEYS:
            free = [at for at, name in enumerate(candidates) if name == key and at not in found.values()]
            if key not in found and key not in chosen and free and (len(free) == 1 or candidates is folded):
                found[key] = free[0]
    # Beside a listener and a clip, MOS is that listener's score. In a wide table it is the mean of a row.
    if {"listener", "clip"} <= found.keys() and "value" not in found | chosen and "mos" in folded:
        found["value"] = folded.index("mos")
    return found


def find_header(sheet: Sheet, layout: Layout) -> Row | None:
    """The row that names the most key columns, if a listener's and a clip's are among them."""
    named = [(row, key_columns(row[1], layout)) for row in top_rows(sheet, layout.header_row)]
    fitting = [(row, keys) for row, keys in named if {"listener", "clip"} <= keys.keys()]
    return max(fitting, key=lambda found: len(found[1]))[0] if fitting else None


def is_complete(header: Row, layout: Layout) -> bool:
    needed = {*chosen_columns(layout), *([] if layout.shape == "questions-in-columns" else ["value"])}
    return needed <= key_columns(header[1], layout).keys()


def read_long(sheet: Sheet, header: Row, layout: Layout, name: str) -> Cells:
    number, names = header
    keys = key_columns(names, layout)
    if layout.shape == "questions-in-columns":
        keys = {key: position for key, position in keys.items() if key not in ("question", "value")}
    renamed = {position: key for key, position in keys.items()}
    # A column that bears a key's name, while the user chose another, steps aside.
    spare = {position: f"{cell} (unused)" for position, cell in enumerate(names) if _displaced(cell, keys, layout)}
    table = table_below(sheet, header, KEYS + BOOKKEEPING, name, rename=spare | renamed)
    notes = [f"“{names[at]}” is the {key} column." for key, at in keys.items() if fold(names[at]) != key]
    if totals := [row for row, cell in table.loc[table["clip"] == "", "listener"].items() if is_summary(cell)]:
        notes.append(f"Summaries of the answers were left out: {listing(list(table.loc[totals, 'listener']))}.")
        table = table.drop(totals)
    if layout.shape == "questions-in-columns":
        return _by_question(sheet, table, names, named_attributes(layout, names, sheet.place(name, number)), notes)
    table = located(table, sheet, table.index, np.full(len(table), keys["value"] + 1))
    return Cells(sheet, table, [f"The header is {sheet.unit} {number}, and each row below it is one answer.", *notes])


def header_complaint(sheets: Iterable[Sheet], layout: Layout, name: str) -> InputError:
    """Say which columns are lacking, and how to name them."""
    rows = [row[1] for sheet in sheets for row in top_rows(sheet, layout.header_row)]
    if not rows:
        return InputError(f"{name} has nothing in row {layout.header_row}. Correct --header-row.")
    closest = max(rows, key=lambda cells: (len(key_columns(cells, layout)), sum(map(bool, cells))))
    keys, chosen = key_columns(closest, layout), chosen_columns(layout)
    reads = f"The row closest to a header reads: {', '.join(closest)[:200]}"
    if wrong := [key for key in chosen if key not in keys]:
        return InputError(f"{name} has no column “{chosen[wrong[0]]}”. Correct --{wrong[0]}-column. {reads}")
    lacking = [key for key in ("listener", "clip", "value") if key not in keys]
    wide = (
        "If each question has a column of its own, give --shape questions-in-columns."
        if lacking == ["value"]
        else "For a wide table, give --shape listeners-in-rows or --shape listeners-in-columns."
    )
    options = ", ".join(f"--{key}-column" for key in lacking)
    return InputError(f"{name} has no column for {listing(lacking)}. Name yours with {options}. {wide} {reads}")


def _displaced(cell: str, keys: dict[str, int], layout: Layout) -> bool:
    return fold(cell) in keys and fold(chosen_columns(layout).get(fold(cell), cell)) != fold(cell)


def _by_question(sheet: Sheet, table: pd.DataFrame, names: list[str], given: set[int], notes: list[str]) -> Cells:
    candidates = {
        position: name
        for position, name in enumerate(names)
        if name in table and not (position in given or fold(name) in KEYS + BOOKKEEPING)
    }
    numeric = {position: name for position, name in candidates.items() if mostly_numbers(table[name])}
    questions = numeric or candidates
    rest = table.drop(columns=list(questions.values()))
    if not questions:
        return Cells(sheet, rest.iloc[:0], notes)
    pieces = [
        located(rest.assign(question=name, value=table[name]), sheet, table.index, np.full(len(table), position + 1))
        for position, name in questions.items()
    ]
    notes = [f"Each row holds one listener's answers on one clip, to {listing(list(questions.values()), 20)}.", *notes]
    if further := [name for name in rest if name not in KEYS]:
        notes.append(f"These columns hold no answers: {listing(further, 20)} (see --attribute-columns).")
    return Cells(sheet, pd.concat(pieces), notes)

"""A file's cells as text, before anything is known about headers."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import chardet
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from earmark_analysis.errors import InputError
from earmark_analysis.tables.names import WORKBOOK_SUFFIXES
from earmark_analysis.tables.write import BOM, unguard

MAX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_CELLS = 30_000_000
SEPARATORS = {",": "commas", "|": "vertical bars", ";": "semicolons", "\t": "tabs"}

Row = tuple[int, list[str]]
"""A line or row number, counted from 1, and its cells up to the last one that holds something."""


@dataclass(frozen=True)
class Sheet:
    """One way to read a file: a sheet of a workbook, or a text file split at one separator (with no `title`)."""

    title: str
    rows: Callable[[], Iterator[Row]]
    form: str = "a workbook"

    @property
    def unit(self) -> str:
        return "row" if self.title else "line"

    def place(self, name: str, number: int) -> str:
        """A row of this sheet in the file `name`, for a message."""
        return f"{name}, sheet “{self.title}”, row {number}" if self.title else f"{name}, line {number}"


def is_workbook(name: str) -> bool:
    return Path(name).suffix.lower() in WORKBOOK_SUFFIXES


def place(name: str, number: object) -> str:
    """A place in a file, for a message."""
    return f"{name}, {'row' if is_workbook(name) else 'line'} {number}"


def read_sheets(path: Path, name: str, encoding: str | None = None) -> list[Sheet]:
    """The visible sheets of a workbook, or a text file under each separator. `name` decides which."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}. Check its path.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES // 10**6} MB, the limit for a table. Split it.")
    if is_workbook(name):
        return _workbook_sheets(data, name)
    complaint = f"cannot be read as “{encoding}”. Correct --encoding" if encoding else "is not a text table"
    encoding = encoding or chardet.detect(data, max_bytes=max(len(data), 1))["encoding"] or ""
    try:
        text = data.decode(encoding).removeprefix(BOM).rstrip("\0")
    except LookupError, ValueError:
        raise InputError(f"{name} {complaint}. Save it as CSV in UTF-8, or as XLSX.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{place(name, line)} holds a NUL character, so the file is damaged or is not {encoding.upper()} text. "
            "Save it again as CSV in UTF-8, or give --encoding."
        )
    return [
        Sheet("", partial(_text_rows, text, separator, name), f"text in {encoding.upper()}, separated by {word}")
        for separator, word in SEPARATORS.items()
    ]


def _text_rows(text: str, separator: str, name: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if cells := _tidy(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{place(name, line)} cannot be read ({error}). Check its quotation marks.") from None


def _workbook_sheets(data: bytes, name: str) -> list[Sheet]:
    try:
        if data.startswith(b"PK"):
            unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
            if unpacked > MAX_UNPACKED_BYTES:
                raise InputError(f"{name} unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB. Save the table as CSV.")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [
            Sheet(
                sheet.name,
                partial(_workbook_rows, workbook.get_sheet_by_name(sheet.name, load_merged_cells=False), name),
            )
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{name} is not a readable workbook ({error}). Save it again as XLSX or CSV.") from None


def _workbook_rows(sheet: CalamineSheet, name: str) -> Iterator[Row]:
    last_row, last_column = sheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > MAX_CELLS:
        raise InputError(f"{name}, sheet “{sheet.name}”, spans over {MAX_CELLS:,} cells. Delete its unused rows.")
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    for number, values in enumerate(sheet.iter_rows(), start=1):
        if cells := _tidy(margin + [_as_text(value) for value in values]):
            yield number, cells


def _as_text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).replace("\0", "")


def _tidy(cells: list[str]) -> list[str]:
    cells = list(map(str.strip, cells))
    if "'" in "".join(cells):
        cells = [unguard(cell).strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells

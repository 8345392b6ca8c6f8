"""The report's tables as CSV files and as one workbook."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

from earmark_analysis.report.description import Report
from earmark_analysis.report.layout import file_names
from earmark_analysis.report.wording import printable
from earmark_analysis.tables.write import write_csv

MAX_SHEET_ROWS = 1_048_575
_LONGEST_SHEET_NAME = 27  # Excel allows 31 characters; the rest tells equal names apart
_TRUTH_VALUES = (bool, np.bool_)
_NUMBERS = (float, int, np.integer, np.floating)


def write_tables(report: Report, names: Mapping[str, str], folder: Path) -> None:
    """Write `tables/<name>.csv` and `tables.xlsx` into `folder`. The workbook's last sheet is the record."""
    titles = file_names([*report.tables, "about"], _LONGEST_SHEET_NAME)
    about = [("title", report.title), *([("notice", report.notice)] if report.notice else []), *report.record.items()]
    with xlsxwriter.Workbook(folder / "tables.xlsx", {"constant_memory": True}) as workbook:
        for title, (key, table) in zip(titles, report.tables.items(), strict=False):
            header, rows = [str(name) for name in table.columns], _rows(table)
            write_csv(folder / "tables" / f"{names[key]}.csv", header, rows)
            if len(rows) > MAX_SHEET_ROWS:
                header, rows = ["note"], [(f"Too long for a sheet: see tables/{names[key]}.csv.",)]
            _add_sheet(workbook, title, header, rows)
        _add_sheet(workbook, titles[-1], ["item", "value"], about)


def _rows(table: pd.DataFrame) -> list[tuple[object, ...]]:
    """Plain Python values, with None for what is undefined."""
    columns = [column.astype(object).where(column.notna(), None).tolist() for _, column in table.items()]
    return list(zip(*columns, strict=True))


def _add_sheet(workbook: xlsxwriter.Workbook, title: str, header: list[str], rows: Sequence[Sequence[object]]) -> None:
    sheet = workbook.add_worksheet(title)
    sheet.freeze_panes(1, 0)
    bold = workbook.add_format({"bold": True, "bottom": 1})
    for column, name in enumerate(header):
        texts = [name, *(cell for row in rows[:200] if isinstance(cell := row[column], str))]
        sheet.set_column(column, column, min(max(10, *map(len, texts)) + 2, 70))
        sheet.write_string(0, column, name, bold)
    for number, row in enumerate(rows, start=1):
        for column, cell in enumerate(row):
            if isinstance(cell, _TRUTH_VALUES):
                sheet.write_boolean(number, column, cell)
            elif isinstance(cell, _NUMBERS) and math.isfinite(cell):
                sheet.write_number(number, column, cell)
            elif cell is not None and cell != "":
                sheet.write_string(number, column, printable(str(cell)))  # never a formula or a link, whatever it holds

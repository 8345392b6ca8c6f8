"""Turn a report into plain data that the HTML and the PDF templates both print: numbered, rounded and shortened."""

import re
from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

import pandas as pd
from pandas.api import types

from earmark_analysis.report.description import Block, Plot, Report, Space, Table, Text
from earmark_analysis.report.space import still
from earmark_analysis.report.wording import decimal, printable

MAX_ROWS = 60
ROWS_WHEN_SHORTENED = 20
MAX_COLUMNS = 18
UNDEFINED = "–"

_FIGURE = re.compile(r"[<>≤≥]? ?[+−-]?[\d.,]+(e−\d+)? ?%?( (to|±) [+−-]?[\d.,]+ ?%?)?")


def plots(report: Report) -> list[Plot]:
    return [still(block) if isinstance(block, Space) else block for block in blocks(report, Plot | Space)]


def blocks(report: Report, kind: Any) -> list[Any]:
    return [block for section in report.sections for block in section.blocks if isinstance(block, kind)]


def file_names(names: Iterable[str], longest: int = 60) -> list[str]:
    """A name for each of `names` that is safe, and distinct, on any file system."""
    taken: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"[^\w-]+", "-", name)[:longest].strip("-") or "unnamed"
        candidates = (stem if copy == 1 else f"{stem}-{copy}" for copy in count(1))
        free = next(candidate for candidate in candidates if candidate.casefold() not in taken)
        taken[free.casefold()] = free
    return list(taken.values())


def lay_out(report: Report, figure_names: list[str], table_names: Mapping[str, str]) -> dict[str, Any]:
    figures = enumerate(zip(figure_names, plots(report), strict=True), start=1)
    table_numbers = count(1)

    def block(item: Block) -> dict[str, Any]:
        if isinstance(item, Text):
            return {"kind": "text", "text": item.text, "warning": item.warning}
        if isinstance(item, Table):
            return {"kind": "table", "number": next(table_numbers), **_table(item, table_names.get(item.source))}
        number, (name, plot) = next(figures)
        size = [float(inches) for inches in plot.size]
        return {"kind": "plot", "number": number, "name": name, "caption": item.caption, "size": size}

    return _printable(
        {
            "title": report.title,
            "notice": report.notice,
            "findings": report.findings,
            "sections": [
                {"title": section.title, "blocks": [block(item) for item in section.blocks]}
                for section in report.sections
            ],
            "methods": report.methods,
            "record": [[str(key), str(value)] for key, value in report.record.items()],
        }
    )


def _table(table: Table, file: str | None) -> dict[str, Any]:
    rows, shown, note = table.rows, len(table.rows), ""
    if file and len(rows) > MAX_ROWS:
        note = f"The first {ROWS_WHEN_SHORTENED} of {len(rows):,} rows. All of them are in tables/{file}.csv."
        shown = ROWS_WHEN_SHORTENED
    if file and len(rows.columns) > MAX_COLUMNS:
        note = f"{note} The first {MAX_COLUMNS} of {len(rows.columns):,} columns; see tables/{file}.csv.".strip()
        rows = rows.iloc[:, :MAX_COLUMNS]
    columns = [_cells(column, shown) for _, column in rows.items()]
    return {
        "caption": table.caption,
        "header": [str(name) for name in rows.columns],
        "numeric": [all(cell in ("", UNDEFINED) or _FIGURE.fullmatch(cell) for cell in column) for column in columns],
        "rows": [list(row) for row in zip(*columns, strict=True)],
        "sounds": list(table.sounds),
        "note": note,
    }


def _cells(column: pd.Series, shown: int) -> list[str]:
    values = column.tolist()
    sizes = [abs(value) for value in values if types.is_float(value) and not pd.isna(value)]
    places = 3 if max(sizes, default=0) <= 1 else 2
    return [_cell(value, places) for value in values[:shown]]


def _cell(value: Any, places: int) -> str:
    if types.is_scalar(value) and pd.isna(value):
        return UNDEFINED
    if types.is_bool(value):
        return "yes" if value else "no"
    if types.is_integer(value):
        return f"{value:,}".replace("-", "−")
    if types.is_float(value):
        # A small value, such as a p, must not read as zero.
        return f"{value:.1g}".replace("-", "−") if 1e-12 < abs(value) < 10**-places / 2 else decimal(value, places)
    return str(value)


def _printable(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _printable(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_printable(value) for value in data]
    return printable(data) if isinstance(data, str) else data

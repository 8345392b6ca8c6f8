"""CSV that a spreadsheet shows rightly and never runs."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

BOM = "\ufeff"
ROWS_PER_CHUNK = 1000
LOOK_AHEAD = 4_000_000
"""Characters held back to learn whether a stream needs a byte-order mark."""

# Apostrophes that are already there count as part of the pattern, so that the guard can be undone exactly.
_FORMULA = re.compile(r"'*[\t\r]|['\s]*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-](\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula. A signed number is left alone."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    """Undo `guard`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def csv_chunks(header: Sequence[str], rows: Iterable[Sequence[object]], *, bom: bool = True) -> Iterator[str]:
    """Stream a table as CSV, to be encoded as UTF-8. None and NaN are empty cells; numbers keep their full precision.

    Excel needs a byte-order mark to read UTF-8, while simple scripts trip over one. So the stream starts with the mark
    unless it ends within `LOOK_AHEAD` characters, all of them ASCII. With `bom=False`, for a pipe, it never does.
    """
    chunks = _chunks(header, rows)
    if bom:
        held: list[str] = []
        size = 0
        for chunk in chunks:
            held.append(chunk)
            size += len(chunk)
            if size > LOOK_AHEAD or not chunk.isascii():
                held[0] = BOM + held[0]
                break
        yield from held
    yield from chunks


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file, with a byte-order mark only if it holds text outside ASCII."""
    text = "".join(_chunks(header, rows))
    path.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig", errors="replace"))


def _chunks(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    remaining = chain([header], rows)
    while batch := list(islice(remaining, ROWS_PER_CHUNK)):
        buffer = io.StringIO()
        csv.writer(buffer).writerows(
            [guard(cell) if isinstance(cell, str) else cell if cell == cell else None for cell in row] for row in batch
        )
        yield buffer.getvalue()

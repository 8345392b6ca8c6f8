"""The clips that a model may learn from, and their attributes as labels, keys and numbers."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import listed
from earmark_analysis.learning.examples import Example
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.numbers import ambiguous_numbers, parse_number
from earmark_analysis.tables.sheets import place

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "-", "–", "—")

Stretch = tuple[str, float, float]
"""A recording's hash, and the start and end of a part of it in seconds."""


@dataclass(frozen=True)
class Material:
    """`table` has `clip` and the attributes, all as text. If it was read from a file, `name`, its index is the line.

    `examples` gives the named clips' audio, with any label. `stretches` says by clip where it was cut from, if known.
    """

    name: str
    table: pd.DataFrame
    examples: Callable[[Sequence[str]], list[Example]]
    stretches: Mapping[str, Sequence[Stretch]] = field(default_factory=dict)
    from_file: bool = False

    @property
    def noun(self) -> str:
        return "column" if self.from_file else "attribute"

    def find(self, name: str) -> str | None:
        """The column that `name` means, in any letter case."""
        alike = (column for column in self.table.columns if fold(column) == fold(name.strip()))
        return name if name in self.table.columns else next(alike, None)

    def column(self, name: str) -> str:
        if found := self.find(name):
            return found
        known = listed(list(self.table.columns[0 if self.from_file else 1 :]), most=30)
        others = f"Its {self.noun}s are {known}." if known else "Add it with a clips table."
        raise InputError(f"{self.name} has no {self.noun} “{name}”. {others}")

    def filled(self, column: str) -> pd.Series:
        """The cells that hold anything, by clip."""
        cells = self.table[column].set_axis(self.table["clip"])
        return cells[~cells.isin(MISSING)]

    def place(self, clip: object) -> str:
        if self.from_file:
            return place(self.name, self.table.index[self.table["clip"] == clip][0])
        return f"{self.name}, clip {clip}"

    def numbers(self, cells: pd.Series, why: str, *, money: bool = False) -> pd.Series:
        """`cells`, from `filled`, as numbers. `why` continues the message for one that is none."""
        doubtful = set(ambiguous_numbers(cells.unique().tolist(), money=money))
        for clip, cell in cells.drop_duplicates().items():
            if number(cell) is None or cell in doubtful:
                fault = f"is not a number, {why}"
                if cell in doubtful:
                    fault = "may have a decimal or a thousands mark. Write 1250 or 1.25 in place of 1,250."
                raise InputError(f"{self.place(clip)}: “{cell}” in “{cells.name}” {fault}")
        return cells.map(parse_number).astype(float)


def number(cell: str) -> float | None:
    try:
        return parse_number(cell)
    except ValueError:
        return None


def canonical(cell: str) -> str:
    """One spelling for 1 and 1.0, and for a word in any letter case, spacing or Unicode form."""
    value = number(cell)
    return " ".join(fold(cell).split()) if value is None else str(value + 0.0)


def one_spelling(cells: pd.Series) -> pd.Series:
    """Each cell as most of its like are spelt."""
    spelling: dict[str, str] = {}
    usual = {cell: spelling.setdefault(canonical(cell), cell) for cell in cells.value_counts().index}
    return cells.map({cell: unicodedata.normalize("NFC", first) for cell, first in usual.items()}).astype(object)

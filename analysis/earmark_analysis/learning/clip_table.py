"""Examples from a clips table."""

import hashlib
import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from earmark_analysis.audio.decode import read_sound
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import MIN_CLIPS_PER_CLASS, listed
from earmark_analysis.learning.examples import Example
from earmark_analysis.locate import locate
from earmark_analysis.tables.clips import read_clips
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.numbers import ambiguous_numbers, parse_number
from earmark_analysis.tables.sheets import place

MOST_NUMERIC_CLASSES = 10
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan")


@dataclass(frozen=True)
class TableExamples:
    """`unlabelled` names the clips that have no target, and `notes` say how the labels were made."""

    examples: list[Example]
    unlabelled: list[str]
    notes: list[str]


def read_examples(path: Path, target: str, groups: Sequence[str] = (), cut: float | None = None) -> TableExamples:
    """Label each clip by the column `target`, or as "high" (above `cut`) and "low". Columns match in any case."""
    table = read_clips(path)
    target, *groups = (_column(table, name, path) for name in (target, *groups))
    empty = table[target].isin(MISSING)
    unlabelled, table = table.loc[empty, "clip"].tolist(), table[~empty]
    for group in groups:
        blank = table.index[table[group] == ""]
        if len(blank):
            raise InputError(
                f"{place(path.name, blank[0])}: “{group}” is empty, so the clip cannot be kept with its group. "
                "Fill it in; a clip that stands alone needs a value of its own."
            )

    notes = [f"Labels are the column “{target}” of {path.name}."]
    if cut is None:
        labels = _classes(table[target], path)
    else:
        labels = ["high" if value > cut else "low" for value in _numbers(table[target], path)]
        notes.append(f"Values above {cut} are the class “high”, and the others “low”.")
    if groups:
        notes.append(f"Clips were grouped by {' and '.join(f'“{group}”' for group in groups)}.")
    if unlabelled:
        notes.append(f"Clips without a label were left out ({len(unlabelled)}): {listed(unlabelled, most=50)}.")

    names = table["clip"].tolist()
    files = locate(names, path.parent)
    keys = [[f"{group}={fold(_canonical(cell))}" for cell in table[group]] for group in groups]
    examples = [
        _example(name, files.get(name), label, tuple(own))
        for name, label, *own in zip(names, labels, *keys, strict=True)
    ]
    return TableExamples(examples, unlabelled, notes)


def _column(table: pd.DataFrame, name: str, path: Path) -> str:
    for column in (name, *table.columns):
        if column in table.columns and fold(column) == fold(name.strip()):
            return column
    raise InputError(f"{path.name} has no column “{name}”. Its columns are {listed(list(table.columns), most=30)}.")


def _number(cell: str) -> float | None:
    try:
        return parse_number(cell)
    except ValueError:
        return None


def _canonical(cell: str) -> str:
    """One spelling for 1 and 1.0, and for the composed and decomposed forms of a letter."""
    number = _number(cell)
    return unicodedata.normalize("NFC", cell) if number is None else str(number)


def _classes(column: pd.Series, path: Path) -> list[str]:
    spelling: dict[str, str] = {}
    labels = [spelling.setdefault(_canonical(cell), unicodedata.normalize("NFC", cell)) for cell in column]
    counts = Counter(labels)
    rare = len(counts) > 2 and min(counts.values()) < MIN_CLIPS_PER_CLASS
    if (rare or len(counts) > MOST_NUMERIC_CLASSES) and all(_number(label) is not None for label in counts):
        ordered = sorted(counts, key=parse_number)
        raise InputError(
            f"“{column.name}” in {path.name} holds {len(counts)} different numbers, from {ordered[0]} to "
            f"{ordered[-1]}, and a model predicts classes. Give --cut X to make two: above X, and the rest. "
            "If the numbers are codes for classes, write them as names."
        )
    return labels


def _numbers(column: pd.Series, path: Path) -> list[float]:
    doubtful = set(ambiguous_numbers(column.tolist()))
    for line, cell in column.items():
        where = f"{place(path.name, line)}: “{cell}” in “{column.name}”"
        if _number(cell) is None:
            raise InputError(f"{where} is not a number, so it cannot be cut. Correct it, or leave out --cut.")
        if cell in doubtful:
            raise InputError(f"{where} may have a decimal or a thousands mark. Write it with a decimal point only.")
    return [parse_number(cell) for cell in column]


def _example(name: str, file: Path | None, label: str, groups: tuple[str, ...]) -> Example:
    load = partial(_load, file, name)
    if file is None or not os.access(file, os.R_OK):
        return Example(name, load, label, groups)
    with file.open("rb") as opened:
        return Example(name, load, label, groups, file.suffix, hashlib.file_digest(opened, "sha256").hexdigest())


def _load(file: Path | None, name: str) -> Sound:
    if file is None:
        raise InputError(
            f"{name}: no file, or more than one, has this name in the table's folder. Give its path from the table."
        )
    return read_sound(file, name)

"""From the text in cells to numbers and truth values. What is neither is reported by its place, never guessed at."""

import math

import numpy as np
import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.report.wording import count
from earmark_analysis.tables.cells import cell_name
from earmark_analysis.tables.layout import Layout
from earmark_analysis.tables.numbers import ambiguous_numbers, parse_flag, parse_number

NO_ANSWER = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-", "–", "—", "."})
MOST_LISTED = 20


def as_numbers(cells: np.ndarray) -> np.ndarray:
    """An array of the same shape, with NaN for every cell that is not a number."""
    codes, texts = pd.factorize(cells.ravel())
    return np.array([_number(text) for text in texts], dtype=float)[codes].reshape(cells.shape)


def mostly_numbers(cells: pd.Series) -> bool:
    """Whether at least half of the answers are numbers."""
    counts = cells.value_counts()
    counts = counts[[text.casefold() not in NO_ANSWER for text in counts.index]]
    return bool(2 * counts[~np.isnan(as_numbers(counts.index.to_numpy()))].sum() >= counts.sum())


def numbers(cells: pd.Series, layout: Layout, name: str) -> tuple[pd.Series, list[str]]:
    """The cells as floats, NaN where there was no answer; and a warning, if unreadable ones were counted as such."""
    parsed = {text: _number(text) for text in cells.unique()}
    for text in ambiguous_numbers(parsed):
        if layout.decimal is None:
            raise InputError(
                f"{name}, {cell_name(cells.index[cells == text][0])}: “{text}” may hold decimals or thousands. "
                "Give --decimal point or --decimal comma."
            )
        if text[-4] != {"point": ".", "comma": ","}[layout.decimal]:
            parsed[text] = parse_number(text[:-4] + text[-3:])
    unreadable = [text for text, value in parsed.items() if math.isnan(value) and text.casefold() not in NO_ANSWER]
    bad = cells[cells.isin(unreadable)]
    if bad.empty:
        return cells.map(parsed).astype(float), []
    if not layout.unreadable_as_missing:
        raise InputError(
            f"{name}, {_listed(bad, 5)}, which is not a number. Correct it, or give --unreadable-as-missing to count "
            "such cells as no answer." + ("" if mostly_numbers(cells) else " For answers in words, give --kind choice.")
        )
    warning = f"{count(len(bad), 'unreadable cell')} counted as no answer, as asked: {_listed(bad, MOST_LISTED)}."
    return cells.map(parsed).astype(float), [warning]


def flags(cells: pd.Series, name: str) -> pd.Series:
    parsed = {}
    for text in cells.unique():
        try:
            parsed[text] = text.casefold() not in NO_ANSWER and parse_flag(text)
        except ValueError:
            where = row_name(cells.index[cells == text][0])
            raise InputError(
                f"{name}, {where}: “{text[:80]}” in the column “{cells.name}” is neither true nor false. Correct it."
            ) from None
    return cells.map(parsed).astype(bool)


def row_name(place: tuple[str, int, int]) -> str:
    sheet, row, _ = place
    return f"sheet “{sheet}”, row {row}" if sheet else f"line {row}"


def _number(text: str) -> float:
    try:
        return parse_number(text)
    except ValueError:
        return math.nan


def _listed(cells: pd.Series, most: int) -> str:
    shown = "; ".join(f"{cell_name(place)} holds “{text[:80]}”" for place, text in cells.head(most).items())
    return shown + (f"; and so on, in {len(cells):,} cells" if len(cells) > most else "")

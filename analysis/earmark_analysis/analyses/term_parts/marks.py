"""Which terms were marked in which trial, from either form of the table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.report.wording import listing
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.numbers import parse_flag

MOST_TERMS = 1000
CELL = ["listener", "clip"]


def marks(answers: pd.DataFrame, offered: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """A row for each listener and clip and a column for each term, and warnings.

    A cell is 1 or 0, or the share of the listener's trials of the clip that marked the term; NaN if it was not asked.
    """
    text = answers["value"].astype(object).where(answers["value"].notna(), "").astype(str).str.strip()
    written = sorted(set(text.unique()) - {""})
    if not written:
        raise InputError("Every value is empty, so no term was marked. Put the marked term in the column “value”.")
    flags = {cell: _flag(cell) for cell in written if cell not in offered}
    as_flags = len(flags) == len(written) and None not in flags.values()
    if not offered and not as_flags and pd.to_numeric(pd.Series(written), errors="coerce").notna().all():
        number = next(cell for cell, flag in flags.items() if flag is None)
        raise InputError(
            f"The value “{number}” is neither a term nor 0 or 1. Ratings on terms need the analysis “categories”."
        )
    named = answers["question"] if as_flags else text
    spelling = _spellings(named[named != ""], offered)
    terms = sorted({*offered, *spelling.values()})
    if len(terms) > MOST_TERMS:
        raise InputError(f"There are {len(terms):,} different terms, and the limit is {MOST_TERMS:,}. Drop the rarest.")
    rows = answers.assign(term=named.map(spelling))
    table = _from_flags(rows.assign(value=text.map(flags).astype(float))) if as_flags else _from_names(rows)
    unknown = sorted(set(terms) - set(offered)) if offered else []
    warnings = [f"Not among the terms offered, but analysed with them: {listing(unknown)}."] if unknown else []
    return table.reindex(columns=pd.Index(terms, name="term"), fill_value=0.0), warnings


def _flag(cell: str) -> bool | None:
    try:
        return fold(cell) in ("x", "✓") or parse_flag(cell)
    except ValueError:
        return None


def _spellings(written: pd.Series, offered: Sequence[str]) -> dict[str, str]:
    """Terms that differ only in letter case are one, spelt as offered or else as is commonest."""
    uses = written.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    usual = {fold(term): term for term in reversed([*offered, *uses.index])}
    return {term: term if term in offered else usual[fold(term)] for term in uses.index}


def _from_flags(rows: pd.DataFrame) -> pd.DataFrame:
    table = rows.groupby([*CELL, "term"])["value"].mean().unstack()
    # A table without a single 0 lists only the marks.
    return table.dropna(how="all") if (rows["value"] == 0).any() else table.fillna(0)


def _from_names(rows: pd.DataFrame) -> pd.DataFrame:
    trial = [name for name in (*CELL, "question", "part", "role", "trial") if name in rows]
    trials = rows.drop_duplicates(trial).groupby(CELL).size()
    counts = rows.groupby([*CELL, "term"]).size().unstack(fill_value=0).reindex(trials.index, fill_value=0)
    # Without a column that tells trials apart, a repeat shows only as a term marked again, or beside an empty row.
    empty = rows["term"].isna().groupby([rows[name] for name in CELL]).sum()
    return counts.div(np.maximum(trials, counts.max(axis=1) + empty), axis=0)

"""Which kind of test a table's rows come from."""

from collections.abc import Collection

import pandas as pd

from earmark_analysis.tables.names import fold
from earmark_analysis.tables.values import NO_ANSWER, as_numbers, mostly_numbers

IN_WORDS = frozenset({"choice", "terms", "labels", "questionnaire"})
"""The kinds whose values stay text."""

OF_TWO = frozenset({"pairs", "dissimilarity"})
"""The kinds that are recognised by a second clip, in `other`."""

_OURS = IN_WORDS | {
    "rating",
    "categories",
    "pairs",
    "dissimilarity",
    "mushra",
    "abchr",
    "abx",
    "continuous",
    "matching",
}


def is_export(table: pd.DataFrame) -> bool:
    """Whether the column `kind` names kinds of test, as in a study's exported answers, rather than something else."""
    return "kind" in table and all(fold(kind) in _OURS for kind in table["kind"].unique())


def recognise(rows: pd.DataFrame, truths: Collection[str]) -> tuple[str, str]:
    """The kind of one question's rows, and the reason. `truths` are the right answers in the clips table."""
    given = rows["value"][~rows["value"].isin([text for text in rows["value"].unique() if fold(text) in NO_ANSWER])]
    if "other" in rows and rows["other"].ne("").mean() > 0.5 and mostly_numbers(given):
        if set(as_numbers(given.unique())) <= {0, 0.5, 1}:
            return "pairs", "each answer says which of two clips won"
        return "dissimilarity", "each answer is a number for two clips"
    if not mostly_numbers(given):
        return "choice", "the answers are words"
    right = {*truths, *rows.get("truth", [])}
    if given.isin(right).mean() > 0.9:
        return "choice", "the answers are those of the column “truth”"
    return "rating", "each answer is a number for one clip"

"""What is put right in a table of answers before its values are read."""

from collections import defaultdict

import numpy as np
import pandas as pd

from earmark_analysis.report.wording import listing
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.values import as_numbers


def without_code(table: pd.DataFrame, code: str) -> pd.DataFrame:
    """Empty the values that equal `code`, as text in any letter case or as a number."""
    texts = table["value"].unique()
    equal = as_numbers(np.asarray(texts)) == as_numbers(np.array([code]))
    coded = [text for text, same in zip(texts, equal, strict=True) if same or fold(text) == fold(code)]
    return table.assign(value=table["value"].mask(table["value"].isin(coded), ""))


def one_spelling(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Unite names that differ only in letter case, unless both occur in otherwise equal rows, as `a` and `A` may."""
    keys = [column for column in ("listener", "clip", "question", "other") if column in table]
    warnings = []
    for column in ("listener", "clip", "question"):
        spellings = defaultdict(list)
        for name in table[column].value_counts(sort=False).sort_values(ascending=False, kind="stable").index:
            spellings[fold(name)].append(name)
        usual = {name: names[0] for names in spellings.values() if len(names) > 1 for name in names}
        if not usual:
            continue
        rows = table.loc[table[column].isin(usual), keys].drop_duplicates()
        united = rows.assign(**{column: rows[column].map(usual)})
        distinct = set(united.loc[united.duplicated(), column])
        if changes := {name: first for name, first in usual.items() if name != first and first not in distinct}:
            targets = [column, "other"] if column == "clip" and "other" in table else [column]
            table = table.assign(**{target: table[target].map(changes).fillna(table[target]) for target in targets})
            warnings.append(f"{column.title()}s typed in another letter case count as the same: {listing([*changes])}.")
    return table, warnings

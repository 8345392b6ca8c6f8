"""The clips table: a name for each clip, then its attributes."""

from pathlib import Path

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.tables.read import read_table, require_filled
from earmark_analysis.tables.sheets import place


def read_clips(path: Path, *, name: str | None = None) -> pd.DataFrame:
    """Read `clip` and, after it, the attributes, all as text. The index is the line or row number in the file."""
    name = name or path.name
    table = read_table(path, required=["clip"], optional=["truth"], name=name)
    if table.empty:
        raise InputError(f"{name} lists no clips. Add one row for each clip below the header.")
    require_filled(table, "clip", name)
    repeats = table.index[table["clip"].duplicated()]
    if len(repeats):
        clip = table.at[repeats[0], "clip"]
        first = table.index[table["clip"] == clip][0]
        raise InputError(f"{place(name, f'{first} and {repeats[0]}')}: “{clip}” is listed twice. Keep one of them.")
    return table[["clip", *table.columns.drop("clip")]]

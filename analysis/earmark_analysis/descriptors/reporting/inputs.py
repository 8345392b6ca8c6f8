"""The tables that a descriptor report is given, checked and lined up with one another."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from earmark_analysis.analyses.inputs import comparable
from earmark_analysis.errors import InputError
from earmark_analysis.learning.targets.material import MISSING
from earmark_analysis.report.wording import count, listing
from earmark_analysis.tables.clips import read_clips
from earmark_analysis.tables.names import fold, match_names
from earmark_analysis.tables.numbers import ambiguous_numbers, parse_number
from earmark_analysis.tables.read import read_table, require_filled
from earmark_analysis.tables.sheets import place

LABELS = ["clip", "recording", "start", "end"]
DIMENSIONS = ["dim1", "dim2", "dim3"]
MOST_CLASSES = 16
_NOTE = re.compile(r"([A-G])([#♯sb♭]?)(-?\d)", re.IGNORECASE)


@dataclass(frozen=True)
class Material:
    """The rows that have descriptors: their `labels`, the `values` that vary, and their `attributes` as text or NaN."""

    labels: pd.DataFrame
    values: pd.DataFrame
    attributes: pd.DataFrame
    warnings: list[str]

    @property
    def noun(self) -> str:
        return "segment" if "recording" in self.labels else "clip"

    def groupings(self) -> list[str]:
        """The attributes that make a few classes, the usual subjects of a study first."""
        found = [
            name
            for name, column in self.attributes.items()
            if not name.startswith("simulated_") and comparable(column) and column.nunique() <= MOST_CLASSES
        ]
        return sorted(found, key=lambda name: fold(name) not in ("piano", "truth", "instrument"))

    def column(self, name: str) -> str | None:
        """The attribute of that name, in any letter case."""
        return next(
            (each for each in (name, *self.attributes) if each in self.attributes and fold(each) == fold(name)), None
        )

    def pitches(self) -> pd.Series | None:
        """MIDI numbers, from an attribute `midi`, `note` or `pitch` that holds numbers or names such as C#4."""
        for name in filter(None, map(self.column, ("midi", "note", "pitch"))):
            midi = self.attributes[name].map(_midi, na_action="ignore").astype(float)
            if midi.nunique() > 1 and midi.count() == self.attributes[name].count():
                return midi
        return None

    def registers(self) -> pd.Series | None:
        """The attribute `register`, or else low (under C3), middle and high (from C5) by pitch."""
        if name := self.column("register"):
            return self.attributes[name]
        if (midi := self.pitches()) is None:
            return None
        return pd.cut(midi, [-np.inf, 48, 72, np.inf], right=False, labels=["low", "middle", "high"]).astype(object)


def read_inputs(
    clips: Path | None = None, ratings: Path | None = None, space: Path | None = None, **others: Any
) -> dict[str, Any]:
    """`descriptor_report`'s keywords, with the tables read from their files."""
    if clips:
        others["clips"] = read_clips(clips)
    if ratings:
        table = read_table(ratings, required=["clip"], optional=["question", "method", "value", "mean"])
        others["ratings"] = _with_numbers(table, ["value" if "value" in table else "mean"], ratings.name)
    if space:
        table = read_table(space, required=["clip", "dim1"], optional=DIMENSIONS[1:])
        others["space"] = _with_numbers(table, DIMENSIONS, space.name)
    return others


def material(table: pd.DataFrame, clips: pd.DataFrame | None) -> Material:
    if "clip" not in table or "time" in table:
        raise InputError("A descriptor report needs a table with one row for each clip, named in the column “clip”.")
    values = table.drop(columns=LABELS, errors="ignore").select_dtypes("number").astype(float)
    described = values.notna().any(axis=1).to_numpy()
    if not described.any():
        raise InputError("No clip has descriptors, so there is nothing to report. Check the audio files.")
    warnings = []
    if empty := table.loc[~described, "clip"].tolist():
        warnings.append(f"Left out for having too little sound: {listing(empty)}.")
    labels = table.loc[described, [name for name in LABELS if name in table]].reset_index(drop=True)
    labels = labels.astype({"clip": str})
    values = values[described].reset_index(drop=True)

    attributes = labels[["recording"]] if "recording" in labels else labels[[]]
    if clips is not None:
        if "clip" not in clips or clips["clip"].duplicated().any():
            raise InputError("The clips table needs a column “clip” that names each clip once.")
        text = clips.astype("string").replace("", None).astype(object).rename(columns=str).set_index("clip")
        names = matched(labels, text.index)
        if unknown := labels.loc[names.isna(), "clip"].tolist():
            warnings.append(f"The clips table has no attributes for {count(len(unknown), 'clip')}: {listing(unknown)}.")
        own = text.reindex(names).set_axis(labels.index)
        attributes = own.where(own.notna(), np.nan).join(attributes.drop(columns=own.columns, errors="ignore"))
    return Material(labels, values.loc[:, values.max() > values.min()], attributes, warnings)


def matched(labels: pd.DataFrame, names: pd.Index) -> pd.Series:
    """For each row, the one of `names` that means it or its recording; NaN if none does."""
    found = pd.Series(np.nan, labels.index, dtype=object)
    for column in labels.columns.intersection(["clip", "recording"]):
        meant = {row: name for name, row in match_names(names, labels[column]).items()}
        found = found.where(found.notna(), labels[column].map(meant).astype(object))
    return found


def scales(ratings: pd.DataFrame) -> pd.DataFrame:
    """(clips, questions). Of several scaling methods a question's first is taken, and repeated rows are averaged."""
    value = "value" if "value" in ratings else "mean"
    if "clip" not in ratings or value not in ratings:
        raise InputError("The ratings need the columns “clip” and “value” (or “mean”), and may have “question”.")
    ratings = ratings.assign(question=ratings.get("question", "rating")).astype({"clip": str, "question": str})
    ratings = ratings.assign(value=pd.to_numeric(ratings[value])).dropna(subset="value")
    if "method" in ratings:
        ratings = ratings[ratings["method"] == ratings.groupby("question")["method"].transform("first")]
    return ratings.pivot_table("value", "clip", "question", sort=False)


def dimensions(space: pd.DataFrame) -> pd.DataFrame:
    """(clips, dimensions)."""
    if "clip" not in space or "dim1" not in space or space["clip"].duplicated().any():
        raise InputError("The space needs the columns “clip”, naming each clip once, and “dim1” to “dim3”.")
    return space.astype({"clip": str}).set_index("clip").filter(DIMENSIONS).astype(float).dropna(axis=1, how="all")


def _with_numbers(table: pd.DataFrame, columns: list[str], name: str) -> pd.DataFrame:
    if columns[0] not in table:
        raise InputError(f"{name} has no column “value” or “mean”. Give a scale.csv or clips.csv from a report.")
    for column in table.columns.intersection(["clip", "question"]):
        require_filled(table, column, name)
    for column in table.columns.intersection(columns):
        doubtful, numbers = set(ambiguous_numbers(table[column].tolist())), []
        for line, cell in table[column].items():
            try:
                if cell in doubtful:
                    raise ValueError(cell)
                numbers.append(np.nan if cell in MISSING else parse_number(cell))
            except ValueError:
                raise InputError(
                    f"{place(name, line)}: “{cell}” in “{column}” is not a plain number. Correct it, or leave it empty."
                ) from None
        table[column] = numbers
    return table


def _midi(text: str) -> float:
    if found := _NOTE.fullmatch(text):
        letter, sign, octave = found.groups()
        shift = 0 if not sign else -1 if sign in "bB♭" else 1
        return 12 * (int(octave) + 1) + "C D EF G A B".index(letter.upper()) + shift
    try:
        number = parse_number(text)
    except ValueError:
        return np.nan
    return number if 0 <= number <= 127 else np.nan

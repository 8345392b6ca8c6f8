"""Turning files into clips, and tables into their attributes. A file that cannot be used is named; the rest go in."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import BinaryIO

import pandas as pd

from earmark_analysis.audio.decode import read_sound
from earmark_analysis.audio.files import natural_key
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_analysis.tables.names import fold, match_names
from earmark_studies.clips.sounds import new_clip
from earmark_studies.models import Clip, ClipSet
from earmark_studies.models.clips import NAME_LENGTH
from earmark_studies.wording import plural, some

Opener = Callable[[], AbstractContextManager[BinaryIO]]


def printable(text: str) -> str:
    """A name as its clip has it: a no-break or Chinese space, say, becomes a plain one."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def clean_name(path: str) -> str:
    """A relative path with forward slashes, composed letters and nothing unprintable."""
    text = printable(unicodedata.normalize("NFC", path))
    return "/".join(
        step for part in text.replace("\\", "/").split("/") if (step := part.strip()) not in ("", ".", "..")
    )


def read_files(clip_set: ClipSet, files: Mapping[str, Opener], progress: Progress) -> tuple[list[Clip], list[str]]:
    """The clips, not yet saved, and a reason for each file that is left out."""

    def read(name: str) -> Clip | str:
        if not 0 < len(name) <= NAME_LENGTH:
            return f"{name[:80]}…: a clip's name must have 1 to {NAME_LENGTH} characters. Rename the file."
        try:
            with files[name]() as file:
                return new_clip(clip_set, name, file, read_sound(file, name))
        except InputError as error:
            return str(error)

    results = []
    pool = ThreadPoolExecutor(2)
    try:
        for result in pool.map(read, files):
            results.append(result)
            progress(len(results) / len(files), f"Reading file {len(results):,} of {len(files):,}")
    finally:
        pool.shutdown(cancel_futures=True)
    return [result for result in results if isinstance(result, Clip)], [r for r in results if isinstance(r, str)]


def in_natural_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: [natural_key(part) for part in name.split("/")])


def attributes_of(table: pd.DataFrame) -> dict[str, dict[str, str]]:
    """Each row of a clips table, by its clip."""
    return {row.pop("clip"): row for row in table.to_dict("records")}


def apply_table(clips: list[Clip], table: pd.DataFrame, name: str) -> tuple[list[Clip], list[str]]:
    """Give clips the table's attributes, where an empty cell removes one. Returns the clips found, and notes."""
    spelling = {fold(attribute): attribute for clip in clips for attribute in clip.attributes}
    known = {column: spelling.get(fold(column), column) for column in table}
    rows = attributes_of(table.rename(columns={old: new for old, new in known.items() if new not in table}))
    by_name = {clip.name: clip for clip in clips}
    alike = match_names(map(printable, rows), by_name)
    matches = {row: alike[printable(row)] for row in rows if printable(row) in alike}
    for row, found in matches.items():
        merged = by_name[found].attributes | rows[row]
        by_name[found].attributes = {attribute: value for attribute, value in merged.items() if value}
    notes = []
    if strangers := [row for row in rows if row not in matches]:
        notes.append(
            f"{name}: for {plural(len(strangers), 'row')} there is no clip, or more than one: {some(strangers)}."
        )
    return [by_name[found] for found in matches.values()], notes

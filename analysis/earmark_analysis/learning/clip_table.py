"""What a model learns from, read from files: a clips table, and any answers about its clips."""

import functools
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from earmark_analysis import typed_settings
from earmark_analysis.audio.decode import read_sound
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError
from earmark_analysis.learning.examples import Example
from earmark_analysis.learning.targets.material import Material
from earmark_analysis.learning.targets.panel import Panel
from earmark_analysis.learning.targets.wanted import EVERY_QUESTION, SUITED
from earmark_analysis.locate import locate
from earmark_analysis.tables.clips import read_clips
from earmark_analysis.tables.names import fold, match_names
from earmark_analysis.tables.reading import Layout, Reading, read_all


def read_material(path: Path) -> Material:
    """The column `clip` holds paths from the table, or names of files under its folder."""
    table = read_clips(path)
    files = functools.cache(lambda: locate(table["clip"].tolist(), path.parent))
    example = functools.cache(lambda name: _example(name, files().get(name)))
    return Material(path.name, table, lambda names: list(map(example, names)), from_file=True)


def read_answers(path: Path, material: Material, layout: Layout) -> list[Reading]:
    """A reading for each kind or part in the file, with the clips named as in the clips table."""
    readings = read_all(path, layout, truths=material.table.get("truth", []))
    for answers in (reading.answers for reading in readings):
        names = match_names(answers["clip"].unique(), material.table["clip"])
        answers["clip"] = answers["clip"].map(names).fillna(answers["clip"])
    return readings


def targets_of(names: Sequence[str], readings: Sequence[Reading]) -> list[str]:
    """Each once, with every question whose answers can be labels in place of `EVERY_QUESTION`."""
    questions = [name for each in readings if each.kind in SUITED for name in each.answers["question"].unique()]
    if EVERY_QUESTION in names and not questions:
        raise InputError(f"“{EVERY_QUESTION}” means every question. Give --answers with ratings or choices.")
    return list(dict.fromkeys(each for name in names for each in (questions if name == EVERY_QUESTION else [name])))


def reading_for(readings: Sequence[Reading], *names: str | None) -> Reading:
    """The first that has a question of one of these names, or else the first of choices, or else the first."""
    for name in filter(None, names):
        for reading in readings:
            if fold(name) in map(fold, reading.answers["question"].unique()):
                return reading
    return next((reading for reading in readings if reading.kind == "choice"), readings[0])


def panel_of(
    reading: Reading,
    material: Material,
    *,
    exclude: Sequence[str] = (),
    keep: Sequence[str] = (),
    exclude_distant: int = 0,
    skip: Sequence[str] = (),
) -> Panel:
    """`exclude` and `keep` are texts of the form `LISTENER=REASON`."""
    decisions = typed_settings.decisions(exclude, keep, list(reading.answers["listener"].unique()))
    return Panel(
        reading.answers, reading.kind, material.table, skip=skip, exclude_distant=exclude_distant, decisions=decisions
    )


def _example(name: str, file: Path | None) -> Example:
    load = functools.partial(_load, file, name)
    if file is None or not os.access(file, os.R_OK):
        return Example(name, load, "")
    with file.open("rb") as opened:
        return Example(name, load, "", (), file.suffix, hashlib.file_digest(opened, "sha256").hexdigest())


def _load(file: Path | None, name: str) -> Sound:
    if file is None:
        raise InputError(
            f"{name}: no file, or more than one, has this name in the table's folder. Give its path from the table."
        )
    return read_sound(file, name)

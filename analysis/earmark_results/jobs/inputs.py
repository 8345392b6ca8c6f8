"""The tables that a run analyses, from a study's part or from an imported table."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.stats.screening import Decision
from earmark_analysis.tables.clips import read_clips
from earmark_analysis.tables.reading import Layout, Reading, read
from earmark_results.asking import title_of
from earmark_results.models import ImportedTable
from earmark_results.options import in_form_words
from earmark_results.training.clips import heard
from earmark_studies import storage
from earmark_studies.answer_table import AnswerTable
from earmark_studies.kinds import get_kind
from earmark_studies.models import Clip, Part, Run, Stimulus


@dataclass(frozen=True)
class Inputs:
    """`options` are the analysis's keyword arguments that the source settles. `notes` say how a file was read."""

    title: str
    analysis: str
    answers: pd.DataFrame
    clips: pd.DataFrame | None
    options: dict[str, Any]
    stimuli: dict[str, Stimulus] = field(default_factory=dict)
    reading: Reading | None = None


def inputs_of(run: Run) -> Inputs:
    found = _of_table(run) if "table" in run.settings else _of_part(run)
    found.options["decisions"] = decisions_in(run.settings)
    return found


def decisions_in(settings: Mapping[str, Any]) -> dict[str, Decision]:
    return {name: Decision(made["keep"], made["reason"]) for name, made in settings.get("decisions", {}).items()}


def _of_part(run: Run) -> Inputs:
    part = Part.objects.filter(pk=run.settings["part"]).first()
    table = part and AnswerTable(part.study, simulated=run.settings["simulated"], part=part.pk)
    if not part or not table or not table.exists():
        raise InputError("There are no answers to this part yet.")
    kind = get_kind(part.kind)
    stimuli = stimuli_of(part.pk)
    options = kind.analysis_options(part.design) | {"groups": list(table.groups.values())}
    answers = pd.DataFrame(table.rows(), columns=table.header)
    return Inputs(title_of(part), str(kind.analysis), answers, clips_frame(stimuli.values()), options, stimuli)


def stimuli_of(part: int) -> dict[str, Stimulus]:
    return {row.name: row for row in heard(part)}


def clips_frame(clips: Iterable[Clip | Stimulus]) -> pd.DataFrame:
    return pd.DataFrame([{"clip": clip.name, **clip.attributes} for clip in clips]).fillna("")


def _of_table(run: Run) -> Inputs:
    table = ImportedTable.objects.get(pk=run.settings["table"])
    clips = None
    if table.clips_file:
        with storage.open_file(table.clips_file) as file, storage.local_copy(file, table.clips_name) as path:
            clips = read_clips(path, name=table.clips_name)
    truths = [] if clips is None else [value for name in clips if name.casefold() == "truth" for value in clips[name]]
    with storage.open_file(table.file) as file, storage.local_copy(file, table.name) as path, form_words():
        reading = read(path, Layout.model_validate(run.settings["layout"]), name=table.name, truths=set(truths))
    description, warnings = (list(map(in_form_words, lines)) for lines in (reading.description, reading.warnings))
    reading = replace(reading, description=description, warnings=warnings)
    return Inputs(f"Listening test: {table}", reading.kind, reading.answers, clips, {}, reading=reading)


@contextmanager
def form_words() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(in_form_words(str(error))) from None


def pack(folder: Path, name: str) -> None:
    """Add a zip of everything in the folder to it."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in files:
            archive.write(path, path.relative_to(folder))

"""Creates a study from a file on this machine, and returns with its audio ready."""

import os
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import pandas as pd
from django.db import transaction
from django.db.models import Q

from earmark_analysis.audio.files import AUDIO_SUFFIXES, find_audio
from earmark_analysis.errors import InputError
from earmark_analysis.locate import locate
from earmark_analysis.progress import Progress, silent, span
from earmark_analysis.tables.clips import read_clips
from earmark_analysis.tables.names import TABLE_SUFFIXES
from earmark_studies import editing, removal
from earmark_studies.clips.archives import Archive
from earmark_studies.clips.intake import Opener, apply_table, clean_name, read_files
from earmark_studies.design.definition import Definition
from earmark_studies.exchange import study_file
from earmark_studies.exchange.restore import restore
from earmark_studies.kinds import all_presets
from earmark_studies.models import Clip, ClipSet, Project, Run, Study
from earmark_studies.runs import queue
from earmark_studies.runs.execute import execute_here
from earmark_studies.wording import some


def import_study(
    path: Path, project: Project, *, slug: str = "", progress: Progress = silent, warn: Callable[[str], None] = print
) -> Study:
    """Import a study file or an export. `warn` names what is left out. If it fails, nothing is left of the study."""
    if zipfile.is_zipfile(path) or path.suffix.lower() == ".zip":
        with path.open("rb") as file:
            restored = restore(Archive(file, path.name), path.name, project, slug, progress)
        execute_here(restored.runs.all(), progress)
        return restored

    with path.open("rb") as file:
        parsed = study_file.parse(file.read(study_file.LARGEST + 1), path.name)
    heading = parsed.heading
    slug = editing.require_free_slug(slug or heading.slug)
    places = [heading.clips] if heading.preset else [place for pair in parsed.places for place in pair]
    sets: dict[str, ClipSet] = {}
    study = None
    try:
        for place in dict.fromkeys(filter(None, places)):
            sets[place] = _read_set(
                path, place, ClipSet(project=project, name=heading.title), span(progress, 0, 0.4), warn
            )
        with transaction.atomic():
            for place, clip_set in sets.items():
                clip_set.name = f"{heading.title}: {place}"[:200] if len(sets) > 1 else heading.title
                clip_set.save()
            study = editing.create(project, heading.title, _definition(parsed, sets), slug=slug)
        runs = Run.objects.filter(Q(study=study) | Q(clip_set__in=study.parts.values("clip_set")))
        execute_here(runs, span(progress, 0.4, 1))
        for note in (note for run in runs.filter(state=Run.State.DONE) for note in run.notes):
            warn(note)
        editing.set_status(study, heading.status)
    except BaseException as error:
        _undo(study, sets.values())
        if isinstance(error, InputError) and not str(error).startswith(path.name):
            raise InputError(f"{path.name}: {error}") from None
        raise
    return study


def _undo(study: Study | None, sets: Iterable[ClipSet]) -> None:
    ours = [clip_set.pk for clip_set in sets]
    if study:
        ours += study.parts.values_list("clip_set", flat=True)  # a preset may have made a set of joined clips
        queue.cancel(Run.objects.filter(Q(study=study) | Q(clip_set__in=ours)))
        removal.delete_study(study)
    for clip_set in ClipSet.objects.filter(pk__in=ours):
        removal.delete_clip_set(clip_set)


def _definition(parsed: study_file.StudyFile, sets: dict[str, ClipSet]) -> Definition:
    heading, own = parsed.heading, parsed.definition
    if not (heading.preset and heading.clips):
        return parsed.with_clips(lambda place: sets[place].pk)
    preset = editing.apply_preset(all_presets()[heading.preset], sets[heading.clips])
    settings = preset.settings.model_copy(update=own.settings.model_dump(exclude_unset=True))
    recipe = preset.recipe.model_copy(update=own.recipe.model_dump(exclude_unset=True))
    return replace(own, parts=preset.parts, settings=settings, recipe=recipe)


def _read_set(path: Path, place: str, clip_set: ClipSet, progress: Progress, warn: Callable[[str], None]) -> ClipSet:
    source = path.parent / os.path.expanduser(place.replace("\\", "/"))  # noqa: PTH111  (leaves an unknown ~name alone)
    if source.is_dir():
        files = {file.relative_to(source).as_posix(): file for file in find_audio(source)}
        source = _table_in(source) or source
        table = read_clips(source) if source.is_file() else None
    elif source.is_file() and source.suffix.lower() not in {*AUDIO_SUFFIXES, ".zip"}:
        table = read_clips(source)
        files = _listed(table, source)
    else:
        raise InputError(
            f"{path.name}, clips: there is no folder or table at {source}. "
            "Give a folder of audio or a clips table, by its path from the study file."
        )
    openers = {clean_name(name): cast(Opener, partial(file.open, "rb")) for name, file in files.items()}
    if len(openers) < len(files):
        raise InputError(f"{place}: two clips differ only in how their paths are written. Rename one of them.")
    clips, refused = read_files(clip_set, openers, progress)
    for reason in refused:
        warn(f"Left out {reason}")
    if not clips:
        raise InputError(f"{path.name}, clips: {place} holds no audio that can be used. Put the audio files there.")
    if table is not None:
        left_out = openers.keys() - {clip.name for clip in clips}
        table = table.assign(clip=table["clip"].map(clean_name))
        for note in apply_table(clips, table[~table["clip"].isin(left_out)], source.name)[1]:
            warn(note)
    with transaction.atomic():
        clip_set.save()
        Clip.objects.bulk_create(clips, 500)
    return clip_set


def _table_in(folder: Path) -> Path | None:
    """A folder's clips get their attributes from a table called clips in it."""
    tables = sorted(file for file in folder.iterdir() if file.name.lower() in (f"clips{end}" for end in TABLE_SUFFIXES))
    if len(tables) > 1:
        raise InputError(f"{folder} holds both {tables[0].name} and {tables[1].name}. Give one of them as “clips”.")
    return tables[0] if tables else None


def _listed(table: pd.DataFrame, source: Path) -> dict[str, Path]:
    """The file of each clip in a table."""
    found = locate(table["clip"].tolist(), source.parent)
    if missing := [f"{name} (line {line})" for line, name in table["clip"].items() if name not in found]:
        raise InputError(
            f"{source.name}: no file, or more than one, is named {some(missing)}. "
            "Give each clip's path from the table, or delete its row."
        )
    return {name: found[name] for name in table["clip"]}

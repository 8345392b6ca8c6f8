"""The run that takes in a batch of uploads: audio files, zips and clips tables."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath

import pandas as pd
from django.db import connection

from earmark_analysis.audio.files import is_clutter
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_analysis.tables.clips import read_clips
from earmark_analysis.tables.names import TABLE_SUFFIXES
from earmark_studies import editing, storage
from earmark_studies.clips import uploads
from earmark_studies.clips.archives import Archive
from earmark_studies.clips.intake import Opener, apply_table, clean_name, in_natural_order, read_files
from earmark_studies.models import Clip, ClipSet, Run, Study, Upload
from earmark_studies.runs.jobs import Outcome
from earmark_studies.wording import plural, some


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    clip_set = ClipSet.objects.get(runs=run)
    batch = Upload.objects.filter(clip_set=clip_set, batch=run.settings["batch"]).order_by("pk")
    notes: list[str] = []
    tables: dict[str, pd.DataFrame] = {}
    with ExitStack() as stack:
        files = _unpack({upload.name: upload.file for upload in batch}, stack, notes)
        for name in [name for name in files if PurePosixPath(name).suffix.lower() in TABLE_SUFFIXES]:
            try:
                tables[name] = _read_table(name, files.pop(name))
            except InputError as error:
                notes.append(str(error))
        clips, refused = read_files(clip_set, {name: files[name] for name in in_natural_order(files)}, progress)
    outcome = Outcome("", notes + refused)

    def commit() -> None:
        ClipSet.objects.select_for_update().get(pk=clip_set.pk)
        outcome.summary = _save(clip_set, clips, tables, outcome.notes)
        uploads.forget(batch)
        editing.refresh_drafts(clip_set)

    outcome.commit = commit
    return outcome


def _unpack(stored: dict[str, str], stack: ExitStack, notes: list[str]) -> dict[str, Opener]:
    """Every file by its name, with zips opened and an operating system's own files left out."""
    files: dict[str, Opener] = {}

    def add(path: str, opener: Opener, origin: str) -> None:
        if not is_clutter(path):
            name = clean_name(path)
            files[clean_name(f"{origin}/{name}") if name in files else name] = opener

    zips = [name for name in stored if name.lower().endswith(".zip") and not is_clutter(name)]
    for name in [name for name in stored if name not in zips]:
        add(name, partial(storage.open_file, stored[name]), "again")
    for name in zips:
        try:
            archive = Archive(stack.enter_context(storage.open_file(stored[name])), name)
        except InputError as error:
            notes.append(str(error))
            continue
        for inner in archive.entries:
            add(inner, partial(archive.open, inner), name[:-4])
    return files


def _read_table(name: str, opener: Opener) -> pd.DataFrame:
    with opener() as file, storage.local_copy(file, name) as path:
        return read_clips(path, name=name)


def _save(clip_set: ClipSet, read: list[Clip], tables: dict[str, pd.DataFrame], notes: list[str]) -> str:
    old = {clip.name: clip for clip in clip_set.clips.defer("waveform")}
    new = [clip for clip in read if clip.name not in old]
    for clip in read:
        if clip.name in old and old[clip.name].sha256 != clip.sha256:
            notes.append(f"{clip.name}: another clip has this name. Rename the file, or delete that clip first.")
    same = sum(clip.name in old and old[clip.name].sha256 == clip.sha256 for clip in read)
    before = {name: clip.attributes for name, clip in old.items()}
    described: dict[str, Clip] = {}
    for name, table in tables.items():
        found, remarks = apply_table([*old.values(), *new], table, name)
        described |= {clip.name: clip for clip in found}
        notes += remarks
    if tables and (bare := [clip.name for clip in [*old.values(), *new] if not clip.attributes]):
        notes.append(f"No table gives attributes for {plural(len(bare), 'clip')}: {some(bare)}.")
    changed = [clip for name, clip in old.items() if clip.attributes != before[name]]
    with connection.cursor() as cursor:  # listeners' answers wait meanwhile, and bulk_update is many times slower
        update = f"UPDATE {Clip._meta.db_table} SET attributes = %s WHERE id = %s"
        cursor.executemany(update, [(connection.ops.adapt_json_value(c.attributes, None), c.pk) for c in changed])
    Clip.objects.bulk_create(new, 500)
    overwritten = any(not before[clip.name].items() <= clip.attributes.items() for clip in changed)
    notes += _ignored_by_studies(clip_set, added=bool(new), overwritten=overwritten)
    summary = f"{plural(len(new), 'clip')} added."
    summary += f" {same:,} were here already." if same else ""
    return summary + (f" Attributes set for {plural(len(described), 'clip')}." if tables else "")


def _ignored_by_studies(clip_set: ClipSet, *, added: bool, overwritten: bool) -> list[str]:
    notes = []
    for study in editing.studies_using(clip_set).exclude(status=Study.Status.DRAFT):
        if added:
            notes.append(f"“{study}” is {study.status}, so it does not play the new clips. A copy of it would.")
        if overwritten:
            notes.append(
                f"“{study}” is {study.status}, so it and its reports keep the attributes' earlier values. "
                "To use the new ones there, give their column a new name."
            )
    return notes

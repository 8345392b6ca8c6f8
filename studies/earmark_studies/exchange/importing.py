"""Creates a study from a file on this machine, and returns with its audio ready."""

import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from django.db import transaction
from django.db.models import Q

from earmark_analysis.audio.files import find_audio
from earmark_analysis.errors import InputError
from earmark_analysis.locate import locate
from earmark_analysis.progress import Progress, silent, span
from earmark_analysis.tables.clips import read_clips
from earmark_studies import editing
from earmark_studies.clips.archives import Archive
from earmark_studies.clips.intake import apply_table, clean_name, read_files
from earmark_studies.design.definition import Definition
from earmark_studies.exchange import study_file
from earmark_studies.exchange.restore import restore
from earmark_studies.kinds import all_presets
from earmark_studies.models import Clip, ClipSet, Project, Run, Study
from earmark_studies.runs.execute import execute_here


def import_study(
    path: Path, project: Project, *, slug: str = "", progress: Progress = silent, warn: Callable[[str], None] = print
) -> Study:
    """Import a study file or an export. `warn` names what is left out. If it fails, nothing is left of the study."""
    if zipfile.is_zipfile(path) or path.suffix.lower() == ".zip":
        with path.open("rb") as file:
            study = restore(Archive(file, path.name), path.name, project, slug, progress)
        execute_here(study.runs.all(), progress)
        return study

    with path.open("rb") as file:
        parsed = study_file.parse(file.read(study_file.LARGEST + 1), path.name)
    heading = parsed.heading
    slug = editing.require_free_slug(slug or heading.slug)
    places = [heading.clips] if heading.preset else [place for pair in parsed.places for place in pair]
    read = {
        place: _read_set(path, place, ClipSet(project=project, name=heading.title), span(progress, 0, 0.4), warn)
        for place in dict.fromkeys(filter(None, places))
    }
    with transaction.atomic():
        for place, clips in read.items():
            clips[0].clip_set.name = f"{heading.title}: {place}"[:200] if len(read) > 1 else heading.title
            clips[0].clip_set.save()
            Clip.objects.bulk_create(clips, 500)
        sets = {place: clips[0].clip_set for place, clips in read.items()}
        study = editing.create(project, heading.title, _definition(parsed, sets), slug=slug)
    ours = {clip_set.pk for clip_set in sets.values()} | set(study.parts.values_list("clip_set", flat=True))
    try:
        runs = Run.objects.filter(Q(study=study) | Q(clip_set__in=ours))
        execute_here(runs, span(progress, 0.4, 1))
        for note in (note for run in runs.filter(state=Run.State.DONE) for note in run.notes):
            warn(note)
        editing.set_status(study, heading.status)
    except BaseException:
        study.delete()
        ClipSet.objects.filter(pk__in=ours).delete()
        raise
    return study


def _definition(parsed: study_file.StudyFile, sets: dict[str, ClipSet]) -> Definition:
    heading, own = parsed.heading, parsed.definition
    if not (heading.preset and heading.clips):
        return parsed.with_clips(lambda place: sets[place].pk)
    preset = editing.apply_preset(all_presets()[heading.preset], sets[heading.clips])
    settings = preset.settings.model_copy(update=own.settings.model_dump(exclude_unset=True))
    recipe = preset.recipe.model_copy(update=own.recipe.model_dump(exclude_unset=True))
    return replace(own, parts=preset.parts, settings=settings, recipe=recipe)


def _read_set(path: Path, place: str, clip_set: ClipSet, progress: Progress, warn: Callable[[str], None]) -> list[Clip]:
    source = path.parent / Path(place.replace("\\", "/")).expanduser()
    if source.is_dir():
        files = {file.relative_to(source).as_posix(): file for file in find_audio(source)}
        source = source / "clips.csv"
        table = read_clips(source) if source.is_file() else None
    elif source.is_file():
        table = read_clips(source)
        found = locate(table["clip"].tolist(), source.parent)
        files = {name: found[name] for name in table["clip"] if name in found}
        for line, name in table["clip"].items():
            if name not in found:
                warn(f"{source.name}, line {line}: no file, or more than one, is named {name}. It is left out.")
    else:
        raise InputError(
            f"{path.name}, clips: there is no folder or table at {source}. Give a path from the study file."
        )
    names = {name: clean_name(name) for name in files}
    if len(set(names.values())) < len(names):
        raise InputError(f"{place}: two clips differ only in how their paths are written. Rename one of them.")
    clips, refused = read_files(
        clip_set, {names[name]: partial(file.open, "rb") for name, file in files.items()}, progress
    )
    for reason in refused:
        warn(f"Left out {reason}")
    if not clips:
        raise InputError(f"{path.name}, clips: {place} holds no audio that can be used.")
    if table is not None:
        apply_table(clips, table, source.name)
    return clips

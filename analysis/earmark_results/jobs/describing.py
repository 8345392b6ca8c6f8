"""The run that describes audio, and the shares of it that other workers take while they are free."""

from collections.abc import Sequence
from functools import partial
from math import ceil
from pathlib import Path

import pandas as pd

from earmark_analysis.descriptors.batch import Source, describe_each, describe_sources
from earmark_analysis.descriptors.choices import Choices
from earmark_analysis.descriptors.reporting.report import descriptor_report
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, span
from earmark_analysis.report.render import write_report
from earmark_analysis.tables.read import read_table
from earmark_results.jobs.cache import StoredCache
from earmark_results.jobs.inputs import clips_frame, pack, stimuli_of
from earmark_studies import storage
from earmark_studies.clips.tables import clip_set_digest
from earmark_studies.models import Clip, Run, Stimulus
from earmark_studies.runs import queue
from earmark_studies.runs.jobs import Outcome
from earmark_studies.wording import plural

SMALLEST_SHARE = 100
MOST_SHARES = 16


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    """Goes through the clips from the first, while shares fill the cache from the last. It never waits for one."""
    digest, clips = clip_set_digest(run.clip_set_id), _clips(run)
    size = max(SMALLEST_SHARE, ceil(len(clips) / MOST_SHARES))
    try:
        for start in reversed(range(size, len(clips), size)):
            settings = run.settings | {"whole": run.pk, "start": start, "size": size}
            queue.enqueue(
                "describe_share", f"{run}: from clip {start + 1:,}", run.study or run.clip_set or run.project, settings
            )
        found = describe_sources(_sources(clips), _choices(run), cache=StoredCache(), progress=span(progress, 0, 0.7))
    finally:
        Run.objects.filter(job="describe_share", settings__whole=run.pk).delete()
    notes = [*found.failures.values(), *found.warnings.values()]
    if found.table.empty:
        raise InputError(f"Nothing could be described. {notes[0] if notes else 'There are no clips.'}")

    rated = Run.objects.filter(pk=run.settings.get("report"), state=Run.State.DONE).first()
    report = descriptor_report(
        found.table,
        clips=clips_frame(clips),
        attribute=run.settings["attribute"],
        ratings=_ratings(rated),
        space=_table(rated, "space"),
        title=run.title.replace("Describe the audio", "Audio descriptors", 1),
        seed=run.seed,
        progress=span(progress, 0.7, 0.85),
    )
    report.notice = rated.result["notice"] if rated else ""
    write_report(report, folder, span(progress, 0.85, 1))
    pack(folder, "report.zip")
    return Outcome(f"{plural(len(clips) - len(found.failures), 'clip')} described.", notes, {"clips": digest})


def share(run: Run, folder: Path, progress: Progress) -> Outcome:
    clips = _clips(run)[run.settings["start"] :][: run.settings["size"]]
    described = describe_each(_sources(clips[::-1]), _choices(run), cache=StoredCache(), progress=progress)
    return Outcome(f"{plural(sum(not outcome.failure for outcome in described), 'clip')} described.")


def _clips(run: Run) -> Sequence[Clip | Stimulus]:
    if "part" in run.settings:
        return list(stimuli_of(run.settings["part"]).values())
    return list(Clip.objects.filter(clip_set=run.clip_set_id).defer("waveform"))


def _sources(clips: Sequence[Clip | Stimulus]) -> list[Source]:
    return [Source(clip.name, clip.sha256, partial(storage.open_file, clip.file)) for clip in clips]


def _choices(run: Run) -> Choices:
    return Choices.model_validate(run.settings["options"])


def _ratings(report: Run | None) -> pd.DataFrame | None:
    """Thurstone scale values where the report has them, or else mean ratings."""
    if (scale := _table(report, "scale")) is not None:
        return scale[scale["method"] == "thurstone_ml"]
    means = _table(report, "clips")
    return means.rename(columns={"mean": "value"}) if means is not None and "mean" in means else None


def _table(report: Run | None, name: str) -> pd.DataFrame | None:
    file = f"tables/{name}.csv"
    if report is None or file not in report.files:
        return None
    with storage.open_file(f"{report.folder}/{file}") as stored, storage.local_copy(stored, file) as path:
        table = read_table(path, required=["clip"])
    numbers = table.columns.intersection(["value", "mean", "dim1", "dim2", "dim3"])
    return table.assign(**{column: pd.to_numeric(table[column], errors="coerce") for column in numbers})

"""The run that gives a stored model's predictions for uploaded files."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from earmark_analysis.audio.decode import read_mono
from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import naming
from earmark_analysis.learning.hearing import Heard, hear
from earmark_analysis.learning.prediction import columns
from earmark_analysis.progress import Progress
from earmark_analysis.tables.write import write_csv
from earmark_results import stored
from earmark_results.models import TrainedModel
from earmark_studies import storage
from earmark_studies.clips import uploads
from earmark_studies.models import Run, Upload
from earmark_studies.runs.jobs import Outcome
from earmark_studies.wording import plural

MOST_NOTES_SHOWN = 2000
"""On the model's page, over all files. The run's files have every note."""


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    model = stored.load(TrainedModel.objects.get(pk=run.settings["model"]))
    batch = Upload.objects.filter(batch=run.settings["batch"], clip_set=None).order_by("pk")
    found: list[tuple[str, Heard]] = []
    problems = []
    for done, upload in enumerate(batch):
        progress(done / len(batch), f"Listening to {upload.name}")
        try:
            with storage.open_file(upload.file) as file:
                heard = hear(model, partial(read_mono, file, upload.name), notes=run.settings["notes"])
        except InputError as error:
            problems.append(naming(upload.name, error))
            continue
        found.append((upload.name, heard))
        problems += [f"{upload.name}: {heard.whole.caution}"] * bool(heard.whole.caution)

    card, header = model.card, [*columns(model.card), "reason"]
    rows = ([name, *heard.whole.cells(card), heard.whole.refusal] for name, heard in found)
    write_csv(folder / "predictions.csv", ["clip", *header], rows)
    if run.settings["notes"]:
        rows = ([name, n.start, n.end, *n.cells(card), n.refusal] for name, heard in found for n in heard.notes)
        write_csv(folder / "timeline.csv", ["clip", "start", "end", *header], rows)
    files: list[dict[str, Any]] = [{"clip": name, **asdict(heard)} for name, heard in found]
    (folder / "predictions.json").write_text(json.dumps(files, ensure_ascii=False), encoding="utf-8")

    shown = [
        file | {"notes": file["notes"][: MOST_NOTES_SHOWN // len(files)], "count": len(file["notes"])} for file in files
    ]
    untold = sum(bool(heard.whole.refusal) for _, heard in found)
    summary = f"{plural(len(found) - untold, 'file')} predicted." + f" It can’t tell for {untold}." * bool(untold)
    return Outcome(summary, problems, {"files": shown, "worth": card.worth}, lambda: uploads.forget(batch.all()))

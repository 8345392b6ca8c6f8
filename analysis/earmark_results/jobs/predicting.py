"""The run that gives a stored model's class for uploaded files."""

import tempfile
from pathlib import Path

from earmark_analysis.audio.decode import read_sound
from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import naming
from earmark_analysis.learning.model import CARD_FILE, WEIGHTS_FILE, load_model
from earmark_analysis.progress import Progress
from earmark_analysis.tables.write import write_csv
from earmark_results.models import TrainedModel
from earmark_studies import storage
from earmark_studies.clips import uploads
from earmark_studies.models import Run, Upload
from earmark_studies.runs.jobs import Outcome
from earmark_studies.wording import plural


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    stored = TrainedModel.objects.get(pk=run.settings["model"]).run.folder
    with tempfile.TemporaryDirectory(prefix="earmark-") as local:
        for name in (CARD_FILE, WEIGHTS_FILE):
            storage.fetch(f"{stored}/{name}", Path(local, name))
        model = load_model(Path(local))
    batch = Upload.objects.filter(batch=run.settings["batch"], clip_set=None).order_by("pk")
    rows, shown, notes = [], [], []
    for done, upload in enumerate(batch):
        progress(done / len(batch), f"Listening to {upload.name}")
        try:
            with storage.open_file(upload.file) as file:
                prediction = model.predict(read_sound(file, upload.name))
        except InputError as error:
            notes.append(naming(upload.name, error))
            continue
        rows.append([upload.name, prediction.label, *prediction.probabilities.values()])
        shown.append([upload.name, prediction.label, f"{prediction.probabilities[prediction.label]:.0%}"])
        notes += [f"{upload.name}: {prediction.caution}"] * bool(prediction.caution)
    write_csv(folder / "predictions.csv", ["clip", "predicted", *(f"p_{label}" for label in model.card.classes)], rows)
    return Outcome(
        f"{plural(len(rows), 'file')} classified.", notes, {"rows": shown}, lambda: uploads.forget(batch.all())
    )

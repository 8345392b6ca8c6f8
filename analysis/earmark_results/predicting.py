"""Asking a worker what a stored model says of a researcher's files."""

from collections.abc import Sequence

from django.core.files.uploadedfile import UploadedFile

from earmark_analysis.errors import InputError
from earmark_results.models import TrainedModel
from earmark_studies.clips import uploads
from earmark_studies.models import Run, randoms
from earmark_studies.runs import queue
from earmark_studies.wording import plural


def ask_for_predictions(model: TrainedModel, files: Sequence[UploadedFile], *, notes: bool = False) -> Run:
    """With `notes`, each file is also taken note by note."""
    if not files:
        raise InputError("Choose one or more audio files.")
    batch = randoms.key()
    uploads.receive(None, batch, ((str(file.name), file) for file in files))
    title = f"Predict for {plural(len(files), 'file')}" + ", note by note" * notes
    return queue.enqueue("predict", title, model.run.project, {"model": model.pk, "batch": batch, "notes": notes})

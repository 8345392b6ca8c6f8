"""The run that writes a report comparing stored models."""

import tempfile
from pathlib import Path

from earmark_analysis.errors import InputError
from earmark_analysis.learning.compare import PREDICTIONS, compare_models
from earmark_analysis.learning.storage import CARD_FILE
from earmark_analysis.progress import Progress
from earmark_results.jobs.inputs import pack
from earmark_results.models import TrainedModel
from earmark_studies import storage
from earmark_studies.models import Run
from earmark_studies.runs.jobs import Outcome


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    models = TrainedModel.objects.select_related("run").in_bulk(run.settings["models"])
    if len(models) < len(run.settings["models"]):
        raise InputError("One of the models has been deleted. Choose them again.")
    with tempfile.TemporaryDirectory(prefix="earmark-") as local:
        folders = {pk: Path(local, f"model {pk}") for pk in run.settings["models"]}
        for pk, own in folders.items():
            for name in (CARD_FILE, PREDICTIONS):
                storage.fetch(f"{models[pk].run.folder}/{name}", own / name)
        summary = compare_models(list(folders.values()), folder, progress)
    pack(folder, "report.zip")
    return Outcome(summary)

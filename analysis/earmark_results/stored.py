"""A stored model's folder: loading it, downloading it, and changing what its classes are worth."""

import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from django.db import transaction
from django.http import StreamingHttpResponse

from earmark_analysis.errors import InputError
from earmark_analysis.learning.model import Model, load_model
from earmark_analysis.learning.storage import CARD_FILE, WEIGHTS_FILE, write_card
from earmark_analysis.learning.worth import checked_worth
from earmark_results.models import TrainedModel
from earmark_studies import storage

MOST_WORTH = 1e15
OUTDATED = "The report shows the classes’ qualities and prices as they were at training. They have been changed since."


def load(model: TrainedModel) -> Model:
    with tempfile.TemporaryDirectory(prefix="earmark-") as local:
        for name in (CARD_FILE, WEIGHTS_FILE):
            storage.fetch(f"{model.run.folder}/{name}", Path(local, name))
        return load_model(local)


def download(model: TrainedModel) -> StreamingHttpResponse:
    """The zip is made while it is sent, so it has the present card, and the weights are stored only once."""
    disposition = f'attachment; filename="model-{model.pk}.zip"'
    return StreamingHttpResponse(
        _zipped(model.run.folder, [name for name in model.run.files if not name.startswith(".")]),
        content_type="application/zip",
        headers={"Content-Disposition": disposition},
    )


def _zipped(folder: str, names: list[str]) -> Iterator[bytes]:
    ready: list[bytes] = []

    def write(data: bytes) -> int:
        ready.append(data)
        return len(data)

    pipe: Any = SimpleNamespace(write=write, flush=lambda: None)
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.compresslevel = 0 if name == WEIGHTS_FILE else 1  # weights hardly shrink
            with storage.open_file(f"{folder}/{name}") as source, archive.open(name, "w") as entry:
                while chunk := source.read(1 << 20):
                    entry.write(chunk)
                    yield b"".join(ready)
                    ready.clear()
    yield b"".join(ready)


@transaction.atomic
def change_worth(model: TrainedModel, changes: Mapping[str, Mapping[str, float] | None]) -> None:
    """Under "quality" or "price", give a number for every class, or None to have none. What is not named stays."""
    model.refresh_from_db(from_queryset=TrainedModel.objects.select_for_update())
    card = model.read_card()
    wanted = {name: numbers for name, numbers in {**card.worth, **changes}.items() if numbers is not None}
    for name, numbers in wanted.items():
        for label, number in numbers.items():
            if card.classes and label not in card.classes:
                raise InputError(f"The model has no class '{label}'. Its classes are {', '.join(card.classes)}.")
            if abs(number) > MOST_WORTH or (name == "price" and number < 0):
                raise InputError(f"The {name} of '{label}' cannot be {number:g}.")
    worth = checked_worth(wanted, card.classes)
    model.reported_worth = card.worth if model.reported_worth is None else model.reported_worth
    # The warning travels with a download.
    warnings = [line for line in card.warnings if line != OUTDATED] + [OUTDATED] * (worth != model.reported_worth)
    card = card.model_copy(update={"worth": worth, "warnings": warnings})
    model.card = card.model_dump(mode="json")
    model.save(update_fields=["card", "reported_worth"])
    with tempfile.TemporaryDirectory(prefix="earmark-") as local:
        write_card(Path(local), card)
        storage.store_folder(Path(local), model.run.folder)

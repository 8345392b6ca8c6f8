"""A stored model: a folder with a card and weights. Nothing in it is executed."""

import hashlib
import json
from pathlib import Path

import numpy as np
import safetensors.numpy

from earmark_analysis.errors import InputError
from earmark_analysis.learning.card import FORMAT, Card
from earmark_analysis.learning.methods.base import Weights

CARD_FILE = "card.json"
WEIGHTS_FILE = "weights.safetensors"


def pack_weights(weights: Weights) -> bytes:
    # safetensors writes an array's memory as it lies, so a transposed or reversed view must be copied first.
    return safetensors.numpy.save({name: np.asarray(array, order="C") for name, array in weights.items()})


def write_model(folder: Path, card: Card, packed_weights: bytes) -> None:
    (folder / WEIGHTS_FILE).write_bytes(packed_weights)
    write_card(folder, card)


def write_card(folder: Path, card: Card) -> None:
    (folder / CARD_FILE).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")


def read_packed_weights(folder: Path, card: Card) -> bytes:
    try:
        packed = (folder / WEIGHTS_FILE).read_bytes()
    except OSError as error:
        raise damaged(folder, f"{WEIGHTS_FILE} cannot be read ({error.strerror})") from error
    if hashlib.sha256(packed).hexdigest() != card.weights_sha256:
        raise damaged(folder, f"{WEIGHTS_FILE} is not the file that {CARD_FILE} describes")
    return packed


def read_card(folder: Path) -> Card:
    if not (folder / CARD_FILE).is_file():
        raise InputError(f"{folder} is not a model: it has no {CARD_FILE}. Give the folder that `earmark train` wrote.")
    try:
        fields = json.loads((folder / CARD_FILE).read_bytes())
        if fields["format"] <= FORMAT:
            return Card.model_validate(fields)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise damaged(folder, f"{CARD_FILE} is not a complete model card") from error
    raise InputError(
        f"The model in {folder} has format {fields['format']}, and this version of Earmark reads up to {FORMAT}. "
        "Upgrade Earmark."
    )


def damaged(folder: Path, reason: str) -> InputError:
    return InputError(f"The model in {folder} is damaged: {reason}. Copy the whole folder again, or train it again.")

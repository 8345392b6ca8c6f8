"""A stored model: a folder with a card and weights. Importing this module is quick."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy

from earmark_analysis.audio.mono import Mono, is_silent, mix_down
from earmark_analysis.audio.sound import Sound
from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.descriptors.extract import describe
from earmark_analysis.descriptors.registry import DESCRIPTOR_SETS
from earmark_analysis.descriptors.silence import strip_zeros
from earmark_analysis.errors import InputError
from earmark_analysis.learning.calibration import probabilities
from earmark_analysis.learning.card import FORMAT, Card, Preparation
from earmark_analysis.learning.dataset import Clips
from earmark_analysis.learning.methods.base import Method, Weights
from earmark_analysis.learning.methods.registry import METHODS

CARD_FILE = "card.json"
WEIGHTS_FILE = "weights.safetensors"


@dataclass(frozen=True)
class Prediction:
    """`label` is the likeliest of `probabilities`. `caution`, if not empty, says why to doubt both."""

    label: str
    probabilities: dict[str, float]
    caution: str = ""


@dataclass(frozen=True)
class Model:
    card: Card
    method: Method
    descriptors: DescriptorSet
    weights: Weights

    def predict(self, sound: Sound | Mono) -> Prediction:
        """Classify a sound. If it is silent or too short, raise an `InputError` that continues "<name>: "."""
        sound = _prepared(sound, self.card.preprocessing.preparation)
        frames = describe(sound, self.descriptors, self.card.preprocessing.silence_db).frames
        evidence = self.method.evidence(self.weights, Clips.of([frames]))
        shares = probabilities(evidence, self.card.sharpness)[0]
        caution = ""
        if sound.rate < 2 * self.descriptors.highest_frequency:
            caution = (
                f"its sample rate of {sound.rate} Hz does not hold the frequencies up to "
                f"{self.descriptors.highest_frequency:g} Hz that the model uses, so the prediction may be wrong."
            )
        classes = self.card.classes
        return Prediction(classes[evidence.argmax()], dict(zip(classes, shares.tolist(), strict=True)), caution)


def _prepared(sound: Sound | Mono, preparation: Preparation) -> Sound | Mono:
    if preparation == Preparation():
        return sound
    from earmark_analysis.audio import filters, loudness  # SciPy is slow to import, and most models do without

    mono = mix_down(sound)
    if is_silent(mono.samples):
        return mono  # to be refused as any model would, and not raised to full level
    sound = Sound(np.asarray(strip_zeros(mono.samples)), mono.rate)
    if preparation.high_pass:
        sound = filters.high_pass(sound, preparation.high_pass)
    if preparation.loudness is not None:
        sound = Sound(sound.samples * 10 ** (loudness.measure(sound).gain_to(preparation.loudness) / 20), sound.rate)
    return sound


def pack_weights(weights: Weights) -> bytes:
    # safetensors writes an array's memory as it lies, so a transposed or reversed view must be copied first.
    return safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in weights.items()})


def write_model(folder: Path, card: Card, packed_weights: bytes) -> None:
    (folder / WEIGHTS_FILE).write_bytes(packed_weights)
    (folder / CARD_FILE).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")


def load_model(folder: Path) -> Model:
    """Read the model in `folder`. Nothing in it is executed."""
    card = _read_card(folder)
    if card.method not in METHODS or card.preprocessing.descriptors not in DESCRIPTOR_SETS:
        raise InputError(
            f"The model in {folder} uses the method '{card.method}' on '{card.preprocessing.descriptors}' "
            "descriptors, which this version of Earmark does not have. Upgrade Earmark."
        )
    try:
        packed = (folder / WEIGHTS_FILE).read_bytes()
    except OSError as error:
        raise _damaged(folder, f"{WEIGHTS_FILE} cannot be read ({error.strerror})") from error
    if hashlib.sha256(packed).hexdigest() != card.weights_sha256:
        raise _damaged(folder, f"{WEIGHTS_FILE} is not the file that {CARD_FILE} describes")
    try:
        descriptors = DESCRIPTOR_SETS[card.preprocessing.descriptors](**card.preprocessing.settings)
        model = Model(card, METHODS[card.method], descriptors, safetensors.numpy.load(packed))
        # One trial prediction shows that the card's method, settings and classes fit the weights.
        noise = np.random.default_rng(0).uniform(-0.1, 0.1, (descriptors.rate, 1)).astype(np.float32)
        model.predict(Sound(noise, descriptors.rate))
    except (ArithmeticError, LookupError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise _damaged(folder, f"{CARD_FILE} does not fit {WEIGHTS_FILE}") from error
    return model


def _read_card(folder: Path) -> Card:
    if not (folder / CARD_FILE).is_file():
        raise InputError(f"{folder} is not a model: it has no {CARD_FILE}. Give the folder that `earmark train` wrote.")
    try:
        fields = json.loads((folder / CARD_FILE).read_bytes())
        if fields["format"] <= FORMAT:
            return Card.model_validate(fields)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise _damaged(folder, f"{CARD_FILE} is not a complete model card") from error
    raise InputError(
        f"The model in {folder} has format {fields['format']}, and this version of Earmark reads up to {FORMAT}. "
        "Upgrade Earmark."
    )


def _damaged(folder: Path, reason: str) -> InputError:
    return InputError(f"The model in {folder} is damaged: {reason}. Copy the whole folder again, or train it again.")

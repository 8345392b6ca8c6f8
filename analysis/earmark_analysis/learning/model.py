"""Using a stored model. Importing this module is quick."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import safetensors.numpy

from earmark_analysis.audio import segments
from earmark_analysis.audio.limits import TooLittleSoundError
from earmark_analysis.audio.mono import Mono, mix_down, peak
from earmark_analysis.audio.segments import Segment
from earmark_analysis.audio.sound import Sound
from earmark_analysis.descriptors.extract import sounding_part
from earmark_analysis.descriptors.silence import strip_zeros
from earmark_analysis.errors import InputError
from earmark_analysis.learning import familiarity, storage
from earmark_analysis.learning.audible import audible
from earmark_analysis.learning.calibration import probabilities
from earmark_analysis.learning.card import Card, Preparation
from earmark_analysis.learning.dataset import Clips
from earmark_analysis.learning.methods.base import Method, Weights
from earmark_analysis.learning.methods.registry import METHODS, method_named
from earmark_analysis.learning.prediction import Prediction
from earmark_analysis.learning.worth import Worth, checked_worth, expected

LONGER = 1.25
"""A sound this many times as long as any training clip is taken in pieces."""
MOST_PIECES = 100
"""Evenly spread pieces on which one prediction for a long recording rests."""


@dataclass(frozen=True)
class Model:
    card: Card
    method: Method
    weights: Weights

    def predict(self, sound: Sound | Mono, timeline: Sequence[Prediction] = ()) -> Prediction:
        """One prediction for a whole sound. An `InputError`, for damaged samples, continues "<name>: ".

        A sound much longer than the training clips is taken in pieces, and gets their mean. Pieces count by their
        length and level, so the room's noise between them counts for little. If most is unfamiliar, so is the whole.
        The sound's `timeline`, if it is at hand, saves predicting them again.
        """
        mono = mix_down(sound)
        try:
            length = audible(mono).duration
        except TooLittleSoundError as error:
            return Prediction(0, mono.duration, refusal=str(error))
        pieces = self._pieces(mono) if length > LONGER * self.card.preprocessing.longest_s else []
        if not pieces:
            return self._predict(mono, 0, mono.duration)
        step = -(-len(pieces) // MOST_PIECES)
        pieces = pieces[::step]
        found = timeline[::step] or [self._predict(self._cut(mono, each), each.start, each.end) for each in pieces]
        cut = (self._cut(mono, each).samples for each in pieces)
        sizes = np.array([len(samples) * peak(samples) for samples in cut])
        told = np.array([not each.refusal for each in found])
        if sizes[told].sum() <= sizes.sum() / 2:
            return Prediction(0, mono.duration, refusal=found[int(np.argmax(sizes * ~told))].refusal)
        rows = np.array([[*each.probabilities.values()] or each.value for each in found if not each.refusal], float)
        mean = np.average(rows.reshape(len(rows), -1), axis=0, weights=sizes[told])
        return self._said(mean, mono, 0, mono.duration)

    def timeline(self, sound: Sound | Mono) -> list[Prediction]:
        """A prediction for each note, or for each stretch as long as the training clips if they were not notes."""
        mono = mix_down(sound)
        found = [self._predict(self._cut(mono, each), each.start, each.end) for each in self._pieces(mono)]
        return found or [self.predict(mono)]

    def with_worth(self, worth: Worth) -> Model:
        """The same model with other qualities or prices for its classes. Those that `worth` lacks stay."""
        merged = checked_worth({**self.card.worth, **worth}, self.card.classes)
        return replace(self, card=self.card.model_copy(update={"worth": merged}))

    def _pieces(self, mono: Mono) -> list[Segment]:
        if self.card.preprocessing.single_notes:
            return segments.notes(mono)
        if not (heard := segments.sounding(mono)):
            return []
        start, end = heard[0].start, heard[-1].end
        count = int(np.ceil((end - start) / self.card.preprocessing.longest_s))
        return [
            Segment(start + (end - start) * at / count, start + (end - start) * (at + 1) / count) for at in range(count)
        ]

    def _cut(self, mono: Mono, piece: Segment) -> Mono:
        return mono.part(piece.start, min(piece.end, piece.start + self.card.preprocessing.longest_s))

    def _predict(self, mono: Mono, start: float, end: float) -> Prediction:
        known = self.card.preprocessing
        try:
            sounding_part(mono)  # silence is refused before it can be raised to full level
            ready = audible(_prepared(mono, known.preparation))
            if ready.rate > known.rate and known.rate < 2 * self._highest_frequency:
                ready = ready.resampled(known.rate)
            output = self._output(ready)
            refusal = familiarity.why_foreign(familiarity.traits(ready), known.familiar)
        except TooLittleSoundError as error:
            refusal = str(error)
        if refusal:
            return Prediction(start, end, refusal=refusal)
        row = probabilities(output, self.card.sharpness)[0] if self.card.classes else output[0]
        return self._said(row, mono, start, end)

    def _output(self, mono: Mono) -> np.ndarray:
        clips = Clips({each: [each.read(mono)] for each in self.method.inputs_of(self.weights)})
        return self.method.output(self.weights, clips).astype(float)

    def _said(self, row: np.ndarray, mono: Mono, start: float, end: float) -> Prediction:
        """`row` has the probabilities, or the value."""
        card, needed = self.card, min(self._highest_frequency, self.card.preprocessing.rate / 2)
        caution = (
            f"its sample rate of {mono.rate} Hz does not hold the frequencies up to {needed:g} Hz that the model "
            "uses, so the prediction may be wrong."
        ) * (mono.rate < 2 * needed)
        if not card.classes:
            value = float(row[0])
            low, high = (None, None) if card.margin is None else (value - card.margin, value + card.margin)
            return Prediction(start, end, value=value, low=low, high=high, caution=caution)
        shares = dict(zip(card.classes, row.tolist(), strict=True))
        worth = {name: float(expected(row, numbers, card.classes)) for name, numbers in card.worth.items()}
        return Prediction(start, end, card.classes[row.argmax()], shares, expected=worth, caution=caution)

    @property
    def _highest_frequency(self) -> float:
        return max(each.highest_frequency for each in self.method.inputs_of(self.weights))


def _prepared(mono: Mono, preparation: Preparation) -> Mono:
    if preparation == Preparation():
        return mono
    from earmark_analysis.audio import filters, loudness, shape  # SciPy is slow to import; most models do without

    sound = Sound(np.asarray(strip_zeros(mono.samples)), mono.rate)
    if preparation.high_pass:
        sound = filters.high_pass(sound, preparation.high_pass)
    if preparation.fade_in or preparation.fade_out:
        sound = shape.faded(sound, preparation.fade_in or 0, preparation.fade_out or 0)[0]
    if preparation.loudness is not None:
        sound = Sound(sound.samples * 10 ** (loudness.measure(sound).gain_to(preparation.loudness) / 20), sound.rate)
    return mix_down(sound)


def load_model(folder: Path | str) -> Model:
    """Read the model in `folder`."""
    folder = Path(folder)
    card = storage.read_card(folder)
    if card.method not in METHODS:
        raise InputError(
            f"The model in {folder} uses the method '{card.method}', which this version of Earmark does not have. "
            "Upgrade Earmark."
        )
    method, packed = method_named(card.method, card.settings), storage.read_packed_weights(folder, card)
    try:
        model = Model(card, method, safetensors.numpy.load(packed))
        # One trial shows that the card's method, settings and classes fit the weights.
        trial = Mono(0.1 * np.sin(np.arange(22_050, dtype=np.float32) / 10), 44_100)
        if model._output(trial).shape != (1, len(card.classes) or 1):
            raise ValueError("the number of classes differs")
        checked_worth(card.worth, card.classes)
        familiarity.why_foreign(np.zeros(len(familiarity.TRAITS)), card.preprocessing.familiar)
    except InputError:
        raise
    except (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise storage.damaged(folder, f"{storage.CARD_FILE} does not fit {storage.WEIGHTS_FILE}") from error
    return model

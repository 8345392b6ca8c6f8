"""What a model says of one file, as the command, the admin, the API and a published page all give it."""

from collections.abc import Callable
from dataclasses import dataclass

from earmark_analysis.audio.limits import TooLittleSoundError
from earmark_analysis.audio.mono import Mono
from earmark_analysis.learning.model import Model
from earmark_analysis.learning.prediction import Prediction


@dataclass(frozen=True)
class Heard:
    whole: Prediction
    notes: list[Prediction]


def hear(model: Model, read: Callable[[], Mono], *, notes: bool) -> Heard:
    """A file that `read` finds silent gets "can't tell", as noise does. Any other `InputError` passes."""
    try:
        mono = read()
    except TooLittleSoundError:
        return Heard(Prediction(0, 0, refusal="it is silent."), [])
    timeline = model.timeline(mono) if notes else []
    return Heard(model.predict(mono, timeline), timeline)

"""What a kind of test must say about itself, and what it is handed."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from earmark_studies.design.definition import Preset
from earmark_studies.design.fields import Option
from earmark_studies.design.part import ListeningSettings, PartSettings

SEVERAL = "|"
"""Joins the options of an answer that marks several. No option's value may hold it."""


class InvalidAnswerError(ValueError):
    """The answer does not fit its trial. The message goes to the listener's browser, so it tells no secret."""


class Audio(NamedTuple):
    """A prepared clip."""

    id: int
    name: str
    attributes: Mapping[str, str]
    url: str
    duration: float
    sha256: str
    loudness: float | None = None


class Item(NamedTuple):
    """What one trial presents. Items are what is sampled and ordered."""

    key: str
    audio: tuple[Audio, ...]
    attributes: Mapping[str, str]


@dataclass(frozen=True)
class Shown:
    """A trial as its kind sees it. `detail` is what `Kind.passes` and `Kind.vary` put there."""

    audio: Sequence[Audio]
    detail: Mapping[str, Any]
    practice: bool = False


class Value(NamedTuple):
    """One row of the answer table. `audio` indexes the trial's audio; `extra` holds further columns."""

    question: str
    value: float | str
    audio: int | None = 0
    extra: dict[str, Any] | None = None


class SimulatedListener:
    """Hears each clip's planted quality through a bias and a noise of its own."""

    def __init__(self, seed: str) -> None:
        self.random = Random(seed)
        self.bias = self.random.gauss(0, 0.05)
        self.noise = self.random.uniform(0.09, 0.17)

    @staticmethod
    def planted(question: str, clip: Audio, default: float | None = None) -> float:
        """The clip's attribute `simulated_<question>`; without one, a number from 0 to 1 fixed by the two names."""
        try:
            return float(clip.attributes[f"simulated_{question}"])
        except KeyError, ValueError:
            return Random(f"{question}/{clip.name}").betavariate(2, 2) if default is None else default

    def impression(self, question: str, clip: Audio) -> float:
        """From 0 to 1."""
        return min(1.0, max(0.0, self.planted(question, clip) + self.bias + self.random.gauss(0, self.noise)))


class Kind[S: PartSettings](ABC):
    """A kind of test. Its browser module is `static/listen/kinds/<name>.js` in its folder."""

    name: str
    title: str
    description: str
    settings: type[S]
    analysis: str | None = None
    """The name of its analysis in `earmark_analysis.analyses`."""
    presets: Sequence[Preset] = ()
    gives_feedback = False
    """Practice trials tell the right answer, so their clips are kept out of the test."""

    @property
    def plays_clips(self) -> bool:
        return issubclass(self.settings, ListeningSettings)

    def items(self, settings: S, clips: Sequence[Audio]) -> list[Item]:
        """Raise an InputError if the clips do not suit the settings."""
        return [Item(clip.name, (clip,), clip.attributes) for clip in clips]

    def passes(self, settings: S) -> list[dict[str, Any]]:
        """The listener goes through their items once for each of these details."""
        return [{}]

    def vary(self, settings: S, item: Item, random: Random) -> dict[str, Any]:
        """Details that are drawn for each trial."""
        return {}

    @abstractmethod
    def part_page(self, settings: S) -> dict[str, Any]:
        """What the browser module is told about the part."""

    def trial_page(self, settings: S, trial: Shown) -> dict[str, Any]:
        """What it is told about one trial. Nothing here may give a clip away, except in practice."""
        return dict(trial.detail)

    @abstractmethod
    def check(self, settings: S, trial: Shown, answers: Mapping[str, Any]) -> list[Value]:
        """Return at least one row to store, or raise InvalidAnswerError."""

    def groups(self, settings: S, answers: Mapping[str, Any]) -> dict[str, str | list[str]]:
        """The groups that checked answers put the listener in, by question."""
        return {}

    def group_values(self, settings: S) -> dict[str, list[str]]:
        """Every group that `groups` can give."""
        return {}

    def table_values(self, settings: S, question: str, value: float | str) -> list[float | str]:
        """The values, each a row of the answer table, that one stored value stands for."""
        return [value]

    def columns(self, settings: S) -> Sequence[str]:
        """The keys of `Value.extra`."""
        return ()

    def analysis_options(self, settings: S) -> dict[str, Any]:
        """Keyword arguments for its analysis."""
        return {}

    def answer_seconds(self, settings: S) -> float:
        """Roughly how long a trial takes apart from listening."""
        return 3.0

    @abstractmethod
    def simulate(self, settings: S, trial: Shown, listener: SimulatedListener) -> dict[str, Any]:
        """A simulated listener's answers."""


def require_questions(answers: Mapping[str, Any], names: Collection[str]) -> None:
    """Refuse answers that leave out a question or add one."""
    if missing := [name for name in names if answers.get(name) is None]:
        raise InvalidAnswerError(f"There is no answer to “{missing[0]}”.")
    if len(answers) > len(names):
        raise InvalidAnswerError(f"This trial asks only: {', '.join(names)}.")


def require_options(question: str, chosen: Any, options: Sequence[Option]) -> list[str]:
    """The chosen values in the options' order, if they are a list of different options."""
    if not isinstance(chosen, list) or not all(isinstance(value, str) for value in chosen):
        raise InvalidAnswerError(f"“{question}” takes a list of its options' values.")
    wanted = set(chosen)
    values = [option.value for option in options if option.value in wanted]
    if len(values) != len(chosen):
        raise InvalidAnswerError(f"“{question}” was given a value twice, or one that is not among its options.")
    return values


def require_option(question: str, chosen: Any, options: Sequence[Option]) -> str:
    value = str(chosen) if type(chosen) is int else chosen
    if not any(value == option.value for option in options):
        raise InvalidAnswerError(f"“{question}” takes the value of one of its options.")
    return value


def require_number(question: str, value: Any, low: float, high: float, step: float | None = None) -> float:
    """The value, if it is a number from `low` to `high` that lies on a step."""
    slack = 1e-6 * (step or 0)  # three steps of 0.1 add up to a little over 0.3
    if isinstance(value, bool) or not isinstance(value, int | float) or not low - slack <= value <= high + slack:
        raise InvalidAnswerError(f"“{question}” takes a number from {low:g} to {high:g}.")
    if step is None:
        return float(value)
    steps = round((value - low) / step)
    if abs(low + steps * step - value) > slack:
        raise InvalidAnswerError(f"“{question}” goes from {low:g} in steps of {step:g}.")
    return round(low + steps * step, 10) + 0.0

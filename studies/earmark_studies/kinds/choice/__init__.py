"""Forced choice: the listener picks one option for each clip, which may have a right answer."""

from collections.abc import Mapping, Sequence
from typing import Any

from earmark_analysis.errors import InputError
from earmark_studies.kinds.base import (
    Audio,
    Item,
    Kind,
    Shown,
    SimulatedListener,
    Value,
    require_option,
    require_questions,
)
from earmark_studies.kinds.choice.presets import PRESETS
from earmark_studies.kinds.choice.settings import ChoiceQuestion, ChoiceSettings


class Choice(Kind[ChoiceSettings]):
    name = "choice"
    title = "Choice"
    description = "Listeners pick one option for each clip, such as real or synthesised."
    settings = ChoiceSettings
    analysis = "choice"
    presets = PRESETS
    gives_feedback = True

    def items(self, settings: ChoiceSettings, clips: Sequence[Audio]) -> list[Item]:
        for question in settings.questions:
            for clip in clips:
                if _stated(question, clip) and not _truth(question, clip):
                    raise InputError(
                        f"The right answer for {clip.name} is “{_stated(question, clip)}”, which is not an "
                        f"option of “{question.name}” ({', '.join(option.value for option in question.options)})."
                    )
        return super().items(settings, clips)

    def part_page(self, settings: ChoiceSettings) -> dict[str, Any]:
        return {"questions": [question.model_dump(exclude={"truth"}) for question in settings.questions]}

    def trial_page(self, settings: ChoiceSettings, trial: Shown) -> dict[str, Any]:
        if not trial.practice:
            return {}
        return {"feedback": {q.name: truth for q in settings.questions if (truth := _truth(q, trial.audio[0]))}}

    def check(self, settings: ChoiceSettings, trial: Shown, answers: Mapping[str, Any]) -> list[Value]:
        require_questions(answers, settings.question_names())
        values = []
        for question in settings.questions:
            chosen = require_option(question.name, answers[question.name], question.options)
            truth = _truth(question, trial.audio[0])
            values.append(
                Value(question.name, chosen, 0, {"truth": truth, "correct": chosen == truth} if truth else None)
            )
        return values

    def columns(self, settings: ChoiceSettings) -> Sequence[str]:
        return ("truth", "correct")

    def analysis_options(self, settings: ChoiceSettings) -> dict[str, Any]:
        return {"options": {q.name: [option.value for option in q.options] for q in settings.questions}}

    def answer_seconds(self, settings: ChoiceSettings) -> float:
        return 2.0 * len(settings.questions)

    def simulate(self, settings: ChoiceSettings, trial: Shown, listener: SimulatedListener) -> dict[str, Any]:
        """The planted quality is the chance of hearing the right answer; otherwise the listener guesses."""
        clip, answers = trial.audio[0], {}
        for question in settings.questions:
            heard = listener.random.random() < listener.planted(question.name, clip, 0.4) + listener.bias
            guess = listener.random.choice(question.options).value
            answers[question.name] = (heard and _truth(question, clip)) or guess
        return answers


def _stated(question: ChoiceQuestion, clip: Audio) -> str:
    """A clip need not have a right answer, so a column headed “Truth” would otherwise be overlooked in silence."""
    alike = (value for name, value in clip.attributes.items() if name.casefold() == question.truth.casefold())
    return clip.attributes.get(question.truth) or next(alike, "")


def _truth(question: ChoiceQuestion, clip: Audio) -> str | None:
    truth = _stated(question, clip)
    values = [option.value for option in question.options]
    return truth if truth in values else next((value for value in values if value.casefold() == truth.casefold()), None)


KIND = Choice()

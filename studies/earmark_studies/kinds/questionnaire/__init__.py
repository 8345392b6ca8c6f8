"""Questions about the listener. Answers chosen from options put listeners in groups."""

from collections.abc import Mapping
from typing import Any

from earmark_studies.kinds.base import (
    SEVERAL,
    InvalidAnswerError,
    Kind,
    Shown,
    SimulatedListener,
    Value,
    require_number,
    require_option,
    require_options,
    require_questions,
)
from earmark_studies.kinds.questionnaire.settings import FormQuestion, QuestionnaireSettings

LONGEST_TEXT = 10_000


class Questionnaire(Kind[QuestionnaireSettings]):
    name = "questionnaire"
    title = "Questionnaire"
    description = "Questions about the listener, such as training and hearing. The answers form groups."
    settings = QuestionnaireSettings

    def part_page(self, settings: QuestionnaireSettings) -> dict[str, Any]:
        return settings.model_dump(include={"questions"}) | {"longest_text": LONGEST_TEXT}

    def check(self, settings: QuestionnaireSettings, trial: Shown, answers: Mapping[str, Any]) -> list[Value]:
        names = settings.question_names()
        given = {name: value for name, value in answers.items() if value not in (None, "", []) or name not in names}
        require_questions(given, [q.name for q in settings.questions if q.required or q.name in given])
        return [Value(q.name, _value(q, given[q.name]) if q.name in given else "", None) for q in settings.questions]

    def groups(self, settings: QuestionnaireSettings, answers: Mapping[str, Any]) -> dict[str, str | list[str]]:
        found: dict[str, str | list[str]] = {}
        for question in settings.questions:
            if question.options:
                given = answers.get(question.name)
                value = "" if given in (None, "", []) else str(_value(question, given))
                found[question.name] = value.split(SEVERAL) if SEVERAL in value else value
        return found

    def group_values(self, settings: QuestionnaireSettings) -> dict[str, list[str]]:
        return {q.name: [option.value for option in q.options] for q in settings.questions if q.options}

    def answer_seconds(self, settings: QuestionnaireSettings) -> float:
        return sum(30.0 if question.type == "text" else 8.0 for question in settings.questions)

    def simulate(self, settings: QuestionnaireSettings, trial: Shown, listener: SimulatedListener) -> dict[str, Any]:
        answers: dict[str, Any] = {}
        for question in settings.questions:
            if question.options:
                value = listener.random.choice(question.options).value
                answers[question.name] = value if question.type == "one_option" else [value]
            elif question.type == "number":
                answers[question.name] = listener.random.uniform(question.min, min(question.max, question.min + 100))
            else:
                answers[question.name] = "A simulated listener's words."
        return answers


def _value(question: FormQuestion, given: Any) -> float | str:
    if question.type == "one_option":
        return require_option(question.name, given, question.options)
    if question.type == "several_options":
        return SEVERAL.join(require_options(question.name, given, question.options))
    if question.type == "number":
        return require_number(question.name, given, question.min, question.max)
    if not isinstance(given, str) or len(given) > LONGEST_TEXT or "\0" in given:
        raise InvalidAnswerError(f"“{question.name}” takes text of up to {LONGEST_TEXT:,} characters.")
    return given


KIND = Questionnaire()

from typing import Annotated, Any

from pydantic import Field

from earmark_studies.design.fields import DISTINCT_QUESTIONS, Name, Options, Question
from earmark_studies.design.part import ListeningSettings


class ChoiceQuestion(Question):
    other_names = {"choices": "options"}

    options: Options = Field(min_length=2, title="Options")
    truth: Name = Field(
        "truth",
        title="Attribute with the right answer",
        description="Listeners are told the right answer in practice trials only. Clips need not have one.",
    )


class ChoiceSettings(ListeningSettings):
    other_names = ListeningSettings.other_names | ChoiceQuestion.other_names

    questions: Annotated[list[ChoiceQuestion], DISTINCT_QUESTIONS] = Field(
        min_length=1, max_length=20, title="Question"
    )

    @classmethod
    def written_out(cls, keys: dict[str, Any]) -> dict[str, Any]:
        """Options that are written beside the questions serve each that has none of its own."""
        keys = super().written_out(keys)
        questions = keys.get("questions")
        if "options" in keys and isinstance(questions, list) and all(isinstance(q, dict) for q in questions):
            shared = {"options": keys.pop("options")}
            keys["questions"] = [q if {"options", "choices"} & set(q) else q | shared for q in questions]
        return keys

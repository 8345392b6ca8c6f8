from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from earmark_studies.design.fields import DISTINCT_QUESTIONS, Options, Question, as_list
from earmark_studies.design.part import PartSettings
from earmark_studies.kinds.questionnaire.ready import READY


class FormQuestion(Question):
    other_names = {"choices": "options"}

    type: Literal["one_option", "several_options", "number", "text"] = Field("one_option", title="Answer with")
    options: Options = Field([], title="Options", description="Each option is a group of listeners in the results.")
    min: float = Field(0, ge=-1e9, le=1e9, title="Lowest number")
    max: float = Field(1_000_000, ge=-1e9, le=1e9, title="Highest number")
    required: bool = Field(True, title="Must be answered")

    @classmethod
    def written_out(cls, keys: dict[str, Any]) -> dict[str, Any]:
        """Without a type, a question with options takes one of them, one with limits a number, and any other text."""
        implied = "one_option" if "options" in keys else "number" if {"min", "max"} & set(keys) else "text"
        return {"type": implied} | keys

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        if self.type in ("one_option", "several_options") and not self.options:
            raise ValueError("The question needs options, or the type number or text")
        if self.type in ("number", "text") and self.options:
            raise ValueError(f"A question of the type {self.type} has no options")
        if self.min >= self.max:
            raise ValueError("The lowest number (min) must be under the highest (max)")
        return self


class QuestionnaireSettings(PartSettings):
    ready: list[Literal["training", "hearing", "equipment"]] = Field(
        [], title="Add ready questions", description="They are added before the others, and can then be edited."
    )
    questions: Annotated[list[FormQuestion], DISTINCT_QUESTIONS] = Field([], max_length=100, title="Question")

    @classmethod
    def written_out(cls, keys: dict[str, Any]) -> dict[str, Any]:
        """Ready questions are copied in, so that a study keeps the wording with which it was made."""
        ready, own = as_list(keys.get("ready", [])), as_list(keys.get("questions", []))
        if isinstance(ready, list) and isinstance(own, list) and all(name in [*READY] for name in ready):
            questions = [READY[entry] if entry in [*READY] else entry for entry in [*ready, *own]]
            keys |= {"ready": [], "questions": questions}
        return super().written_out(keys)

    @model_validator(mode="after")
    def _asks(self) -> Self:
        if not self.questions:
            raise ValueError("A questionnaire needs questions of its own, or ready ones")
        return self

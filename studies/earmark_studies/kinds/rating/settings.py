from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from earmark_studies.design.fields import (
    DISTINCT_QUESTIONS,
    LANGUAGE_NAMES,
    Conditions,
    Name,
    Options,
    Question,
    require_distinct,
    section,
)
from earmark_studies.design.part import ListeningSettings

MOST_BUTTONS = 21
_CLASSES = section("Two classes from the ratings")


def _is_wording(label: Any) -> bool:
    if isinstance(label, dict):
        return set(label) <= set(LANGUAGE_NAMES)
    return isinstance(label, str) and any(letter.isalpha() for letter in label)


class RatingQuestion(Question):
    min: float = Field(ge=-1e6, le=1e6, title="Lowest rating")
    max: float = Field(ge=-1e6, le=1e6, title="Highest rating")
    step: float = Field(1, ge=0.0001, title="Step")
    control: Literal["buttons", "slider"] = Field(
        "buttons", title="Answer with", description=f"A scale of more than {MOST_BUTTONS} points is always a slider."
    )
    labels: Options = Field([], title="Labelled points")
    where: Conditions = Field(
        [],
        title="Its own clip: the one whose attribute",
        description="Only where a trial holds several clips (see “One trial for each”).",
    )

    @classmethod
    def written_out(cls, keys: dict[str, Any]) -> dict[str, Any]:
        """Labels may be a list of words: one for each point from the lowest up, or one for each end."""
        labels = keys.get("labels")
        if not isinstance(labels, list) or not labels or not all(map(_is_wording, labels)):
            return keys
        try:
            low, high, step = float(keys["min"]), float(keys["max"]), float(keys.get("step", 1))
        except KeyError, TypeError, ValueError:
            return keys
        if len(labels) == 2:
            step = high - low
        elif not abs(low + step * (len(labels) - 1) - high) < 1e-6:
            raise ValueError(
                "A list of labels needs one for each point, or one for each end. Otherwise write {1: Bad, 3: Fair}"
            )
        return keys | {"labels": {f"{low + step * at:.12g}": label for at, label in enumerate(labels)}}

    @property
    def steps(self) -> int:
        return round((self.max - self.min) / self.step)

    @model_validator(mode="after")
    def _a_scale(self) -> Self:
        if self.min >= self.max:
            raise ValueError("The lowest rating (min) must be under the highest (max)")
        if abs(self.min + self.steps * self.step - self.max) > 1e-6 * self.step:
            raise ValueError(f"Steps of {self.step:g} do not lead from {self.min:g} to {self.max:g}; change the step")
        for label in self.labels:
            try:
                steps = (float(label.value) - self.min) / self.step
            except ValueError:
                steps = -1
            if not 0 <= steps <= self.steps + 1e-6 or abs(steps - round(steps)) > 1e-6:
                raise ValueError(f"The labelled point “{label.value}” is not a point of the scale")
        require_distinct((f"{float(label.value):.12g}" for label in self.labels), "labelled point")
        return self


class RatingSettings(ListeningSettings):
    questions: Annotated[list[RatingQuestion], DISTINCT_QUESTIONS] = Field(
        min_length=1, max_length=50, title="Question"
    )
    item_by: Name | None = Field(
        None,
        title="One trial for each",
        description="An attribute, such as piano. Its clips share a trial, and each question plays its own clip.",
        json_schema_extra=section("Which clips"),
    )
    cut: float | None = Field(
        None,
        title="Cut",
        description="The mean rating that divides two classes. If empty, the report proposes one.",
        json_schema_extra=_CLASSES,
    )
    max_sd: float | None = Field(
        None,
        gt=0,
        title="Keep clips with an SD under",
        description="Clips on which listeners disagree more are left out of the classes. If empty, 2, or a fifth of "
        "a scale wider than 20.",
        json_schema_extra=_CLASSES,
    )

    @model_validator(mode="after")
    def _fits_the_questions(self) -> Self:
        if any(bool(question.where) != bool(self.item_by) for question in self.questions):
            raise ValueError("A clip of its own for each question needs both item_by and a where on every question")
        if self.cut is not None and not self.cuts():
            raise ValueError(f"The cut, {self.cut:g}, lies outside the scale")
        return self

    def cuts(self) -> dict[str, float]:
        """The cut, for each question whose scale holds it."""
        cut = self.cut
        return {
            question.name: cut for question in self.questions if cut is not None and question.min < cut < question.max
        }

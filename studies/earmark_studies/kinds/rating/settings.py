from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from earmark_studies.design.fields import DISTINCT_QUESTIONS, Conditions, Name, Options, Question, section
from earmark_studies.design.part import ListeningSettings

MOST_BUTTONS = 21
_CLASSES = section("Two classes from the ratings")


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
    max_sd: float = Field(
        2,
        gt=0,
        title="Keep clips with an SD under",
        description="Clips on which listeners disagree more are left out of the classes.",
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

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from earmark_studies.design.fields import DISTINCT_QUESTIONS, Question, Text, section
from earmark_studies.design.part import ListeningSettings


class CategoryQuestion(Question):
    term: Text = Field("", title="Term", description="Shown at the top of the scale. If empty, the name is shown.")
    opposite: Text = Field("", title="Its opposite", description="Shown at the bottom, for a pair of terms.")
    min: int = Field(1, ge=-10, le=10, title="Lowest category")
    max: int = Field(9, ge=-10, le=20, title="Highest category")

    @model_validator(mode="after")
    def _a_scale(self) -> Self:
        if not 3 <= self.max - self.min + 1 <= 21:
            raise ValueError("There must be 3 to 21 categories from the lowest (min) to the highest (max)")
        return self


class CategoriesSettings(ListeningSettings):
    other_names = ListeningSettings.other_names | {"terms": "questions"}

    questions: Annotated[list[CategoryQuestion], DISTINCT_QUESTIONS] = Field(min_length=1, max_length=50, title="Term")
    layout: Literal["all_terms_per_clip", "one_term_per_block"] = Field(
        "all_terms_per_clip",
        title="Terms",
        description="With one term per block, listeners go through all the clips once for each term.",
        json_schema_extra=section("Order and breaks"),
    )
    exclude_distant: int = Field(
        0,
        ge=0,
        le=20,
        title="Most distant listeners to exclude",
        description="For each scale, the report leaves out this many, and shows its figures with and without them.",
        json_schema_extra=section("Screening"),
    )

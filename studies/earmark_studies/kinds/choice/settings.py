from typing import Annotated

from pydantic import Field

from earmark_studies.design.fields import DISTINCT_QUESTIONS, Name, Options, Question
from earmark_studies.design.part import ListeningSettings


class ChoiceQuestion(Question):
    options: Options = Field(min_length=2, title="Options")
    truth: Name = Field(
        "truth",
        title="Attribute with the right answer",
        description="Listeners are told the right answer in practice trials only. Clips need not have one.",
    )


class ChoiceSettings(ListeningSettings):
    questions: Annotated[list[ChoiceQuestion], DISTINCT_QUESTIONS] = Field(
        min_length=1, max_length=20, title="Question"
    )

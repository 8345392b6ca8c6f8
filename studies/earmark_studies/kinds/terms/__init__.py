"""The listener marks every term that suits a clip."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from earmark_studies.design.definition import Definition, PartDefinition, Preset
from earmark_studies.design.fields import Name, Options, Text, in_every_language, only_question
from earmark_studies.design.part import ListeningSettings
from earmark_studies.design.study import StudySettings
from earmark_studies.kinds import timbre
from earmark_studies.kinds.base import (
    SEVERAL,
    Kind,
    Shown,
    SimulatedListener,
    Value,
    require_options,
    require_questions,
)

_INSTRUCTIONS = {
    "en": """You will hear short clips of musical instruments. For each, mark every term that suits its timbre.

There are no right or wrong answers. Please use good headphones in a quiet room.""",
    "zh": """您将听到一些乐器的短片段。请为每个片段勾选所有适合描述其音色的词语。

答案没有对错之分。请在安静的房间里使用优质耳机。""",
}


class TermsSettings(ListeningSettings):
    other_names = ListeningSettings.other_names | {"options": "terms"}

    name: Name = Field("terms", title="Name", description="The question's name in the answer table.")
    prompt: Text = Field({"en": "Which terms suit this sound?", "zh": "哪些词语适合描述这个声音？"}, title="Question")
    terms: Options = Field(timbre.TERMS, validate_default=True, min_length=2, title="Terms")

    @classmethod
    def written_out(cls, keys: dict[str, Any]) -> dict[str, Any]:
        return only_question(super().written_out(keys), options="terms", choices="terms")

    def question_names(self) -> list[str]:
        return [self.name]

    def meaning(self, name: str) -> object:
        return {term.value for term in self.terms}


def _selection(clips: list[dict[str, str]]) -> Definition:
    settings = {"languages": ["en", "zh"], "instructions": _INSTRUCTIONS, "volume_check": True}
    part = PartDefinition("terms", TermsSettings.model_validate({"block_size": 20}))
    return Definition([part], StudySettings.model_validate(settings), timbre.balanced(clips))


class Terms(Kind[TermsSettings]):
    name = "terms"
    title = "Terms"
    description = "Listeners mark which terms suit each clip, to reduce a long list to a few."
    settings = TermsSettings
    analysis = "terms"
    presets = (
        Preset(
            "timbre_terms",
            "Timbre: which terms suit",
            "Listeners mark which of 32 terms suit each clip. Clips are made equally loud.",
            _selection,
        ),
    )

    def part_page(self, settings: TermsSettings) -> dict[str, Any]:
        return settings.model_dump(include={"name", "prompt", "terms"})

    def check(self, settings: TermsSettings, trial: Shown, answers: Mapping[str, Any]) -> list[Value]:
        require_questions(answers, [settings.name])
        return [
            Value(settings.name, SEVERAL.join(require_options(settings.name, answers[settings.name], settings.terms)))
        ]

    def table_values(self, settings: TermsSettings, question: str, value: float | str) -> list[float | str]:
        return [*str(value).split(SEVERAL)]

    def analysis_options(self, settings: TermsSettings) -> dict[str, Any]:
        return {
            "terms": [term.value for term in settings.terms],
            "labels": {term.value: in_every_language(term.label or term.value) for term in settings.terms},
        }

    def answer_seconds(self, settings: TermsSettings) -> float:
        return 3 + 0.5 * len(settings.terms)

    def simulate(self, settings: TermsSettings, trial: Shown, listener: SimulatedListener) -> dict[str, Any]:
        clip = trial.audio[0]
        return {settings.name: [term.value for term in settings.terms if listener.impression(term.value, clip) > 0.7]}


KIND = Terms()

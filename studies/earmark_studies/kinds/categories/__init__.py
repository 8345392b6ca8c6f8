"""Successive categories: each clip is put in one of a few ordered categories, on single terms or opposite pairs."""

from collections.abc import Mapping
from typing import Any

from earmark_studies.design.fields import in_every_language
from earmark_studies.kinds.base import Kind, Shown, SimulatedListener, Value, require_number, require_questions
from earmark_studies.kinds.categories.presets import PRESETS
from earmark_studies.kinds.categories.settings import CategoriesSettings, CategoryQuestion


class Categories(Kind[CategoriesSettings]):
    name = "categories"
    title = "Successive categories"
    description = "Each clip is graded on terms or opposite pairs, for Thurstone scales and a timbre space."
    settings = CategoriesSettings
    analysis = "categories"
    presets = PRESETS

    def passes(self, settings: CategoriesSettings) -> list[dict[str, Any]]:
        if settings.layout == "all_terms_per_clip":
            return [{}]
        return [{"question": name} for name in settings.question_names()]

    def part_page(self, settings: CategoriesSettings) -> dict[str, Any]:
        return {"questions": [question.model_dump() | {"term": _term(question)} for question in settings.questions]}

    def check(self, settings: CategoriesSettings, trial: Shown, answers: Mapping[str, Any]) -> list[Value]:
        asked = _asked(settings, trial)
        require_questions(answers, [question.name for question in asked])
        return [Value(q.name, require_number(q.name, answers[q.name], q.min, q.max, 1)) for q in asked]

    def analysis_options(self, settings: CategoriesSettings) -> dict[str, Any]:
        return {
            "scales": {question.name: (question.min, question.max) for question in settings.questions},
            "labels": {
                q.name: " vs ".join(in_every_language(end) for end in (_term(q), q.opposite) if end)
                for q in settings.questions
            },
            "exclude_distant": settings.exclude_distant,
        }

    def answer_seconds(self, settings: CategoriesSettings) -> float:
        return 2.5 * len(settings.questions) / len(self.passes(settings))

    def simulate(self, settings: CategoriesSettings, trial: Shown, listener: SimulatedListener) -> dict[str, Any]:
        return {
            q.name: q.min + round((q.max - q.min) * listener.impression(q.name, trial.audio[0]))
            for q in _asked(settings, trial)
        }


def _term(question: CategoryQuestion) -> str | dict[str, str]:
    return question.term or question.name


def _asked(settings: CategoriesSettings, trial: Shown) -> list[CategoryQuestion]:
    return [question for question in settings.questions if trial.detail.get("question") in (None, question.name)]


KIND = Categories()

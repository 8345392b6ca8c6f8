"""Ratings of a clip on one or more numbered scales."""

from collections import defaultdict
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
    require_number,
    require_questions,
)
from earmark_studies.kinds.rating.presets import PRESETS
from earmark_studies.kinds.rating.settings import MOST_BUTTONS, RatingQuestion, RatingSettings


class Rating(Kind[RatingSettings]):
    name = "rating"
    title = "Rating"
    description = "Each clip is rated on one or more scales, with buttons or sliders."
    settings = RatingSettings
    analysis = "rating"
    presets = PRESETS

    def items(self, settings: RatingSettings, clips: Sequence[Audio]) -> list[Item]:
        if not settings.item_by:
            return super().items(settings, clips)
        families: dict[str, list[Audio]] = defaultdict(list)
        for clip in clips:
            if not clip.attributes.get(settings.item_by):
                raise InputError(f"The clip {clip.name} has no “{settings.item_by}”. Add it with a clips table.")
            families[clip.attributes[settings.item_by]].append(clip)
        items = []
        for key, family in families.items():
            audio = tuple(_own_clip(question, key, family) for question in settings.questions)
            items.append(Item(key, audio, dict(set.intersection(*(set(clip.attributes.items()) for clip in audio)))))
        return items

    def part_page(self, settings: RatingSettings) -> dict[str, Any]:
        return {
            "questions": [
                question.model_dump(include={"name", "prompt", "min", "max", "step"})
                | {
                    "control": question.control if question.steps < MOST_BUTTONS else "slider",
                    "labels": [{"value": float(label.value), "label": label.label} for label in question.labels],
                    "audio": _audio_index(settings, index),
                }
                for index, question in enumerate(settings.questions)
            ]
        }

    def check(self, settings: RatingSettings, trial: Shown, answers: Mapping[str, Any]) -> list[Value]:
        require_questions(answers, settings.question_names())
        return [
            Value(q.name, require_number(q.name, answers[q.name], q.min, q.max, q.step), _audio_index(settings, index))
            for index, q in enumerate(settings.questions)
        ]

    def analysis_options(self, settings: RatingSettings) -> dict[str, Any]:
        return {
            "scales": {question.name: (question.min, question.max) for question in settings.questions},
            "cuts": settings.cuts(),
            "max_sd": dict.fromkeys(settings.question_names(), settings.max_sd) if settings.max_sd else {},
        } | ({"item_by": settings.item_by} if settings.item_by else {})

    def answer_seconds(self, settings: RatingSettings) -> float:
        return 3.0 * len(settings.questions)

    def simulate(self, settings: RatingSettings, trial: Shown, listener: SimulatedListener) -> dict[str, Any]:
        return {
            q.name: min(q.max, q.min + q.step * round(q.steps * listener.impression(q.name, clip)))
            for index, q in enumerate(settings.questions)
            for clip in [trial.audio[_audio_index(settings, index)]]
        }


def _audio_index(settings: RatingSettings, question: int) -> int:
    return question if settings.item_by else 0


def _own_clip(question: RatingQuestion, key: str, family: list[Audio]) -> Audio:
    found = [clip for clip in family if all(condition.holds(clip.attributes) for condition in question.where)]
    if len(found) != 1:
        wanted = " and ".join(f"{condition.name} {' or '.join(condition.values)}" for condition in question.where)
        raise InputError(
            f"The question “{question.name}” needs one clip of “{key}” with {wanted}, and there are {len(found)}. "
            "Join single notes into one clip, or correct the attributes."
        )
    return found[0]


KIND = Rating()

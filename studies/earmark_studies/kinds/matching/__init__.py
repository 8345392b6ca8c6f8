"""The listener sets each clip's level so that it sounds as loud as a reference."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from pydantic import Field

from earmark_analysis.errors import InputError
from earmark_analysis.tables.names import match_names
from earmark_studies.design.definition import Definition, PartDefinition, Preset
from earmark_studies.design.fields import Name, Text, only_question
from earmark_studies.design.part import ListeningSettings
from earmark_studies.design.study import StudySettings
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

STEP_DB = 0.5
_INSTRUCTIONS = {
    "en": """In each trial you hear a reference and another sound. \
Move the slider until the sound is as loud as the reference, playing both as often as you like.

Judge loudness only, and do not change your volume once you have started.""",
    "zh": """每一题中，您会听到一个参考声音和另一个声音。请移动滑块，使该声音与参考声音一样响；两者都可以反复播放。

请只判断响度，开始之后不要再调整设备的音量。""",
}


class MatchingSettings(ListeningSettings):
    name: Name = Field("gain", title="Name", description="The question's name in the answer table. Answers are in dB.")
    prompt: Text = Field(
        {"en": "Make the sound as loud as the reference.", "zh": "请把声音调到与参考声音一样响。"}, title="Question"
    )
    reference: str | None = Field(
        None, max_length=500, title="Reference", description="A clip's name. If empty, the clip of median loudness."
    )
    range_db: int = Field(
        12,
        ge=3,
        le=30,
        title="Range, in dB",
        description="How far the slider goes each way. Its middle is moved at random, so it is no guide.",
    )

    @classmethod
    def written_out(cls, keys: dict[str, Any]) -> dict[str, Any]:
        return only_question(super().written_out(keys))

    def question_names(self) -> list[str]:
        return [self.name]

    def meaning(self, name: str) -> object:
        return self.reference


def _balance(clips: list[dict[str, str]]) -> Definition:
    part = PartDefinition("matching", MatchingSettings.model_validate({"block_size": 20}))
    settings = {"languages": ["en", "zh"], "instructions": _INSTRUCTIONS, "volume_check": True}
    return Definition([part], StudySettings.model_validate(settings))


class Matching(Kind[MatchingSettings]):
    name = "matching"
    title = "Loudness matching"
    description = "Listeners make each clip as loud as a reference. Their gains can balance the next study's clips."
    settings = MatchingSettings
    analysis = "matching"
    presets = (
        Preset(
            "loudness_balance",
            "Timbre: loudness balance",
            "Listeners make each clip as loud as a reference. One click then makes clips with the gains they chose.",
            _balance,
        ),
    )

    def items(self, settings: MatchingSettings, clips: Sequence[Audio]) -> list[Item]:
        if settings.reference:
            name = match_names([settings.reference], [clip.name for clip in clips]).get(settings.reference)
            if name is None:
                raise InputError(f"The reference, {settings.reference}, is not the name of one of its clips.")
            reference = next(clip for clip in clips if clip.name == name)
        else:
            measured = [clip for clip in clips if clip.loudness is not None] or clips
            reference = sorted(measured, key=lambda clip: clip.loudness or 0)[len(measured) // 2]
        if len(clips) < 2:
            raise InputError("Matching needs a reference and at least one other clip.")
        return [Item(clip.name, (clip, reference), clip.attributes) for clip in clips if clip is not reference]

    def vary(self, settings: MatchingSettings, item: Item, random: Random) -> dict[str, Any]:
        reach = settings.range_db
        middle = round(_measured_gain(item.audio) + random.uniform(-reach / 3, reach / 3))
        return {"low": middle - reach, "high": middle + reach, "start": middle + random.randint(-reach, reach)}

    def part_page(self, settings: MatchingSettings) -> dict[str, Any]:
        return settings.model_dump(include={"name", "prompt"}) | {"step": STEP_DB}

    def check(self, settings: MatchingSettings, trial: Shown, answers: Mapping[str, Any]) -> list[Value]:
        require_questions(answers, [settings.name])
        low, high = trial.detail["low"], trial.detail["high"]
        gain = require_number(settings.name, answers[settings.name], low, high, STEP_DB)
        extra = {"reference": trial.audio[1].name, "start_db": trial.detail["start"], "at_limit": gain in (low, high)}
        return [Value(settings.name, gain, 0, extra)]

    def columns(self, settings: MatchingSettings) -> Sequence[str]:
        return ("reference", "start_db", "at_limit")

    def answer_seconds(self, settings: MatchingSettings) -> float:
        return 12.0

    def simulate(self, settings: MatchingSettings, trial: Shown, listener: SimulatedListener) -> dict[str, Any]:
        gain = _measured_gain(trial.audio) + 8 * (listener.impression(settings.name, trial.audio[0]) - 0.5)
        return {settings.name: min(trial.detail["high"], max(trial.detail["low"], STEP_DB * round(gain / STEP_DB)))}


def _measured_gain(audio: Sequence[Audio]) -> float:
    """The gain that BS.1770 would give the clip, or 0 where one of the two is too short for it."""
    clip, reference = audio
    return 0.0 if clip.loudness is None or reference.loudness is None else reference.loudness - clip.loudness


KIND = Matching()

"""The guzheng study's listening tests, and naming instruments."""

from collections import Counter
from typing import Any

from earmark_analysis.audio.recipe import Recipe
from earmark_studies.design.definition import Definition, PartDefinition, Preset, require_attribute, values_of
from earmark_studies.design.errors import validate
from earmark_studies.design.study import StudySettings
from earmark_studies.kinds.choice.settings import ChoiceSettings
from earmark_studies.kinds.questionnaire.settings import QuestionnaireSettings

_PERFORMED = {"en": "Performed", "zh": "真人演奏"}
_SYNTHESISED = {"en": "Synthesised", "zh": "合成"}
_LABELS = {
    **dict.fromkeys(("real", "performed", "recorded", "human"), _PERFORMED),
    **dict.fromkeys(("synthetic", "synthesised", "synthesized", "synth", "fake"), _SYNTHESISED),
    "gou": {"en": "Gōu (勾)", "zh": "勾"},
    "tuo": {"en": "Tuō (托)", "zh": "托"},
    "mo": {"en": "Mǒ (抹)", "zh": "抹"},
    "da": {"en": "Dǎ (打)", "zh": "打"},
}
_PROMPTS = {
    "truth": {"en": "Was this performed or synthesised?", "zh": "这段声音是真人演奏的还是合成的？"},
    "pluck": {"en": "How was the string plucked?", "zh": "这是用哪种指法弹奏的？"},
    "instrument": {"en": "Which instrument is this?", "zh": "这是什么乐器？"},
}
_EXPERIENCE = {
    "name": "experience",
    "prompt": {"en": "What is your experience of music?", "zh": "您的音乐学习经历是？"},
    "options": {
        "none": {"en": "I have not learnt music", "zh": "没有学过音乐"},
        "music": {"en": "I have learnt music, but not this instrument", "zh": "学过音乐，但没有学过这种乐器"},
        "player": {"en": "I play this instrument", "zh": "会演奏这种乐器"},
    },
}
_INSTRUCTIONS = {
    "en": "You will hear short clips, and choose one answer for each. If you are unsure, make your best guess.\n\n"
    "Please use good headphones in a quiet room.",
    "zh": "您将听到一些短片段，请为每个片段选择一个答案。拿不准时，请按您的感觉选择。\n\n"
    "请在安静的房间里使用优质耳机。",
}


def _part(name: str, truth: str, values: Counter[str], each: int, **more: Any) -> PartDefinition:
    """Every listener gets `each` clips of every value, or as many as the rarest value has."""
    options = {value: _LABELS.get(value.casefold(), value.replace("_", " ").capitalize()) for value in sorted(values)}
    settings = {
        "questions": [{"name": name, "prompt": _PROMPTS[truth], "options": options, "truth": truth}],
        "where": {truth: sorted(values)},
        "trials": min(each, *values.values()) * len(values),
        "balance_by": [truth],
    }
    return PartDefinition("choice", validate(ChoiceSettings, settings | more, f"The clips' “{truth}”"))


def _study(parts: list[PartDefinition]) -> Definition:
    settings = StudySettings.model_validate({"instructions": _INSTRUCTIONS, "volume_check": True})
    return Definition(parts, settings, Recipe(loudness=-23, bit_depth=16))


def _real_or_synthesised(clips: list[dict[str, str]]) -> Definition:
    truths = require_attribute(clips, "truth", "real or synthetic")
    parts = [
        PartDefinition("questionnaire", QuestionnaireSettings.model_validate({"questions": [_EXPERIENCE]})),
        _part("origin", "truth", truths, 10),
    ]
    played = [clip for clip in clips if clip.get("technique") and clip.get("truth")]
    cells = Counter((clip["technique"].casefold(), clip["truth"].casefold()) for clip in played)
    if cells:
        techniques = sorted({technique for technique, _ in cells})
        sample = {
            "where": {"truth": sorted(truths), "technique": techniques},
            "balance_by": ["technique", "truth"],
            "trials": min(10 * len(techniques), min(cells.values()) * len(cells)),
        }
        parts.append(_part("origin_by_technique", "truth", truths, 10, **sample))
    if len(plucks := values_of(clips, "pluck")) > 1:
        parts.append(_part("pluck", "pluck", plucks, 20, groups={"experience": "player"}))
    return _study(parts)


def _naming(attribute: str, meaning: str, each: int, clips: list[dict[str, str]]) -> Definition:
    return _study([_part(attribute, attribute, require_attribute(clips, attribute, meaning), each, block_size=20)])


PRESETS = [
    Preset(
        "real_or_synthesised",
        "Real or synthesised",
        "A question on experience, then 10 real and 10 synthetic clips. Needs the attribute truth. With technique, "
        "10 more of each technique; with pluck, players also name the pluck.",
        _real_or_synthesised,
    ),
    Preset(
        "pluck",
        "Name the pluck",
        "20 clips of each way of plucking, such as gou, tuo, mo and da. Needs the attribute pluck.",
        lambda clips: _naming("pluck", "how the string is plucked", 20, clips),
    ),
    Preset(
        "instrument",
        "Name the instrument",
        "Five clips of each instrument. Needs the attribute instrument.",
        lambda clips: _naming("instrument", "which instrument is heard", 5, clips),
    ),
]

"""Ready-made rating studies."""

from earmark_analysis.audio.recipe import Recipe
from earmark_studies.design.definition import Definition, PartDefinition, Preset, require_attribute
from earmark_studies.design.study import StudySettings
from earmark_studies.kinds.rating.settings import RatingSettings

_BLEND_INSTRUCTIONS = {
    "en": """You will hear short clips of two violins playing in unison, and rate how well they blend.

Here, blend means how far the two sounds fuse into one, so that you cannot tell the instruments apart.

Each clip plays three times. Then rate your overall impression from 0 (very poor blend) to 10 (very good blend). \
There are no right or wrong answers.

Please use good headphones in a quiet room. You can take a break after every ten clips.""",
    "zh": """您将听到两把小提琴齐奏的短片段，并评价它们的融合程度。

这里的“融合”是指两个声音合为一体、无法分辨出各件乐器的程度。

每个片段播放三遍。之后请按总体印象打分：0 表示融合很差，10 表示融合很好。答案没有对错之分。

请在安静的房间里使用优质耳机。每听完十个片段可以休息一下。""",
}


def _blend(clips: list[dict[str, str]]) -> Definition:
    question = {
        "name": "blend",
        "prompt": {"en": "How well do the two violins blend?", "zh": "两把小提琴的融合程度如何？"},
        "min": 0,
        "max": 10,
        "labels": {0: {"en": "Very poor blend", "zh": "融合很差"}, 10: {"en": "Very good blend", "zh": "融合很好"}},
    }
    part = {"questions": [question], "plays": 3, "block_size": 10, "familiarisation": min(3, len(clips))}
    return Definition(
        parts=[PartDefinition("rating", RatingSettings.model_validate(part))],
        settings=StudySettings.model_validate({"instructions": _BLEND_INSTRUCTIONS, "volume_check": True}),
        recipe=Recipe.model_validate(
            {"mono": True, "high_pass": 200, "fade_in": 0.05, "fade_out": 0.2, "sample_rate": 44_100, "bit_depth": 16}
        ),
    )


_REGISTERS = {
    "low": (
        ["low", "bass"],
        "Low register: is it deep and rich, and not muffled or unclear?",
        "低音区：声音是否深沉、丰满，不闷、不浑浊？",
    ),
    "middle": (
        ["middle", "mid"],
        "Middle register: is its loudness suitable, and is it comfortable to hear?",
        "中音区：响度是否适中，听起来是否舒适？",
    ),
    "high": (
        ["high", "treble"],
        "High register: is it full and smooth, without sharp or broken notes?",
        "高音区：声音是否饱满、圆润，没有刺耳或破音？",
    ),
    "overall": (["all", "overall"], "Overall: how good does this piano sound?", "总体：这架钢琴的音质如何？"),
}
_QUALITY = {
    1: {"en": "Very poor", "zh": "很差"},
    2: {"en": "Poor", "zh": "较差"},
    3: {"en": "Fair", "zh": "一般"},
    4: {"en": "Good", "zh": "较好"},
    5: {"en": "Excellent", "zh": "很好"},
}
_PIANO_INSTRUCTIONS = {
    "en": """You will hear several pianos, without being told which they are.

For each piano, listen to its low, middle and high registers and to the whole keyboard. \
Rate the quality of each from 1 (very poor) to 5 (excellent).

Please use good headphones in a quiet room.""",
    "zh": """您将听到几架钢琴的录音，钢琴的品牌不会告知。

请逐架聆听其低音区、中音区、高音区以及整个键盘，并分别为音质打分：1 表示很差，5 表示很好。

请在安静的房间里使用优质耳机。""",
}


def _piano_joins(clips: list[dict[str, str]]) -> list[list[str]]:
    """Single notes become one clip for each register of each piano, and one for the whole piano."""
    pianos = require_attribute(clips, "piano", "which piano is heard")
    registers = require_attribute(clips, "register", "low, middle or high")
    ready = len(clips) == len(pianos) * len(registers) and len(registers) == len(_REGISTERS)
    return [] if ready else [["piano", "register"], ["piano"]]


def _piano(clips: list[dict[str, str]]) -> Definition:
    questions = [
        {"name": name, "prompt": {"en": en, "zh": zh}, "min": 1, "max": 5, "labels": _QUALITY}
        | {"where": {"register": values}}
        for name, (values, en, zh) in _REGISTERS.items()
    ]
    return Definition(
        parts=[PartDefinition("rating", RatingSettings.model_validate({"questions": questions, "item_by": "piano"}))],
        settings=StudySettings.model_validate({"instructions": _PIANO_INSTRUCTIONS, "volume_check": True}),
        recipe=Recipe(bit_depth=16),
    )


PRESETS = [
    Preset(
        "blend",
        "Blend of two violins",
        "Each clip plays three times and is rated from 0 to 10, in shuffled blocks of ten. "
        "Clips are made mono, high-passed at 200 Hz and faded.",
        _blend,
    ),
    Preset(
        "piano",
        "Piano quality",
        "Each piano's low, middle and high registers and its whole range are rated blind, from 1 to 5. "
        "Needs the attributes piano and register; single notes are joined.",
        _piano,
        _piano_joins,
    ),
]

"""Ready-made rating studies."""

from earmark_analysis.audio.recipe import Recipe
from earmark_studies.design.definition import Definition, PartDefinition, Preset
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


PRESETS = [
    Preset(
        "blend",
        "Blend of two violins",
        "Each clip plays three times and is rated from 0 to 10, in shuffled blocks of ten. "
        "Clips are made mono, high-passed at 200 Hz and faded.",
        _blend,
    ),
]

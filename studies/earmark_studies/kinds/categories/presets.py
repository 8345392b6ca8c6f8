"""The timbre study's experiments B and C."""

from typing import Any

from earmark_studies.design.definition import Definition, PartDefinition, Preset
from earmark_studies.design.study import StudySettings
from earmark_studies.kinds import timbre
from earmark_studies.kinds.categories.settings import CategoriesSettings

_INSTRUCTIONS = {
    "en": """You will hear short clips of musical instruments, and judge their timbre on scales of nine levels.

First you hear all the clips, so that you know their range. Then each clip plays twice, and you choose the level \
that suits it. There are no right or wrong answers.

Please use good headphones in a quiet room. There is a break of 15 minutes after each half hour.""",
    "zh": """您将听到一些乐器的短片段，并在九级量表上评价它们的音色。

您会先听完全部片段，以了解它们的范围。之后每个片段播放两遍，请选择最合适的等级。答案没有对错之分。

请在安静的房间里使用优质耳机。每半小时休息 15 分钟。""",
}
_PROCEDURE = {"preview_all": True, "plays": 2, "gap": 5, "break_seconds": 900, "break_after": 30, "exclude_distant": 2}


def scales(questions: list[dict[str, Any]], clips: list[dict[str, str]]) -> Definition:
    """The paper's procedure for any terms: a block for each opposite pair, or else all terms for each clip."""
    paired = all(question.get("opposite") for question in questions)
    layout = {"layout": "one_term_per_block"} if paired else {"block_size": 10}
    settings = {"languages": ["en", "zh"], "instructions": _INSTRUCTIONS, "volume_check": True}
    return Definition(
        [
            PartDefinition(
                "categories", CategoriesSettings.model_validate({"questions": questions, **_PROCEDURE, **layout})
            )
        ],
        StudySettings.model_validate(settings),
        timbre.balanced(clips),
    )


_PAIRS = [{"name": f"{a}_{b}", "term": timbre.TERMS[a], "opposite": timbre.TERMS[b]} for a, b in timbre.PAIRS]
_SIXTEEN = [{"name": name, "term": timbre.TERMS[name]} for name in timbre.SIXTEEN]

PRESETS = [
    Preset(
        "timbre_pairs",
        "Timbre: five opposite pairs",
        "Nine levels, one pair per block. All clips are heard first; each then plays twice, 5 s apart. "
        "Clips are made equally loud.",
        lambda clips: scales(_PAIRS, clips),
    ),
    Preset(
        "timbre_space",
        "Timbre: 16 terms, for a timbre space",
        "Nine levels, all terms for each clip. All clips are heard first; each then plays twice, 5 s apart. "
        "Clips are made equally loud.",
        lambda clips: scales(_SIXTEEN, clips),
    ),
]

"""What the timbre study's kinds of test share: its terms, and how its clips are prepared."""

from earmark_analysis.audio.recipe import Recipe

MATCHED_GAIN = "matched_gain_db"
"""The attribute of clips whose levels were set by listeners."""

_CHINESE = (
    "dark 暗淡, plump 饱满, pure 纯净, coarse 粗糙, full 丰满, raspy 干瘪, dry 干涩, thick 厚实, "
    "sharp 尖锐, intense 紧张, hollow 空洞, bright 明亮, rigid 生硬, hoarse 嘶哑, clear 透亮, transparent 透明, "
    "rough 粗涩, thin 单薄, deep 低沉, rich 丰厚, heavy 厚重, vigorous 浑厚, muddy 混浊, shrill 尖利, "
    "silvery 清脆, mellow 柔和, soft 柔软, raucous 沙哑, warm 温暖, slim 纤细, consonant 协和, fruity 圆润"
)
TERMS = {name: {"en": name.capitalize(), "zh": zh} for name, zh in map(str.split, _CHINESE.split(", "))}
"""The lexicon of 32 terms."""

SIXTEEN = [
    *("dark", "sharp", "consonant", "pure", "coarse", "silvery", "slim", "thin"),
    *("full", "muddy", "mellow", "raspy", "thick", "bright", "hoarse", "vigorous"),
]
PAIRS = [("bright", "dark"), ("raspy", "mellow"), ("sharp", "vigorous"), ("coarse", "pure"), ("hoarse", "consonant")]


def balanced(clips: list[dict[str, str]]) -> Recipe:
    """Equal loudness by BS.1770, unless listeners have matched the clips' levels already."""
    matched = bool(clips) and all(MATCHED_GAIN in clip for clip in clips)
    return Recipe(loudness=None if matched else -23, bit_depth=16)

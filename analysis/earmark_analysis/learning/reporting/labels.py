"""How classes are named and told apart in figures."""

from collections.abc import Sequence

from earmark_analysis.report.style import COLOURS

LONGEST = 22

# Black is kept for outlines and medians.
_CLASS_COLOURS = [colour for colour in COLOURS if colour != "#000000"] + [
    *("#7b4173", "#8c6d31", "#8a8f98", "#b5cf6b", "#843c39", "#9c9ede", "#637939", "#e7969c")
]


def class_labels(classes: Sequence[str]) -> list[str]:
    """Names short enough for an axis. A long one loses its middle, since names tend to differ at the ends."""
    half = LONGEST // 2
    return [name if len(name) <= LONGEST else f"{name[: half - 1]}…{name[-half:]}" for name in classes]


def class_colour(label: int) -> str:
    return _CLASS_COLOURS[label % len(_CLASS_COLOURS)]

"""A whole study as data, from a preset, a study file or another study."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from earmark_analysis.audio.recipe import Recipe
from earmark_analysis.errors import InputError
from earmark_studies.design.part import PartSettings
from earmark_studies.design.study import Recruitment, StudySettings


@dataclass(frozen=True)
class PartDefinition:
    """`clips` and `examples` are ids of clip sets."""

    kind: str
    settings: PartSettings
    clips: int | None = None
    examples: int | None = None


@dataclass(frozen=True)
class Definition:
    parts: list[PartDefinition]
    settings: StudySettings = field(default_factory=StudySettings)
    recipe: Recipe = field(default_factory=Recipe)
    recruitment: Recruitment = field(default_factory=Recruitment)


@dataclass(frozen=True)
class Preset:
    """A procedure that is set up in one step.

    `build` is given the attributes of each clip that it will play, and raises an InputError if they lack what it needs.
    `join_by` may first ask for the clips to be joined, once for each list of attributes that it returns.
    """

    name: str
    title: str
    description: str
    build: Callable[[list[dict[str, str]]], Definition]
    join_by: Callable[[list[dict[str, str]]], list[list[str]]] = lambda clips: []


def values_of(clips: list[dict[str, str]], attribute: str) -> Counter[str]:
    """How many clips have each value of an attribute, in the order of the clips and whatever its letter case."""
    first: dict[str, str] = {}
    return Counter(first.setdefault(value.casefold(), value) for clip in clips if (value := clip.get(attribute)))


def require_attribute(clips: list[dict[str, str]], attribute: str, meaning: str) -> Counter[str]:
    """The values of an attribute that a preset cannot do without."""
    values = values_of(clips, attribute)
    if len(values) < 2:
        raise InputError(
            f"This preset needs the clip attribute “{attribute}” ({meaning}), with at least two different values. "
            "Add it to the clips with a clips table."
        )
    return values

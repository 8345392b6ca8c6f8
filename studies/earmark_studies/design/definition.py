"""A whole study as data, from a preset, a study file or another study."""

from collections.abc import Callable
from dataclasses import dataclass, field

from earmark_analysis.audio.recipe import Recipe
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
    """A procedure that is set up in one step. `build` is given the attributes of each clip that it will play."""

    name: str
    title: str
    description: str
    build: Callable[[list[dict[str, str]]], Definition]

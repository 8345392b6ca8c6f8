"""The study file: YAML in, checked settings out, and the way back."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import chardet
import yaml
from pydantic import BeforeValidator, Field

from earmark_analysis.audio.recipe import Recipe
from earmark_analysis.errors import InputError
from earmark_studies.design.definition import Definition, PartDefinition
from earmark_studies.design.errors import validate
from earmark_studies.design.fields import Settings, as_list
from earmark_studies.design.study import Recruitment, StudySettings
from earmark_studies.kinds import all_kinds, all_presets

FORMAT = 1
LARGEST = 5_000_000
DEEPEST = 20
MOST_VALUES = 500_000

Place = Annotated[str, Field(min_length=1, max_length=1_000, pattern=r"^[^\x00]+$")]


class Heading(Settings):
    """The keys that belong to the file, beside those of the study's settings."""

    format: Literal[1] = 1
    title: str = Field(min_length=1, max_length=200, pattern=r"^[^\x00]+$")
    slug: str = Field("", max_length=80, pattern=r"^[\w-]*$")
    status: Annotated[Literal["draft", "open", "closed"], BeforeValidator(lambda value: str(value).lower())] = "draft"
    clips: Place | None = None
    preset: str | None = None
    prepare: Recipe | None = None
    parts: Annotated[list[dict[str, Any]], BeforeValidator(as_list)] = Field([], max_length=100)


class _PartHeading(Settings):
    kind: str = ""
    clips: Place | None = None
    examples: Place | None = None


@dataclass(frozen=True)
class StudyFile:
    """`places` holds, for each of the definition's parts, where its clips and its examples are."""

    heading: Heading
    definition: Definition
    places: list[tuple[str | None, str | None]]

    def with_clips(self, clip_set_at: Callable[[str], int]) -> Definition:
        parts = [
            replace(part, clips=clip_set_at(clips) if clips else None, examples=clip_set_at(shown) if shown else None)
            for part, (clips, shown) in zip(self.definition.parts, self.places, strict=True)
        ]
        return replace(self.definition, parts=parts)


class _TooManyError(Exception):
    pass


class _Loader(yaml.SafeLoader):
    """Only null and plain whole numbers are recognised, so that `no`, `1.10` and `007` stay as they were typed."""

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.depth = self.values = 0
        self.sizes: dict[int, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        """Counts what an alias stands for, since a few lines of aliases can stand for billions of values."""
        self.depth += 1
        alias, before = self.check_event(yaml.AliasEvent), self.values
        if self.depth > DEEPEST:
            raise yaml.MarkedYAMLError(problem=f"it is nested over {DEEPEST} deep", problem_mark=self.get_mark())
        node = super().compose_node(parent, index)
        self.values += self.sizes.get(id(node), MOST_VALUES) if alias else 1
        if self.values > MOST_VALUES:
            raise _TooManyError
        self.sizes[id(node)] = self.values - before
        self.depth -= 1
        return node

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"“{key.value}” is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"^(~|null|)$"), ["~", "n", ""])
_Loader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile("^<<$"), ["<"])
_Loader.add_implicit_resolver("tag:yaml.org,2002:int", re.compile(r"^(0|-?[1-9]\d{0,17})$"), list("-0123456789"))


def parse(data: bytes, name: str, *, unfinished: bool = False) -> StudyFile:
    """With `unfinished`, as for an exported draft, there may be no parts yet, or parts without clips."""
    keys = _load(data, name)
    if isinstance(keys.get("format"), int) and keys["format"] > FORMAT:
        raise InputError(f"{name} has format {keys['format']}, from a newer Earmark. Upgrade Earmark to read it.")
    settings, recruitment = (_take(keys, model) for model in (StudySettings, Recruitment))
    heading = validate(Heading, keys, name, also_valid=[*StudySettings.model_fields, *Recruitment.model_fields])
    if bool(heading.parts) == bool(heading.preset) and not unfinished:
        raise InputError(f"{name}: give either “parts” or “preset”. The presets are: {', '.join(all_presets())}.")
    if heading.preset and (heading.preset not in all_presets() or not heading.clips):
        raise InputError(f"{name}: “preset” needs “clips”, and must be one of: {', '.join(all_presets())}.")
    parts, places = [], []
    for number, given in enumerate(heading.parts, 1):
        place = f"{name}, part {number}"
        own = validate(_PartHeading, _take(given, _PartHeading), place)
        kind = all_kinds().get(own.kind.lower())
        if not own.kind:
            raise InputError(f"{place} needs the key “kind”, with one of: {', '.join(all_kinds())}.")
        if kind is None:
            raise InputError(f"{place}: “{own.kind}” is not a kind of test. The kinds are: {', '.join(all_kinds())}.")
        parts.append(
            PartDefinition(kind.name, validate(kind.settings, given, place, also_valid=[*_PartHeading.model_fields]))
        )
        if kind.plays_clips and not (own.clips or heading.clips or unfinished):
            raise InputError(f"{place} has no clips. Give “clips”: a folder or a clips table, relative to this file.")
        places.append((own.clips or heading.clips, own.examples) if kind.plays_clips else (None, None))
    definition = Definition(
        parts,
        validate(StudySettings, settings, name),
        heading.prepare or Recipe(),
        validate(Recruitment, recruitment, name),
    )
    return StudyFile(heading, definition, places)


def write(title: str, slug: str, status: str, definition: Definition, place_of: Callable[[int], str]) -> str:
    """Every setting is written out, so that a later change of a default changes nothing."""
    parts = [
        {"kind": part.kind}
        | {key: place_of(pk) for key, pk in (("clips", part.clips), ("examples", part.examples)) if pk}
        | part.settings.stored()
        for part in definition.parts
    ]
    keys = {"format": FORMAT, "title": title, "slug": slug, "status": status}
    keys |= definition.settings.stored() | definition.recruitment.stored()
    keys |= {"prepare": definition.recipe.model_dump(mode="json"), "parts": parts}
    return yaml.safe_dump(keys, allow_unicode=True, sort_keys=False, width=110)


def _load(data: bytes, name: str) -> dict[str, Any]:
    if len(data) > LARGEST:
        raise InputError(f"{name} is over {LARGEST // 10**6} MB, the limit for a study file.")
    try:
        text = data.decode(chardet.detect(data, max_bytes=len(data) + 1)["encoding"] or "utf-8")
        keys = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        advice = "Indent with spaces, and put quotation marks around text that has a colon."
        if "\xa0" in text:
            advice = "The file has no-break spaces, as text from a web page does. Type ordinary spaces in their place."
        raise InputError(f"{name}{line}: {error.problem}. {advice}") from None
    except _TooManyError:
        raise InputError(f"{name} holds over {MOST_VALUES:,} values, the limit for a study file.") from None
    except yaml.YAMLError, ValueError, LookupError, AttributeError:  # the last two, from tags such as !!bool
        keys = None
    if not isinstance(keys, dict):
        raise InputError(f"{name} is not a study file. It should be YAML text with the keys title, clips and parts.")
    return keys


def _take(keys: dict[str, Any], model: type[Settings]) -> dict[str, Any]:
    return {key: keys.pop(key) for key in (*model.model_fields, *model.other_names) if key in keys}

"""The methods and their settings, as a command, a form or a script offers them."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic.fields import FieldInfo

from earmark_analysis.errors import InputError
from earmark_analysis.learning.methods.base import Method
from earmark_analysis.learning.methods.registry import DEFAULT, METHODS, method_named


def by_paper() -> dict[str, list[Method]]:
    """The default method first."""
    groups: dict[str, list[Method]] = {}
    for method in sorted(METHODS.values(), key=lambda method: method.name != DEFAULT):
        groups.setdefault(method.paper or "General", []).append(method)
    return groups


def predicts(method: Method) -> list[str]:
    return ["classes"] * method.classifies + ["values"] * method.regresses


def is_local(info: FieldInfo) -> bool:
    """Whether the setting names a file on the machine that trains."""
    return isinstance(info.json_schema_extra, dict) and bool(info.json_schema_extra.get("local"))


def settings_of(method: Method) -> dict[str, dict[str, Any]]:
    """Each setting's JSON schema, with the preset's value as its default."""
    schemas, values = method.model_json_schema().get("properties", {}), method.model_dump(mode="json")
    return {name: schema | {"default": values[name]} for name, schema in schemas.items()}


def methods_with(names: Sequence[str], settings: Mapping[str, object]) -> list[Method]:
    """Each method once, with those of `settings` that it has. A setting that none has is refused."""
    presets = list({method.name: method for method in map(method_named, names)}.values())
    known = {key for preset in presets for key in type(preset).model_fields}
    if len(presets) > 1 and (unknown := sorted(set(settings) - known)):
        raise InputError(f"None of the methods has a setting '{unknown[0]}'. They have {', '.join(sorted(known))}.")
    return [
        method_named(
            preset.name, {k: v for k, v in settings.items() if k in type(preset).model_fields or k not in known}
        )
        for preset in presets
    ]

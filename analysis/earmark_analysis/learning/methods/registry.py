"""The learning methods, by name."""

import pkgutil
from collections.abc import Mapping
from importlib import import_module

from pydantic import ValidationError

from earmark_analysis.errors import InputError
from earmark_analysis.learning import methods
from earmark_analysis.learning.methods.base import Method

DEFAULT = "auto"

METHODS: dict[str, Method] = {
    method.name: method
    for module in pkgutil.iter_modules(methods.__path__)
    if module.name != "registry"
    for method in getattr(import_module(f"{methods.__name__}.{module.name}"), "PRESETS", ())
}


def method_named(name: str, settings: Mapping[str, object] | None = None) -> Method:
    """The preset, with `settings` changed. They may be text, as typed."""
    preset = METHODS.get(name.strip().casefold())
    if preset is None:
        raise InputError(f"There is no method '{name}'. Choose one of {', '.join(METHODS)}.")
    known = type(preset).model_fields
    for key in settings or {}:
        if key not in known:
            others = f"Its settings are {', '.join(known)}." if known else "It has none."
            raise InputError(f"The method '{name}' has no setting '{key}'. {others}")
    try:
        return preset.model_validate(preset.model_dump() | dict(settings or {}))
    except ValidationError as error:
        first = error.errors()[0]
        where = f"The setting '{first['loc'][0]}' of '{name}' is {first['input']!r}" if first["loc"] else f"'{name}'"
        raise InputError(f"{where}: {first['msg'].removeprefix('Value error, ')}.") from None

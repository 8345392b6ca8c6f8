"""The kinds of test. Each is a folder here whose `__init__.py` defines `KIND`; nothing else lists them."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from earmark_analysis.errors import InputError
from earmark_studies.design.definition import Preset
from earmark_studies.kinds.base import Kind


@cache
def all_kinds() -> dict[str, Kind[Any]]:
    folders = [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg]
    return {name: importlib.import_module(f"{__name__}.{name}").KIND for name in folders}


def get_kind(name: str) -> Kind[Any]:
    try:
        return all_kinds()[name]
    except KeyError:
        raise InputError(f"“{name}” is not a kind of test. The kinds are: {', '.join(all_kinds())}.") from None


def all_presets() -> dict[str, Preset]:
    return {preset.name: preset for kind in all_kinds().values() for preset in kind.presets}

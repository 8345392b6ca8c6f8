"""Analyses by name."""

from collections.abc import Callable
from typing import TypeVar

from earmark_analysis.errors import InputError
from earmark_analysis.report.description import Report

Analysis = Callable[..., Report]
"""Takes the long table of answers, and by keyword `clips`, `title`, `seed`, `progress` and settings of its own."""

ANALYSES: dict[str, Analysis] = {}

_Function = TypeVar("_Function", bound=Analysis)


def register(name: str) -> Callable[[_Function], _Function]:
    """Make the decorated function the analysis that `--kind` and a kind of test know as `name`."""

    def add(function: _Function) -> _Function:
        ANALYSES[name] = function
        return function

    return add


def find_analysis(name: str) -> Analysis:
    if name not in ANALYSES:
        raise InputError(f"There is no analysis named “{name}”. Choose from: {', '.join(sorted(ANALYSES))}.")
    return ANALYSES[name]

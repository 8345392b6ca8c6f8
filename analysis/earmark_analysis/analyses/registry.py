"""Analyses by name."""

from collections.abc import Callable

from earmark_analysis.errors import InputError
from earmark_analysis.report.description import Report

Analysis = Callable[..., Report]
"""Takes the long table of answers, and by keyword `clips`, `title`, `seed`, `progress` and settings of its own."""

ANALYSES: dict[str, Analysis] = {}


def register[Function: Analysis](name: str) -> Callable[[Function], Function]:
    """Make the decorated function the analysis that `--kind` and a kind of test know as `name`."""

    def add(function: Function) -> Function:
        ANALYSES[name] = function
        return function

    return add


def find_analysis(name: str) -> Analysis:
    if name not in ANALYSES:
        raise InputError(f"There is no analysis named “{name}”. Choose from: {', '.join(sorted(ANALYSES))}.")
    return ANALYSES[name]

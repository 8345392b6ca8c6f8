"""From a long table of answers to a report. A module here adds its analysis with `registry.register`."""

import importlib
import pkgutil

from earmark_analysis.analyses.registry import ANALYSES, find_analysis

__all__ = ["ANALYSES", "find_analysis"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

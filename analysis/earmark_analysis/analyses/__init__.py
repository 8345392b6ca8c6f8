"""From a long table of answers to a report. A module here adds its analysis with `registry.register`.

The analyses are imported when first asked for, so that the parts that only compute can be used without Matplotlib.
"""

import importlib
import pkgutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from earmark_analysis.analyses.registry import ANALYSES, find_analysis

__all__ = ["ANALYSES", "find_analysis"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(name)
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return getattr(importlib.import_module(f"{__name__}.registry"), name)

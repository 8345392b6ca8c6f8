"""How many listeners a chosen reliability needs."""

import math
from dataclasses import dataclass

import pandas as pd

from earmark_analysis.stats.estimate import Estimate


@dataclass(frozen=True)
class PanelSize:
    """Listeners for each clip: `needed`, between `low` and `high`. None means that no number would be enough.

    `more` is the number of further listeners, if each rates as many clips as the present ones did on average, and the
    clips with the fewest ratings get them first.
    """

    needed: int | None
    low: int | None
    high: int | None
    more: int | None


def panel_size(single: Estimate, target: float, scores: pd.DataFrame, *, same_panel: bool) -> PanelSize:
    """Invert Spearman and Brown's formula, given the reliability of a `single` rating and the `scores` so far.

    With `same_panel`, everybody is meant to rate every clip, and the few gaps do not count.
    """
    needed, low, high = (_needed(r, target) for r in (single.value, single.high, single.low))
    if needed is None:
        return PanelSize(None, low, high, None)
    listeners = scores["listener"].nunique()
    lacking = (needed - scores["clip"].value_counts()).clip(lower=0)
    more = needed - listeners if same_panel else max(math.ceil(lacking.sum() * listeners / len(scores)), lacking.max())
    return PanelSize(needed, low, high, max(int(more), 0))


def _needed(single: float, target: float) -> int | None:
    return max(math.ceil(target * (1 - single) / (single * (1 - target)) - 1e-9), 1) if single > 1e-9 else None

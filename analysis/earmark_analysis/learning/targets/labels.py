"""A label for each clip."""

from dataclasses import dataclass

import pandas as pd

from earmark_analysis.learning.checks import listed
from earmark_analysis.learning.examples import Target

MOST_NAMED = 50


@dataclass(frozen=True)
class Labels:
    """`table` is by clip: `label`, which is text for a class and a float for a value, after what it was made from."""

    table: pd.DataFrame
    target: Target


def left_out(clips: list[str], why: str) -> list[str]:
    """A sentence that names the clips, if there are any. `why` continues "Clips …"."""
    return [f"Clips {why} were left out ({len(clips):,}): {listed(clips, MOST_NAMED)}."] if clips else []

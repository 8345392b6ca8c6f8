"""Holm's correction for many tests at once."""

import numpy as np
import pandas as pd


def holm(p: pd.Series) -> pd.Series:
    """Adjusted p values, in the same order. An undefined one stays so, and does not count as a test."""
    ordered = p.dropna().sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p.index)

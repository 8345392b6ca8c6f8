"""Krippendorff's alpha: how well single ratings agree, in any design, however sparse."""

import numpy as np
import pandas as pd

from earmark_analysis.stats.estimate import Estimate
from earmark_analysis.stats.jackknife import jackknifed_agreement


def krippendorff_alpha(scores: pd.DataFrame) -> Estimate:
    """Alpha at the interval level, from the output of `listener_scores`. Only clips with two ratings or more count.

    alpha = 1 − Do / De: the mean squared difference between ratings of one clip, over that between any two ratings.
    Listeners and clips are both samples, so the interval comes from a two-way jackknife.
    """
    scores = scores[scores.duplicated("clip", keep=False)]
    if scores["clip"].nunique() < 2:
        return Estimate(note="it needs at least 2 clips that were each rated by 2 listeners")
    if scores["value"].nunique() < 2:
        return Estimate(note="all ratings are the same")

    clip, listener = pd.factorize(scores["clip"])[0], pd.factorize(scores["listener"])[0]
    values = (scores["value"] - scores["value"].mean()).to_numpy()
    powers = np.stack([np.ones_like(values), values, values**2])
    return jackknifed_agreement(powers, clip, listener, _contributions, _alpha)


def _contributions(powers: np.ndarray) -> np.ndarray:
    """What a clip adds to the totals: its count, sum, sum of squares and disagreement. A lone rating adds nothing."""
    count, total, squares = powers
    within = np.maximum(count * squares - total**2, 0) / np.maximum(count - 1, 1)
    return np.stack([count, total, squares, within]) * (count > 1)


def _alpha(totals: np.ndarray) -> np.ndarray:
    count, total, squares, within = totals
    return 1 - (count - 1) * within / (count * squares - total**2)

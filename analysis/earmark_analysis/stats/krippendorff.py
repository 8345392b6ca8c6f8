"""Krippendorff's alpha: how well single ratings agree, in any design, however sparse."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from earmark_analysis.stats.estimate import UPPER, Estimate

_NO_INTERVAL = "too few listeners or clips, or too little disagreement, for an interval"


def krippendorff_alpha(scores: pd.DataFrame) -> Estimate:
    """Alpha at the interval level, from the output of `listener_scores`. Only clips with two ratings or more count.

    alpha = 1 − Do / De: the mean squared difference between ratings of one clip, over that between any two ratings.
    Listeners and clips are both samples, so the interval comes from a two-way jackknife of log(1 − alpha): the variance
    from leaving out clips, plus what leaving out listeners adds to that from leaving out single ratings.
    """
    scores = scores[scores.duplicated("clip", keep=False)]
    if scores["clip"].nunique() < 2:
        return Estimate(note="it needs at least 2 clips that were each rated by 2 listeners")
    if scores["value"].nunique() < 2:
        return Estimate(note="all ratings are the same")

    clip, listener = pd.factorize(scores["clip"])[0], pd.factorize(scores["listener"])[0]
    values = (scores["value"] - scores["value"].mean()).to_numpy()
    powers = np.stack([np.ones_like(values), values, values**2])
    clip_powers = _sum_by(clip, powers)
    by_clip = _contributions(clip_powers)
    by_rating = by_clip[:, clip] - _contributions(clip_powers[:, clip] - powers)
    total = by_clip.sum(axis=1, keepdims=True)
    ratio = float(_disagreement(total)[0])

    with np.errstate(divide="ignore", invalid="ignore"):
        of_clips, of_listeners, of_ratings = (
            np.var(np.log(_disagreement(total - left_out))) * (left_out.shape[1] - 1)
            for left_out in (by_clip, _sum_by(listener, by_rating), by_rating)
        )
    clips, listeners = clip.max() + 1, listener.max() + 1
    if min(clips, listeners) < 3 or ratio < 1e-12 or not 0 < of_clips + of_listeners + of_ratings < np.inf:
        return Estimate(1 - ratio, note=_NO_INTERVAL)
    variance = of_clips + max(of_listeners - of_ratings, 0)
    factor = np.exp(stdtrit(min(clips, listeners) - 1, UPPER) * np.sqrt(variance))
    return Estimate(1 - ratio, float(max(1 - ratio * factor, -1)), float(1 - ratio / factor))


def _sum_by(groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.stack([np.bincount(groups, weights=row) for row in rows])


def _contributions(powers: np.ndarray) -> np.ndarray:
    """What a clip adds to the totals: its count, sum, sum of squares and disagreement. A lone rating adds nothing."""
    count, total, squares = powers
    within = np.maximum(count * squares - total**2, 0) / np.maximum(count - 1, 1)
    return np.stack([count, total, squares, within]) * (count > 1)


def _disagreement(totals: np.ndarray) -> np.ndarray:
    count, total, squares, within = totals
    return (count - 1) * within / (count * squares - total**2)

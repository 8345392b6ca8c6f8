"""Intervals that treat both listeners and clips as samples."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from earmark_analysis.stats.estimate import UPPER, Estimate

Columns = Callable[[np.ndarray], np.ndarray]


def jackknifed_agreement(
    parts: np.ndarray, clip: np.ndarray, listener: np.ndarray, contributions: Columns, statistic: Columns
) -> Estimate:
    """A coefficient of agreement that is built from sums over clips, with the interval of a two-way jackknife.

    `parts` has a column for each answer; `clip` and `listener` number them from 0. `contributions` turns each clip's
    summed parts into what it adds to the totals, and `statistic` turns each column of totals into the coefficient. Its
    variance is that from leaving out clips, plus what leaving out listeners adds to that from leaving out single
    answers. The interval is symmetric in Fisher's z for an intraclass correlation, which matters with few clips.
    """
    clip_parts = _sum_by(clip, parts)
    by_clip = contributions(clip_parts)
    by_answer = by_clip[:, clip] - contributions(clip_parts[:, clip] - parts)
    total = by_clip.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(statistic(total)[0])
        of_clips, of_listeners, of_answers = (
            np.var(statistic(total - left_out)) * (left_out.shape[1] - 1)
            for left_out in (by_clip, _sum_by(listener, by_answer), by_answer)
        )
    df = min(clip.max(), listener.max())
    if df < 2 or not 1e-24 < of_clips + of_listeners + of_answers < np.inf:
        return Estimate(value, note="too few listeners or clips, or too little disagreement, for an interval")
    margin = float(stdtrit(df, UPPER) * np.sqrt(of_clips + max(of_listeners - of_answers, 0)))
    k = len(clip) / by_clip.shape[1]
    between, within = 1 + (k - 1) * value, 1 - value
    if min(between, within) < 1e-6:
        return Estimate(value, max(value - margin, -1.0), min(value + margin, 1.0))
    ratios = between / within * np.exp(np.array([-1, 1]) * min(margin * k / (between * within), 100))
    return Estimate(value, *((ratios - 1) / (ratios + k - 1)).tolist())


def group_means(scores: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """`clips, listeners, n, mean, sd, low, high` of `value` for each group, from one row per listener and clip.

    The variance is that of `jackknifed_agreement`, with Satterthwaite's degrees of freedom. A group with one clip or
    one listener has no interval.
    """
    groups = scores.groupby(by, observed=True)
    means = groups["value"].agg(n="size", mean="mean", sd="std")
    group, size = groups.ngroup().to_numpy(), means["n"].to_numpy()
    residuals = pd.Series(scores["value"].to_numpy() - means["mean"].to_numpy()[group])

    def left_out(name: str) -> tuple[np.ndarray, np.ndarray]:
        clusters = residuals.groupby([group, pd.factorize(scores[name])[0]]).agg(["sum", "size"])
        owner = clusters.index.get_level_values(0)
        shifts = (clusters["sum"] / (size[owner] - clusters["size"])).groupby(level=0)
        return shifts.size().to_numpy(), (shifts.var(ddof=0) * (shifts.size() - 1)).to_numpy()

    (clips, of_clips), (listeners, of_listeners) = left_out("clip"), left_out("listener")
    with np.errstate(divide="ignore", invalid="ignore"):
        added = np.maximum(of_listeners - means["sd"].to_numpy() ** 2 / size, 0)
        variance = of_clips + added
        df = variance**2 / (of_clips**2 / (clips - 1) + (added > 0) * of_listeners**2 / (listeners - 1))
        df = np.fmax(df, np.minimum(clips, listeners) - 1)
        margin = np.where(np.minimum(clips, listeners) > 1, stdtrit(df, UPPER) * np.sqrt(variance), np.nan)
    means = means.assign(clips=clips, listeners=listeners, low=means["mean"] - margin, high=means["mean"] + margin)
    return means[["clips", "listeners", "n", "mean", "sd", "low", "high"]].reset_index()


def _sum_by(groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.stack([np.bincount(groups, weights=row) for row in rows])

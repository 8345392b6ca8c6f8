"""Fleiss' kappa: how well listeners agree on choices, beyond chance."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from earmark_analysis.stats.estimate import UPPER, Estimate


def fleiss_kappa(answers: pd.DataFrame) -> Estimate:
    """Kappa for one question, from `listener, clip, value`, where a value names the option chosen.

    kappa = (P − Pe) / (1 − Pe). P is the share of a clip's pairs of listeners who agree, averaged over clips, and Pe is
    the sum of the options' squared mean shares. Clips may have different numbers of listeners; those with one are left
    out. A listener's repeated answers to a clip share one vote. Listeners and clips are both samples, so the interval
    comes from a two-way jackknife, as that of `krippendorff_alpha` does.
    """
    given = answers[answers["value"].notna() & answers["value"].ne("")]
    table = given.groupby(["clip", "listener", given["value"].astype(str)]).size().unstack(fill_value=0)
    table = table[table.index.get_level_values("clip").duplicated(keep=False)]
    clip, listener = (pd.factorize(table.index.get_level_values(name))[0] for name in ("clip", "listener"))
    if len(set(clip)) < 2:
        return Estimate(note="it needs at least 2 clips that were each answered by 2 listeners")
    if (table.sum() > 0).sum() < 2:
        return Estimate(note="all answers are the same")

    votes = table.div(table.sum(axis=1), axis=0).to_numpy()
    parts = np.column_stack([np.ones(len(votes)), (votes**2).sum(axis=1), votes])
    clip_parts = _sum_by(clip, parts)
    by_clip = _contributions(clip_parts)
    by_answer = by_clip[clip] - _contributions(clip_parts[clip] - parts)
    total = by_clip.sum(axis=0, keepdims=True)
    kappa = float(_kappa(total)[0])

    with np.errstate(divide="ignore", invalid="ignore"):
        of_clips, of_listeners, of_answers = (
            np.var(_kappa(total - left_out)) * (len(left_out) - 1)
            for left_out in (by_clip, _sum_by(listener, by_answer), by_answer)
        )
    fewer = min(clip.max(), listener.max()) + 1
    if fewer < 3 or not 1e-24 < of_clips + of_listeners + of_answers < np.inf:
        return Estimate(kappa, note="too few listeners or clips, or too little disagreement, for an interval")
    margin = stdtrit(fewer - 1, UPPER) * np.sqrt(of_clips + max(of_listeners - of_answers, 0))
    return Estimate(kappa, float(max(kappa - margin, -1)), float(min(kappa + margin, 1)))


def _sum_by(groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(groups, weights=column) for column in rows.T])


def _contributions(parts: np.ndarray) -> np.ndarray:
    """What a clip adds to the totals: 1, its agreement and each option's share. A lone answer adds nothing."""
    count, own, votes = parts[:, :1], parts[:, 1:2], parts[:, 2:]
    agreement = ((votes**2).sum(axis=1, keepdims=True) - own) / np.maximum(count * (count - 1), 1)
    return np.hstack([np.ones_like(count), agreement, votes / np.maximum(count, 1)]) * (count > 1)


def _kappa(totals: np.ndarray) -> np.ndarray:
    means = totals / totals[:, :1]
    chance = (means[:, 2:] ** 2).sum(axis=1)
    return (means[:, 1] - chance) / (1 - chance)

"""Fleiss' kappa: how well listeners agree on choices, beyond chance."""

import numpy as np
import pandas as pd

from earmark_analysis.stats.estimate import Estimate
from earmark_analysis.stats.jackknife import jackknifed_agreement


def fleiss_kappa(answers: pd.DataFrame) -> Estimate:
    """Kappa for one question, from `listener, clip, value`, where a value names the option chosen.

    kappa = (P − Pe) / (1 − Pe). P is the share of a clip's pairs of listeners who agree, averaged over clips, and Pe is
    the sum of the options' squared mean shares. Clips may have different numbers of listeners; those with one are left
    out. A listener's repeated answers to a clip share one vote. Listeners and clips are both samples, so the interval
    comes from a two-way jackknife.
    """
    given = answers[answers["value"].notna() & answers["value"].ne("")]
    table = given.groupby(["clip", "listener", given["value"].astype(str)]).size().unstack(fill_value=0)
    table = table[table.index.get_level_values("clip").duplicated(keep=False)]
    clip, listener = (pd.factorize(table.index.get_level_values(name))[0] for name in ("clip", "listener"))
    if len(set(clip)) < 2:
        return Estimate(note="it needs at least 2 clips that were each answered by 2 listeners")
    if (table.sum() > 0).sum() < 2:
        return Estimate(note="all answers are the same")

    votes = table.div(table.sum(axis=1), axis=0).to_numpy().T
    parts = np.vstack([np.ones(len(clip)), (votes**2).sum(axis=0), votes])
    return jackknifed_agreement(parts, clip, listener, _contributions, _kappa)


def _contributions(parts: np.ndarray) -> np.ndarray:
    """What a clip adds to the totals: 1, its agreement and each option's share. A lone answer adds nothing."""
    count, own, votes = parts[0], parts[1], parts[2:]
    agreement = ((votes**2).sum(axis=0) - own) / np.maximum(count * (count - 1), 1)
    return np.vstack([np.ones_like(count), agreement, votes / np.maximum(count, 1)]) * (count > 1)


def _kappa(totals: np.ndarray) -> np.ndarray:
    means = totals / totals[0]
    chance = (means[2:] ** 2).sum(axis=0)
    return (means[1] - chance) / (1 - chance)

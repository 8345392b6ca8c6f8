"""Cronbach's alpha: how reliable the mean of a panel of listeners is."""

import numpy as np
import pandas as pd
from scipy.special import fdtri

from earmark_analysis.stats.estimate import UPPER, Estimate

MIN_CLIPS = 3
MIN_FILLED = 0.75
"""Alpha describes a mean over every listener. With more gaps than this, clips' real means are far less reliable."""
MIN_SHARED = 0.25
"""The share of the clips that any two listeners must have in common."""
FINISHED = 0.9


def cronbach_alpha(scores: pd.DataFrame) -> Estimate:
    """Alpha with listeners as items and clips as cases, from the output of `listener_scores`.

    With C the covariance matrix of k listeners over n clips, alpha = k / (k − 1) · (1 − trace C / sum C). The interval
    is Feldt's: (1 − true alpha) / (1 − alpha) follows F(n − 1, (n − 1)(k − 1)). With gaps, each covariance uses the
    clips that both listeners rated, as `psych::alpha` in R does; nothing is filled in.
    """
    clips, listeners = scores["clip"].nunique(), scores["listener"].nunique()
    if clips < MIN_CLIPS:
        return Estimate(note=f"it needs at least {MIN_CLIPS} clips")
    if listeners < 2:
        return Estimate(note="it needs at least 2 listeners")
    cells = clips * listeners
    if len(scores) < MIN_FILLED * cells:
        return Estimate(
            note=f"listeners share too few clips: they gave {len(scores):,} of the {cells:,} possible ratings, "
            f"and it needs {MIN_FILLED:.0%}"
        )

    matrix = scores.pivot(index="clip", columns="listener", values="value")
    rated = matrix.notna().to_numpy(dtype=float)
    shared, needed = int((rated.T @ rated).min()), max(MIN_CLIPS, int(np.ceil(MIN_SHARED * clips)))
    if shared < needed:
        return Estimate(
            note=f"listeners share too few clips: two of them have {shared} in common, and it needs {needed}"
        )

    covariance = matrix.cov().to_numpy()
    trace, total = np.trace(covariance), covariance.sum()
    if total <= 1e-12 * max(trace, 1e-12 * (scores["value"] ** 2).mean()):
        return Estimate(note="the clips' mean ratings do not vary")
    alpha = float(listeners / (listeners - 1) * (1 - trace / total))
    if alpha > 1 + 1e-9:
        return Estimate(note="the gaps make the listeners' covariances contradict each other")
    alpha = min(alpha, 1.0)
    low, high = 1 - (1 - alpha) * fdtri(clips - 1, (clips - 1) * (listeners - 1), [UPPER, 1 - UPPER])
    gaps = cells - len(scores)
    rule = f"{gaps:,} of {cells:,} ratings missing; each two listeners are compared on the clips that both rated"
    return Estimate(alpha, float(low), float(high), rule if gaps else "")


def finished_listeners(scores: pd.DataFrame) -> pd.DataFrame | None:
    """The scores of the listeners who rated nearly all clips, if those are not everyone but gave most ratings."""
    rated = scores.groupby("listener")["clip"].transform("size")
    finished = scores[rated >= FINISHED * scores["clip"].nunique()]
    return finished if len(scores) / 2 <= len(finished) < len(scores) else None

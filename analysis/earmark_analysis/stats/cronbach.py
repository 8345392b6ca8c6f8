"""Cronbach's alpha: how reliable the mean of a panel of listeners is."""

import numpy as np
import pandas as pd
from scipy.special import fdtri, stdtrit

from earmark_analysis.stats.estimate import UPPER, Estimate

MIN_CLIPS = 3
MIN_FILLED = 0.75
"""Alpha describes a mean over every listener. With more gaps than this, clips' real means are far less reliable."""
MIN_SHARED = 0.25
"""The share of the clips that any two listeners must have in common."""
FELDT_FILLED = 0.98
"""Feldt's interval ignores the noise that gaps add, and is too narrow with more of them than this."""
WIDENED = "the interval is widened for the gaps"
FINISHED = 0.9
_JACKKNIFE_GROUPS = 50
_BLOCK = 200


def cronbach_alpha(scores: pd.DataFrame) -> Estimate:
    """Alpha with listeners as items and clips as cases, from the output of `listener_scores`.

    With C the covariance matrix of k listeners over n clips, alpha = k / (k − 1) · (1 − trace C / sum C). The interval
    is Feldt's: (1 − true alpha) / (1 − alpha) follows F(n − 1, (n − 1)(k − 1)). With gaps, each covariance uses the
    clips that both listeners rated, as `psych::alpha` in R does; nothing is filled in. With more than a few gaps, the
    interval is widened to take in that of a jackknife over clips.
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

    matrix = _matrix(scores).to_numpy()
    patterns = np.unique(np.isfinite(matrix), axis=1).astype(float)
    shared = int(min((block.T @ patterns).min() for block in _blocks(patterns)))
    needed = max(MIN_CLIPS, int(np.ceil(MIN_SHARED * clips)))
    if shared < needed:
        return Estimate(
            note=f"listeners share too few clips: two of them have {shared} in common, and it needs {needed}"
        )

    trace, total = _covariances(matrix).sum(axis=1)
    if total <= 1e-12 * max(trace, 1e-12 * (scores["value"] ** 2).mean()):
        return Estimate(note="the clips' mean ratings do not vary")
    alpha = float(listeners / (listeners - 1) * (1 - trace / total))
    if alpha > 1 + 1e-9:
        return Estimate(note="the gaps make the listeners' covariances contradict each other")
    alpha = min(alpha, 1.0)
    low, high = 1 - (1 - alpha) * fdtri(clips - 1, (clips - 1) * (listeners - 1), [UPPER, 1 - UPPER])
    gaps = cells - len(scores)
    rule = f"{gaps:,} of {cells:,} ratings missing; each two listeners are compared on the clips that both rated"
    if len(scores) < FELDT_FILLED * cells and alpha < 1:
        factor = _jackknife_factor(matrix, alpha)
        if not np.isfinite(factor):
            return Estimate(alpha, note=f"{rule}; too few clips for an interval")
        low, high = min(low, 1 - (1 - alpha) * factor), max(high, 1 - (1 - alpha) / factor)
        rule += f"; {WIDENED}"
    return Estimate(alpha, float(low), float(high), rule if gaps else "")


def alpha_without_each(scores: pd.DataFrame) -> pd.Series:
    """Alpha with each listener left out in turn, by listener. It applies where `cronbach_alpha` is defined."""
    matrix = _matrix(scores)
    variances, sums = _covariances(matrix.to_numpy())
    trace, total, left = variances.sum() - variances, sums.sum() - 2 * sums + variances, len(variances) - 1
    with np.errstate(all="ignore"):
        alpha = np.divide(left, left - 1) * (1 - trace / total)
    return pd.Series(alpha, matrix.columns).where((left > 1) & (total > 1e-12 * sums.sum()) & (alpha < 1 + 1e-9))


def _matrix(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.pivot(index="clip", columns="listener", values="value").astype(float)


def _covariances(matrix: np.ndarray) -> np.ndarray:
    """Each column's variance, and the sum of its covariances, each over the rows where both columns have a value.

    Columns with the same gaps are added up first, and the rest go in blocks, so that thousands of listeners need no
    matrix of all their pairs.
    """
    rated = np.isfinite(matrix)
    centred = np.where(rated, matrix - np.nanmean(matrix, axis=0), 0)  # a zero adds nothing to the sums below
    patterns, pattern = np.unique(rated, axis=1, return_inverse=True)
    pooled = np.zeros(patterns.shape[::-1])
    np.add.at(pooled, pattern, centred.T)
    both, weighted = patterns.astype(float), []
    for block in _blocks(both):
        pairs, sums = block.T @ both, (pooled @ block).T
        weights = 1 / (pairs - 1)
        weighted.append(weights @ pooled - (weights * sums / pairs) @ both.T)
    variances = (centred**2).sum(axis=0) / (rated.sum(axis=0) - 1)
    return np.stack([variances, (centred.T * np.vstack(weighted)[pattern]).sum(axis=1)])


def _blocks(matrix: np.ndarray) -> list[np.ndarray]:
    return np.array_split(matrix, 1 + matrix.shape[1] // _BLOCK, axis=1)


def _jackknife_factor(matrix: np.ndarray, alpha: float) -> float:
    """By what factor 1 − alpha may be off, from leaving out each clip, or each group of clips where there are many."""
    clips, listeners = matrix.shape
    groups = min(clips, _JACKKNIFE_GROUPS)
    left_in = (matrix[np.arange(clips) % groups != group] for group in range(groups))
    traces, totals = np.array([_covariances(rows).sum(axis=1) for rows in left_in]).T
    with np.errstate(all="ignore"):
        error = listeners / (listeners - 1) * np.sqrt((groups - 1) * np.var(traces / totals))
        return float(np.exp(stdtrit(groups - 1, UPPER) * error / (1 - alpha)))


def finished_listeners(scores: pd.DataFrame) -> pd.DataFrame | None:
    """The scores of the listeners who rated nearly all clips, if those are not everyone but gave most ratings."""
    rated = scores.groupby("listener")["clip"].transform("size")
    finished = scores[rated >= FINISHED * scores["clip"].nunique()]
    return finished if len(scores) / 2 <= len(finished) < len(scores) else None

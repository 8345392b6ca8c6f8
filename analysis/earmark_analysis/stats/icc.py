"""Shrout and Fleiss's six intraclass correlations, for complete designs and for sparse ones."""

import math

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lsmr
from scipy.special import fdtri

from earmark_analysis.stats.estimate import UPPER, Estimate

_TINY = 1e-12


def intraclass_correlations(scores: pd.DataFrame) -> dict[str, Estimate]:
    """`icc1, icc2, icc3, icc1k, icc2k, icc3k`, from the output of `listener_scores`.

    Each is the share of variance that lies between clips. 1 takes every clip to have listeners of its own; 2 counts
    listeners' biases as error (agreement); 3 leaves them out (consistency). The plain forms describe one rating, and
    the k forms a clip's mean. With gaps, the mean squares are those of the unbalanced analysis of variance, each factor
    adjusted for the other (Henderson's method III), and k is the harmonic mean of the clips' numbers of listeners.
    """
    clip, listener = pd.factorize(scores["clip"])[0], pd.factorize(scores["listener"])[0]
    counts = np.bincount(clip)
    values = (scores["value"] - scores["value"].mean()).to_numpy()
    if (counts > 1).sum() < 2:
        singles = [Estimate(note="it needs at least 2 clips that were each rated by 2 listeners")] * 3
    elif np.ptp(values) <= _TINY * scores["value"].abs().max():
        singles = [Estimate(note="all ratings are the same")] * 3
    else:
        values = values / values.std()
        singles = [_one_way(values, clip), *_two_way(values, clip, listener)]
    k = len(counts) / (1 / counts).sum() if len(counts) else 1.0
    return {f"icc{form}": found for form, found in enumerate(singles, start=1)} | {
        f"icc{form}k": of_mean(found, k) for form, found in enumerate(singles, start=1)
    }


def of_mean(single: Estimate, k: float) -> Estimate:
    """Spearman and Brown's reliability of the mean of `k` ratings, from that of one."""
    if not single.defined:
        return single
    value, low, high = (
        k * r / (1 + (k - 1) * r) if 1 + (k - 1) * r > 1e-9 else math.nan
        for r in (single.value, single.low, single.high)
    )
    if math.isnan(value):
        return Estimate(note="the clips' mean ratings vary less than chance would make them")
    if math.isnan(low) and not math.isnan(single.low):
        return Estimate(value, note="its interval has no lower end")
    return Estimate(value, low, high, single.note)


def _within(values: np.ndarray, group: np.ndarray) -> float:
    return float(((values - (np.bincount(group, values) / np.bincount(group))[group]) ** 2).sum())


def _one_way(values: np.ndarray, clip: np.ndarray) -> Estimate:
    counts, within = np.bincount(clip), _within(values, clip)
    df, df_error = len(counts) - 1, len(values) - len(counts)
    k = (len(values) - (counts**2).sum() / len(values)) / df
    return _from_ratio((values @ values - within) / df, within / df_error, df, df_error, k)


def _from_ratio(between: float, error: float, df: int, df_error: int, k: float) -> Estimate:
    """The share of variance between clips, where the ratio of the mean squares follows a multiple of F."""
    if between + error < _TINY:
        return Estimate(note="each listener gave every clip the same rating")
    factors = np.array([1, *fdtri(df, df_error, [UPPER, 1 - UPPER])])
    return Estimate(*((between - factors * error) / (between + factors * (k - 1) * error)).tolist())


def _two_way(values: np.ndarray, clip: np.ndarray, listener: np.ndarray) -> tuple[Estimate, Estimate]:
    size, clips, listeners = len(values), clip.max() + 1, listener.max() + 1
    columns = np.concatenate([clip, clips + listener])
    design = sparse.csr_array((np.bincount(columns)[columns] ** -0.5, (np.tile(np.arange(size), 2), columns)))
    islands = connected_components(design.T @ design, directed=False)[0]
    df_clips, df_listeners, df_error = clips - islands, listeners - islands, size - clips - listeners + islands
    if df_error < 1:
        return (Estimate(note="listeners share too few clips to tell their biases from the clips' differences"),) * 2

    fitted = design @ lsmr(design, values, atol=1e-13, btol=1e-13, conlim=0, maxiter=10 * (clips + listeners))[0]
    residual = float(((values - fitted) ** 2).sum())
    error = residual / df_error
    of_clips = max(_within(values, listener) - residual, 0) / df_clips
    of_listeners = max(_within(values, clip) - residual, 0) / df_listeners
    # How often each variance is counted in its mean square: with no gaps, the numbers of listeners and of clips.
    k, n = (size - listeners) / df_clips, (size - clips) / df_listeners
    consistency = _from_ratio(of_clips, error, df_clips, df_error, k)

    biases, noise = k / n * of_listeners, (k - 1 - k / n) * error
    if of_clips + biases + noise < _TINY:
        return Estimate(note="the ratings leave no variance to share out"), consistency
    agreement = (of_clips - error) / (of_clips + biases + noise)
    first, second = agreement * biases, agreement * noise + error
    if abs(first + second) < _TINY:
        return Estimate(agreement, agreement, agreement), consistency
    df = (first + second) ** 2 / (first**2 / df_listeners + second**2 / df_error)  # Satterthwaite's
    factors = fdtri(df_clips, df, [UPPER, 1 - UPPER])
    with np.errstate(invalid="ignore"):
        low, high = (of_clips - factors * error) / (of_clips + factors * (biases + noise))
    if not low <= agreement <= high:
        return Estimate(agreement, note="too little agreement for an interval"), consistency
    return Estimate(agreement, float(low), float(high)), consistency

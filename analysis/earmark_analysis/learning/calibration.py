"""From a method's output to probabilities, by one factor that keeps the classes' order, or to an interval."""

import numpy as np


def probabilities(evidence: np.ndarray, sharpness: float) -> np.ndarray:
    """The softmax of `sharpness` × `evidence`, for each row."""
    odds = np.exp(sharpness * (evidence - evidence.max(axis=1, keepdims=True)))
    return odds / odds.sum(axis=1, keepdims=True)


def fit_sharpness(evidence: np.ndarray, truth: np.ndarray, independent: int) -> float:
    """The factor with the least log loss on out-of-fold evidence (temperature scaling).

    As in Platt's method, the targets stop short of certainty by what `independent` groups can show, or a few
    perfectly separated clips would give probabilities of 1.
    """
    from scipy.optimize import minimize_scalar  # prediction imports this module, and must not wait for SciPy

    usable = np.isfinite(evidence).all(axis=1)
    if not usable.any():
        return 1e-9
    evidence, truth = evidence[usable], truth[usable]
    behind = evidence - evidence.max(axis=1, keepdims=True)
    unit = float(-behind.mean()) or 1.0
    classes = evidence.shape[1]
    doubt = 1 / (independent + 2)
    # The doubt goes to the strongest rival: spread over distant classes, it would blunt every probability.
    own = np.eye(classes, dtype=bool)[truth]
    target = (1 - doubt) * behind[own] + doubt * np.where(own, -np.inf, behind).max(axis=1)

    def loss(log_factor: float) -> float:
        factor = np.exp(log_factor) / unit
        return float(np.mean(np.log(np.exp(factor * behind).sum(axis=1)) - factor * target))

    return float(np.exp(minimize_scalar(loss, bounds=(-8, 12), method="bounded").x) / unit)


def fit_margin(errors: np.ndarray, independent: int) -> float | None:
    """The size that a new clip's error stays within 95% of the time, from held-out `errors` (conformal prediction).

    Fewer than 19 errors cannot show that. The allowance for a small sample counts their `independent` groups.
    """
    rank = -(-95 * (independent + 1) * len(errors) // (100 * independent))
    return float(np.sort(np.abs(errors))[min(rank, len(errors)) - 1]) if len(errors) >= 19 else None

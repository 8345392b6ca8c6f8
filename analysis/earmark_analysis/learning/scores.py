"""A classifier's scores, each with its 95% interval and the score of guessing."""

import numpy as np
from scipy import stats

from earmark_analysis.learning.card import Score

# In cross-validation each clip of a pair helps to predict the other, so their errors are linked. Where there is
# nothing to learn, that doubles the variance of the accuracy; with clearer classes it adds less.
CROSS_VALIDATION_INFLATION = 2.0

# A whole group widened intervals by up to a half in simulation, and a tenth still kept their coverage.
ADDED_GROUP = 0.1


def score(truth: np.ndarray, predicted: np.ndarray, groups: np.ndarray, *, cross_validated: bool) -> list[Score]:
    """Accuracy beside always naming the commonest class, and balanced accuracy (mean recall) beside 1 / classes.

    Both are over the classes in `truth`. Weighted F1 is the mean of their F1 by their sizes, beside the better of
    naming the commonest class and naming classes at their own rates. Its interval is as wide as an accuracy's would be.
    """
    sizes = np.bincount(truth)
    right = truth == predicted
    shares, equal, balancing = sizes / len(truth), np.ones(len(truth)), 1 / sizes[truth]
    f1 = 2 * right / (sizes + np.bincount(predicted, minlength=len(sizes))[: len(sizes)])[truth] * sizes[truth]
    commonest = float(shares.max())
    scores = []
    for metric, value, weights, chance in (
        ("accuracy", float(right.mean()), equal, commonest),
        ("balanced_accuracy", float(np.average(right, weights=balancing)), balancing, 1 / np.count_nonzero(sizes)),
        (
            "weighted_f1",
            min(1.0, float(f1.mean())),
            equal,
            max(float(shares @ shares), 2 * commonest**2 / (1 + commonest)),
        ),
    ):
        low, high = None, None
        if len(np.unique(groups)) > 1:
            size = effective_size(right, weights / weights.sum(), groups)
            low, high = _wilson(value, size / CROSS_VALIDATION_INFLATION) if cross_validated else _exact(value, size)
        scores.append(Score(metric=metric, value=value, low=low, high=high, chance=float(chance), n=len(truth)))
    return scores


def effective_size(right: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> float:
    """How many independent clips a weighted share of grouped clips is worth (Korn and Graubard's method).

    That is Kish's size for the weights, divided by the design effect of the groups, and reduced for having only as
    many degrees of freedom as groups. The design effect is estimated with a fraction of a group added whose clips err
    together, so that a nearly perfect score, which shows no errors to correlate, counts groups and not clips.
    """
    size = 1 / np.square(weights).sum()
    group = np.unique(groups, return_inverse=True)[1]
    count = group.max() + 1
    if count == len(right):
        return float(size)
    residuals = weights * (right - weights[right].sum())
    together = np.square(np.bincount(group, weights)).sum()
    clustered = np.square(np.bincount(group, residuals)).sum() * count / (count - 1) + ADDED_GROUP * together / count
    independent = np.square(residuals).sum() + ADDED_GROUP / size / count
    design_effect = np.clip(clustered / independent, 1, together * size)
    return float(size / design_effect * (stats.t.ppf(0.975, len(right) - 1) / stats.t.ppf(0.975, count - 1)) ** 2)


def _wilson(share: float, size: float) -> tuple[float, float]:
    pull = stats.norm.ppf(0.975) ** 2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return float(np.clip(centre - half, 0, share)), float(np.clip(centre + half, share, 1))


def _exact(share: float, size: float) -> tuple[float, float]:
    """Clopper and Pearson's interval."""
    right, wrong = share * size, (1 - share) * size
    low = stats.beta.ppf(0.025, right, wrong + 1) if right > 0 else 0.0
    high = stats.beta.ppf(0.975, right + 1, wrong) if wrong > 0 else 1.0
    return float(low), float(high)

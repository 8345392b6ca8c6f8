"""Choosing among the candidates, by cross-validation within the clips that a fit is given."""

from dataclasses import dataclass

import numpy as np

from earmark_analysis.learning.auto.candidates import PLAIN, ROBUST, WITH_LEVEL, Candidate, Rows, predict
from earmark_analysis.progress import Progress

FOLDS = 5
MOST_CLIPS = 800
"""Inner validation uses a sample of this size, so that its cost stops growing."""
LEAST_CLIPS = 10
MEMBERS = 3
MARGIN = 0.02
"""The robust candidate is kept unless others name this share more of the clips rightly."""
ROBUST_COUNTS = (6, 3, 2, 1)
"""How many times it may count beside the `MEMBERS`, where it is not kept alone."""
LEVEL_GAIN, LEVEL_Z = 0.2, 2.0
"""Level counts only if it takes this share off the squared error, by this many standard errors."""


@dataclass(frozen=True)
class Trial:
    """A candidate at its best penalty, with its predictions for clips that it was not fitted to."""

    candidate: Candidate
    penalty: float
    predicted: np.ndarray


class Validation:
    def __init__(self, rows: Rows, groups: np.ndarray, folds: np.ndarray) -> None:
        self._folds = [(rows.take(folds != fold), folds == fold) for fold in np.unique(folds)]
        self._rows = rows
        self._groups = np.unique(groups, return_inverse=True)[1]

    def trial(self, candidate: Candidate) -> Trial:
        predicted = np.empty((len(candidate.penalties), *self._rows.targets.shape))
        for training, held_out in self._folds:
            fitted = candidate.fit(training, candidate.penalties)
            predicted[:, held_out] = predict(fitted, self._rows.take(held_out).tables)
        best = int(np.argmin([self.losses(each).sum() for each in predicted]))
        return Trial(candidate, candidate.penalties[best], predicted[best])

    def losses(self, predicted: np.ndarray) -> np.ndarray:
        """Each clip's squared error. To overshoot a class's 0 or 1 is no error."""
        within = predicted.clip(0, 1) if self._rows.classifying else predicted
        return np.square(within - self._rows.targets).sum(axis=1) * self._rows.weights

    def error(self, trials: list[Trial]) -> float:
        """The share that is named wrongly. Every class counts alike, so that a rare one cannot be given up."""
        truth = self._rows.targets.argmax(axis=1)
        return float(np.average(_mean(trials).argmax(axis=1) != truth, weights=1 / np.bincount(truth)[truth]))

    def best_mix(self, trials: list[Trial]) -> list[Trial]:
        """Add, `MEMBERS` times, the trial that most improves the mean. One that is added again counts double."""
        mix: list[Trial] = []
        for _ in range(MEMBERS):
            mix.append(min(trials, key=lambda trial: self.losses(_mean([*mix, trial])).sum()))
        return mix

    def most_robust(self, robust: Trial, best: list[Trial]) -> list[Trial]:
        """The robust trial alone if it is nearly as accurate as `best`, or else as much of it as costs nothing."""
        least = self.error(best)
        if self.error([robust]) <= least + MARGIN:
            return [robust]
        blends = ([robust] * count + best for count in ROBUST_COUNTS)
        return next((blend for blend in blends if self.error(blend) <= least), best)

    def clearly_better(self, these: list[Trial], those: list[Trial]) -> bool:
        before = self.losses(_mean(those))
        gains = np.bincount(self._groups, before - self.losses(_mean(these)))
        return bool(gains.sum() > max(LEVEL_GAIN * before.sum(), LEVEL_Z * gains.std() * np.sqrt(len(gains))))


def choose(
    rows: Rows, strata: np.ndarray, groups: np.ndarray, seed: int, progress: Progress
) -> list[tuple[Candidate, float]]:
    """The candidates to average, each with its penalty."""
    rng = np.random.default_rng(seed)
    sample = _sample(strata, rng)
    folds = inner_folds(strata[sample], groups[sample], rng)
    if len(sample) < LEAST_CLIPS or not np.ptp(folds):
        return [(ROBUST if rows.classifying else PLAIN[0], 0.1)]
    validation = Validation(rows.take(sample), groups[sample], folds)
    robust = validation.trial(ROBUST)
    mix = [robust]
    if not rows.classifying or validation.error(mix) > MARGIN:
        trials = [robust]
        for candidate in (*PLAIN, *WITH_LEVEL):
            progress(len(trials) / (len(PLAIN) + len(WITH_LEVEL) + 1), "Choosing descriptors and a method")
            trials.append(validation.trial(candidate))
        without, with_level = validation.best_mix(trials[: -len(WITH_LEVEL)]), validation.best_mix(trials)
        best = with_level if validation.clearly_better(with_level, without) else without
        mix = validation.most_robust(robust, best) if rows.classifying else best
    return [(trial.candidate, trial.penalty) for trial in mix]


def inner_folds(strata: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each clip's fold. The largest group goes first, each to the fold that has the least of its strata."""
    groups = np.unique(groups, return_inverse=True)[1]
    members = np.zeros((groups.max() + 1, strata.max() + 1))
    np.add.at(members, (groups, strata), 1)
    shuffled = rng.permutation(len(members))
    filled, folds = np.zeros((FOLDS, members.shape[1])), np.zeros(len(members), int)
    for group in shuffled[np.argsort(-members[shuffled].sum(axis=1), kind="stable")]:
        folds[group] = np.lexsort([filled.sum(axis=1), filled @ members[group]])[0]
        filled[folds[group]] += members[group]
    return folds[groups]


def _sample(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """At most `MOST_CLIPS` rows, taken from the strata in turn, so that a rare class keeps its clips."""
    shuffled = rng.permutation(len(strata))
    order = shuffled[strata[shuffled].argsort(kind="stable")]
    turn = np.arange(len(order)) - np.searchsorted(strata[order], strata[order])
    return np.sort(order[turn.argsort(kind="stable")[:MOST_CLIPS]])


def _mean(trials: list[Trial]) -> np.ndarray:
    return np.mean([trial.predicted for trial in trials], axis=0)

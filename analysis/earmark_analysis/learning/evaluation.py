"""Scoring methods on clips that they were not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark_analysis.learning.card import Score
from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.methods.base import Method, Projection, Weights
from earmark_analysis.learning.scores import score
from earmark_analysis.learning.splits import leave_one_out, paper_split
from earmark_analysis.progress import Progress, silent, span

HELD_OUT = "held_out"
PAPER_SPLIT = "paper_split"
LEAVE_ONE_OUT = "leave_one_out"
LEAVE_ONE_GROUP_OUT = "leave_one_group_out"


@dataclass(frozen=True)
class Result:
    """One method under one protocol. The arrays follow `rows`, the tested clips in the data set's order."""

    method: Method
    protocol: str
    rows: np.ndarray
    folds: np.ndarray
    evidence: np.ndarray
    scores: list[Score]

    @property
    def predicted(self) -> np.ndarray:
        return self.evidence.argmax(axis=1)


@dataclass(frozen=True)
class SplitFit:
    """A projection fitted on the paper split's training clips, with the centroids of its test clips."""

    method: Projection
    weights: Weights
    positions: np.ndarray
    result: Result


def cross_validate(
    method: Method, data: Dataset, tests: Sequence[np.ndarray], protocol: str, seed: int, progress: Progress = silent
) -> Result:
    """Fit without each test set in turn, and predict it. The test sets together hold each clip once."""
    evidence = np.empty((len(data.labels), len(data.classes)))
    folds = np.empty(len(data.labels), dtype=int)
    for index, test in enumerate(tests):
        fold = span(progress, index / len(tests), (index + 1) / len(tests))
        fold(0.0, f"Evaluating {method.title}")
        weights = method.fit(data.without(test), seed, span(fold, 0, 0.5))
        evidence[test] = method.evidence(weights, data.clips.take(test), span(fold, 0.5, 1))
        folds[test] = index + 1
    scores = score(data.labels, evidence.argmax(axis=1), data.groups, cross_validated=True)
    return Result(method, protocol, np.arange(len(folds)), folds, evidence, scores)


def evaluate_leaving_one_out(method: Method, data: Dataset, seed: int, progress: Progress = silent) -> Result:
    protocol = LEAVE_ONE_GROUP_OUT if data.grouped else LEAVE_ONE_OUT
    return cross_validate(method, data, leave_one_out(data.groups), protocol, seed, progress)


def evaluate_on_paper_split(method: Projection, data: Dataset, seed: int, progress: Progress = silent) -> SplitFit:
    test = paper_split(data.labels, data.groups, seed)
    progress(0.0, f"Evaluating {method.title}")
    weights = method.fit(data.without(test), seed, span(progress, 0, 0.7))
    positions = method.place(weights, data.clips.take(test), span(progress, 0.7, 1))
    evidence = method.nearness(weights, positions)
    scores = score(data.labels[test], evidence.argmax(axis=1), data.groups[test], cross_validated=False)
    result = Result(method, PAPER_SPLIT, test, np.ones(len(test), dtype=int), evidence, scores)
    return SplitFit(method, weights, positions, result)

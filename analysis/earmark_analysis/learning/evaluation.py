"""Scoring methods on clips that they were not fitted to."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field

import numpy as np

from earmark_analysis.descriptors.parallel import in_order
from earmark_analysis.learning.card import Protocol, Score
from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.methods.base import Method, Weights
from earmark_analysis.learning.regression_scores import score_values
from earmark_analysis.learning.scores import score
from earmark_analysis.progress import Progress, silent, span

HELD_OUT = Protocol(name="held_out", title="Held out")
PAPER_SPLIT = Protocol(name="paper_split", title="Paper’s split")


@dataclass(frozen=True)
class Result:
    """One method under one protocol. `folds` and `output` follow `rows`, the tested clips in the data set's order.

    The lists have an entry for each fit: its weights (of the first few only), what it chose, and its seconds.
    """

    method: Method
    protocol: Protocol
    rows: np.ndarray
    folds: np.ndarray
    output: np.ndarray
    scores: list[Score]
    weights: list[Weights] = field(default_factory=list)
    chosen: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    @property
    def predicted(self) -> np.ndarray:
        return predictions(self.output)


def predictions(output: np.ndarray) -> np.ndarray:
    """The classes' numbers, or the values."""
    return output.argmax(axis=1) if output.shape[1] > 1 else output[:, 0]


def evaluate(
    method: Method,
    data: Dataset,
    tests: Sequence[np.ndarray],
    protocol: Protocol,
    seed: int,
    progress: Progress = silent,
    keep: int = 0,
) -> Result:
    """Fit without each test set in turn, and predict it. No clip is in two. The first `keep` fits' weights are kept."""

    def one(fold: int, share: Progress) -> tuple[np.ndarray, list[Weights], str, float]:
        start = time.perf_counter()
        weights = method.fit(data.without(tests[fold]), seed, span(share, 0, 0.8))
        seconds = time.perf_counter() - start
        output = method.output(weights, data.clips.take(tests[fold]), span(share, 0.8, 1))
        return output, [weights] * (fold < keep), method.chosen(weights), seconds

    fits = each_fit(method, one, range(len(tests)), progress, f"Evaluating {method.title}")
    outputs, kept, chosen, seconds = zip(*fits, strict=True)
    tested = np.concatenate(tests)
    order = tested.argsort()
    rows, output = tested[order], np.concatenate(outputs)[order].astype(float)
    folds = np.repeat(np.arange(len(tests)) + 1, [len(test) for test in tests])[order]
    scores = scores_of(data, rows, folds, predictions(output))
    weights = [each for some in kept for each in some]
    return Result(method, protocol, rows, folds, output, scores, weights, list(chosen), list(seconds))


def scores_of(data: Dataset, rows: np.ndarray, folds: np.ndarray, predicted: np.ndarray) -> list[Score]:
    """Of predictions for `rows`, each made by a fit that lacked the rows of its fold."""
    truth, groups, several = data.labels[rows], data.groups[rows], np.ptp(folds) > 0
    if data.classes:
        return score(truth, predicted, groups, cross_validated=several)
    left = data.labels.sum() - np.bincount(folds, truth)[folds], len(data.labels) - np.bincount(folds)[folds]
    return score_values(truth, predicted, np.divide(*left), groups, cross_validated=several)


def each_fit[Item, Done](
    method: Method, work: Callable[[Item, Progress], Done], items: Sequence[Item], progress: Progress, step: str
) -> Iterator[Done]:
    """`work` on each item, in order, and on every core where the method gains from that."""
    if not method.threaded or len(items) == 1:
        for index, item in enumerate(items):
            share = span(progress, index / len(items), (index + 1) / len(items))
            share(0.0, step)
            yield work(item, share)
        return
    stopped = threading.Event()

    def watch(done: float, step: str) -> None:
        if stopped.is_set():
            raise CancelledError

    try:
        yield from in_order(lambda item: work(item, watch), items, lambda done, _: progress(done, step))
    finally:
        stopped.set()

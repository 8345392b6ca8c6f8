"""Choosing among learners by validation within the training rows."""

from collections.abc import Sequence

import numpy as np

from earmark_analysis.learning.learners.base import Learner, Rows
from earmark_analysis.progress import Progress, silent, span

FOLDS = 3
MOST_ROWS = 1000


def inner_folds(rows: Rows, seed: int, most: int) -> list[np.ndarray]:
    """Test sets that never divide a group. There are none if all the rows are one group."""
    from earmark_analysis.learning.splits import stratified_folds

    folds = stratified_folds(rows.y if rows.classes else np.zeros(len(rows), int), rows.groups, seed, most)
    return folds if len(folds) > 1 else []


def best_of[Candidate: Learner](
    candidates: Sequence[Candidate], rows: Rows, seed: int, progress: Progress = silent
) -> Candidate:
    """The one with the fewest wrong classes, or the least squared error. Of equals, the first."""
    if len(candidates) == 1:
        return candidates[0]
    rows = rows.take(rows.sample(MOST_ROWS, seed))
    folds = inner_folds(rows, seed, FOLDS)
    errors = np.zeros(len(candidates))
    for fold, test in enumerate(folds):
        training = rows.take(np.delete(np.arange(len(rows)), test))
        for index, learner in enumerate(candidates):
            done = (fold + index / len(candidates)) / len(folds)
            output = learner.output(learner.fit(training, seed, span(progress, done, done)), rows.x[test])
            misses = output.argmax(axis=1) != rows.y[test] if rows.classes else np.square(output[:, 0] - rows.y[test])
            errors[index] += misses.sum()
    return candidates[int(errors.argmin())]

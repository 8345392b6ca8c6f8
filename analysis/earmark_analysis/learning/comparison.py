"""The violin-blend study's comparison of projections, under its own protocols and the default one."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from earmark_analysis.learning.components import Components, compare_classes
from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.evaluation import (
    HELD_OUT,
    Result,
    SplitFit,
    cross_validate,
    evaluate_leaving_one_out,
    evaluate_on_paper_split,
)
from earmark_analysis.learning.methods.base import Method, Projection
from earmark_analysis.learning.methods.registry import METHODS
from earmark_analysis.progress import Progress, span

SLOW_TEST_CLIPS_PER_CLASS = 100
"""How many clips of a class are placed to test the components of a projection that is not quick."""


@dataclass
class Comparison:
    results: list[Result] = field(default_factory=list)
    split_fits: list[SplitFit] = field(default_factory=list)
    components: list[Components] = field(default_factory=list)


def compare_projections(
    asked: Method, data: Dataset, distinct: np.ndarray, folds: Sequence[np.ndarray], seed: int, progress: Progress
) -> Comparison:
    """Evaluate every projection of the asked method's descriptors, leaving its own held-out result to the caller.

    `distinct` are the rows on which components are tested: a second copy of a file is not more evidence.
    """
    methods = [m for m in METHODS.values() if isinstance(m, Projection) and m.descriptors == asked.descriptors]
    comparison = Comparison()
    for index, method in enumerate(methods):
        share = span(progress, index / len(methods), (index + 1) / len(methods))
        fit = evaluate_on_paper_split(method, data, seed, span(share, 0, 0.1 if method.quick else 0.6))
        comparison.split_fits.append(fit)
        comparison.results.append(fit.result)
        if method.quick:
            if method != asked:
                comparison.results.append(cross_validate(method, data, folds, HELD_OUT, seed, span(share, 0.1, 0.2)))
            comparison.results.append(evaluate_leaving_one_out(method, data, seed, span(share, 0.2, 0.6)))
            tested = data.take(distinct)
            weights = method.fit(tested.without(), seed)
        else:
            tested = data.take(_sample(distinct, data.labels, seed))
            weights = fit.weights
        values = method.place(weights, tested.clips, span(share, 0.6, 0.8))
        comparison.components.append(compare_classes(method, tested, values, seed, span(share, 0.8, 1)))
    return comparison


def _sample(rows: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """At most `SLOW_TEST_CLIPS_PER_CLASS` of `rows` from each class, at random."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    chosen = [shuffled[labels[shuffled] == label][:SLOW_TEST_CLIPS_PER_CLASS] for label in np.unique(labels)]
    return np.sort(np.concatenate(chosen))

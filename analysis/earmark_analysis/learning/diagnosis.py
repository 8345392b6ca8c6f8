"""What a model's score depends on: the number of clips, the descriptors, and having heard a class before."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from earmark_analysis.learning.calibration import fit_sharpness, probabilities
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import each_fit, predictions, scores_of
from earmark_analysis.learning.inputs import Input
from earmark_analysis.learning.study import Evaluated
from earmark_analysis.progress import Progress

SHARES = (0.25, 0.5)
"""Of a fold's training groups, for the learning curve. The held-out fits are its last point."""
PROBED_CLIPS = {True: 60, False: 48}
"""In each fold, by whether the method is quick."""
_LEAST_PROBABILITY = 1e-6


def learning_curve(evaluated: Evaluated, progress: Progress) -> pd.DataFrame:
    """The scores on the same held-out clips, by the mean number of training clips."""
    method, data, held_out = evaluated.method, evaluated.data, evaluated.held_out
    tests = evaluated.folds if method.quick else evaluated.folds[:1]
    subsets = [[_subset(data, test, share, evaluated.seed) for test in tests] for share in SHARES]
    sizes = [np.mean([len(rows) for rows in own]) for own in subsets]
    whole = np.mean([len(data.labels) - len(test) for test in tests])
    points = {size: own for size, own in zip(sizes, subsets, strict=True) if size < whole}

    def one(pair: tuple[np.ndarray, np.ndarray], share: Progress) -> np.ndarray:
        weights = method.fit(data.take(pair[0]).without(), evaluated.seed, share)
        return predictions(method.output(weights, data.clips.take(pair[1])))

    pairs = [pair for own in points.values() for pair in zip(own, tests, strict=True)]
    found = list(each_fit(method, one, pairs, progress, "Training on fewer clips")) if pairs else []
    rows = np.concatenate(tests)
    predicted = {size: np.concatenate(found[at * len(tests) :][: len(tests)]) for at, size in enumerate(points)}
    predicted[whole] = held_out.predicted[rows]
    return pd.DataFrame(
        {"training_clips": size, **score.model_dump()}
        for size, own in predicted.items()
        for score in scores_of(data, rows, held_out.folds[rows], own)
    ).astype({"low": float, "high": float, "chance": float})


def _subset(data: Dataset, test: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Whole groups from outside `test`, until each class has its share and two groups. A smaller share lies within."""
    rows = np.delete(np.arange(len(data.labels)), test)
    group = np.unique(data.groups[rows], return_inverse=True)[1]
    place = np.random.default_rng(seed).permutation(group.max() + 1)[group]
    strata = data.strata[rows]
    needed = [np.unique(place[strata == stratum]) for stratum in np.unique(strata)]
    return rows[np.isin(place, np.concatenate([own[: max(2, round(share * len(own)))] for own in needed]))]


def importance(evaluated: Evaluated, sharpness: float, progress: Progress) -> pd.DataFrame:
    """How much worse held-out clips are predicted when a family of descriptors is taken from another clip.

    That is the rise in log loss for classes, and the fall in R² for values. The interval is over the probed groups.
    """
    method, data, random = evaluated.method, evaluated.data, np.random.default_rng(evaluated.seed)
    kept = evaluated.held_out.weights
    probed = [np.resize(random.permutation(test), PROBED_CLIPS[method.quick]) for test in evaluated.folds[: len(kept)]]
    donors = [random.integers(len(data.labels), size=len(rows)) for rows in probed]

    def one(fold: int, share: Progress) -> dict[str, np.ndarray]:
        rows, weights = probed[fold], kept[fold]
        own, others = data.clips.take(rows), data.clips.take(donors[fold])
        families: dict[str, dict[Input, list[int]]] = {}
        for each in method.inputs_of(weights):
            for name, places in each.families.items():
                families.setdefault(name, {})[each] = places

        def loss(clips: Clips) -> np.ndarray:
            return losses(data, rows, method.output(weights, clips), sharpness)

        plain, found = loss(own), {}
        for at, (name, members) in enumerate(families.items()):
            share(at / len(families), "Finding the descriptors that matter")
            mixed = {each: _mixed(own[each], others[each], places) for each, places in members.items()}
            found[name] = loss(Clips({**own.arrays, **mixed})) - plain
        return found

    by_fold = each_fit(method, one, range(len(kept)), progress, "Finding the descriptors that matter")
    rises = pd.concat(pd.DataFrame(found, index=rows) for found, rows in zip(by_fold, probed, strict=True)).fillna(0)
    by_group = rises.groupby(data.groups[rises.index]).mean()
    half = by_group.sem() * stats.t.ppf(0.975, len(by_group) - 1)
    mean = by_group.mean()
    table = pd.DataFrame({"importance": mean, "low": mean - half, "high": mean + half})
    return table.rename_axis("descriptor").reset_index().sort_values("importance", ascending=False, kind="stable")


def _mixed(own: Sequence[np.ndarray], others: Sequence[np.ndarray], places: list[int]) -> list[np.ndarray]:
    mixed = [each.copy() for each in own]
    for array, other in zip(mixed, others, strict=True):
        array[..., places] = np.resize(other[..., places], (*array.shape[:-1], len(places)))
    return mixed


def losses(data: Dataset, rows: np.ndarray, output: np.ndarray, sharpness: float) -> np.ndarray:
    """Each clip's log loss, or its squared error as a share of the values' variance."""
    if not data.classes:
        return np.square(output[:, 0] - data.labels[rows]) / data.labels.var()
    shares = probabilities(output, sharpness)[np.arange(len(rows)), data.labels[rows]]
    return -np.log(np.maximum(shares, _LEAST_PROBABILITY))


def unseen_classes(evaluated: Evaluated, progress: Progress) -> np.ndarray:
    """(classes, classes): the mean probabilities that each class's clips get from a fit that lacked the class."""
    method, data = evaluated.method, evaluated.data

    def one(label: int, share: Progress) -> np.ndarray:
        own = data.labels == label
        weights = method.fit(data.without(np.flatnonzero(own)), evaluated.seed, share)
        evidence = np.delete(method.output(weights, data.clips.take(np.flatnonzero(own))), label, axis=1)
        rest = data.labels[~own]
        known = np.delete(evaluated.held_out.output[~own], label, axis=1)
        sharpness = fit_sharpness(known, rest - (rest > label), len(np.unique(data.groups[~own])))
        return np.insert(probabilities(evidence, sharpness).mean(axis=0), label, 0)

    return np.array(list(each_fit(method, one, range(len(data.classes)), progress, "Leaving out each class")))

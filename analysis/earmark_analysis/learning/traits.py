"""Warnings that the labels follow how the clips were saved, so that a model may learn that and not the sound."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
from numpy.typing import ArrayLike
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from earmark_analysis.learning.checks import listed
from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.evaluation import scores_of
from earmark_analysis.learning.inputs import Input
from earmark_analysis.learning.loading import Loaded
from earmark_analysis.learning.reporting.wording import in_context


def trait_warnings(loaded: Loaded, data: Dataset, folds: Sequence[np.ndarray]) -> list[str]:
    """Name each trait from which alone a small decision tree predicts held-out labels better than guessing."""
    containers = [(each.container or PurePath(each.name).suffix).lower() for each in loaded.examples]
    traits: dict[str, ArrayLike] = {
        "sample rate": [each.rate for each in loaded.described],
        "number of channels": [each.channels for each in loaded.described],
        # A name such as "take 1.5" has no file type, though it seems to have a suffix.
        "file type": np.unique([each if each[1:2].isalpha() else "" for each in containers], return_inverse=True)[1],
        "length of silence at the ends": [round(each.silence_s, 2) for each in loaded.described],
    }
    rows, fold_of = np.arange(len(data.labels)), np.empty(len(data.labels), int)
    for number, test in enumerate(folds):
        fold_of[test] = number
    deciding = 1 if data.classes else -1  # balanced accuracy, or R²
    warnings = []
    for trait, values in traits.items():
        column = np.array(values, dtype=float)[:, None]
        if np.ptp(column) == 0:
            continue
        predicted = _predict_from(column, data, folds)
        found = scores_of(data, rows, fold_of, predicted)[deciding]
        # The question is whether these clips are confounded, so having few groups must not silence the warning.
        by_clip = scores_of(replace(data, groups=rows), rows, fold_of, predicted)[deciding]
        if by_clip.beats_chance or (predicted == data.labels).all():
            warnings.append(
                f"In these clips the {trait} alone predicts the label, with a held-out "
                f"{'balanced accuracy' if data.classes else 'R²'} of {in_context(found)}. "
                "The model is not given it, but if the clips were recorded or saved "
                "differently, the model may have learnt the recording and not the sound."
            )
    return warnings


def bandwidth_warnings(loaded: Loaded, inputs: Sequence[Input]) -> list[str]:
    """Name the clips whose sample rate is too low to hold what the descriptors measure in the others."""
    needed = min(max(each.highest_frequency for each in inputs), max(each.rate for each in loaded.described) / 2)
    pairs = zip(loaded.examples, loaded.described, strict=True)
    narrow = [example.name for example, described in pairs if described.rate < 2 * needed]
    if not narrow:
        return []
    return [
        f"The sample rate of {listed(narrow)} is too low to hold the frequencies up to "
        f"{needed:g} Hz that the model uses, so it can affect predictions."
    ]


def _predict_from(trait: np.ndarray, data: Dataset, folds: Sequence[np.ndarray]) -> np.ndarray:
    predicted = np.empty_like(data.labels)
    for test in folds:
        tree = (
            DecisionTreeClassifier(max_leaf_nodes=len(data.classes) + 1, class_weight="balanced", random_state=0)
            if data.classes
            else DecisionTreeRegressor(max_leaf_nodes=4, random_state=0)
        )
        tree.fit(np.delete(trait, test, axis=0), np.delete(data.labels, test))
        predicted[test] = tree.predict(trait[test])
    return predicted

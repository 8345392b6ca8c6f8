"""Expected quality and price: the sum over classes of each one's probability times its number."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from earmark_analysis.errors import InputError
from earmark_analysis.learning.card import Card, rounded
from earmark_analysis.learning.checks import listed

NAMES = ("quality", "price")
Worth = Mapping[str, Mapping[str, float]]


def checked_worth(worth: Worth, classes: Sequence[str]) -> dict[str, dict[str, float]]:
    """The numbers of `classes`, in their order. Each class needs one, or the sum would have no meaning."""
    for name, numbers in worth.items():
        if name not in NAMES:
            raise InputError(f"A class cannot have a “{name}”. It can have a {' and a '.join(NAMES)}.")
        if not classes:
            raise InputError(f"An expected {name} needs a model of classes, such as pianos. This one predicts a value.")
        if missing := [f"'{label}'" for label in classes if not math.isfinite(numbers.get(label, math.nan))]:
            raise InputError(f"There is no {name} for {listed(missing)}. Give a number for every class.")
    return {name: {label: float(worth[name][label]) for label in classes} for name in NAMES if name in worth}


def expected(probabilities: np.ndarray, numbers: Mapping[str, float], classes: Sequence[str]) -> np.ndarray:
    return probabilities @ np.array([numbers[label] for label in classes])


@dataclass(frozen=True)
class Unseen:
    """For each class: its number, what a model that had never heard it expected, and the other classes' mean."""

    truth: np.ndarray
    predicted: np.ndarray
    guesses: np.ndarray

    @classmethod
    def of(cls, card: Card, name: str) -> Unseen:
        truth = expected(np.eye(len(card.classes)), card.worth[name], card.classes)
        return cls(truth, np.array(card.evaluation.unseen) @ truth, (truth.sum() - truth) / (len(truth) - 1))


def accuracy_in_words(card: Card, name: str) -> str:
    """How far to trust the expected `name` of something that is none of the classes, under the card's own numbers."""
    if not card.evaluation.unseen:
        return f"The expected {name} has not been tested on a “{card.target}” that the model had never heard."
    found = Unseen.of(card, name)
    squared = np.square([found.predicted - found.truth, found.guesses - found.truth])
    (error, guessing), gains = np.sqrt(squared.mean(axis=1)), squared[1] - squared[0]
    clear = gains.mean() > 3 * gains.std(ddof=1) / np.sqrt(len(gains))  # three standard errors, as classes are few
    verdict = "" if clear else " That does not show it to be better than guessing for a new one."
    return (
        f"With each of the {len(card.classes)} classes of “{card.target}” left out of training in turn, its expected "
        f"{name} was off by {rounded(error)} (root mean square); guessing the others’ mean was off by "
        f"{rounded(guessing)}.{verdict}"
    )

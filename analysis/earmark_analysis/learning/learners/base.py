"""What a learner on a table provides."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.progress import Progress, silent

CELLS_AT_ONCE = 2_000_000
"""Bounds the rows × stored points that a prediction holds in memory."""


@dataclass(frozen=True)
class Rows:
    """A finite table `x` with its labels `y`: numbers below `classes`, or values if that is 0."""

    x: np.ndarray
    y: np.ndarray
    classes: int
    groups: np.ndarray

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray) -> Rows:
        return Rows(self.x[rows], self.y[rows], self.classes, self.groups[rows])

    def columns(self, columns: np.ndarray | list[int]) -> Rows:
        return replace(self, x=self.x[:, columns])

    def sample(self, most: int, seed: int) -> np.ndarray:
        """The numbers of at most `most` rows, at random. Small classes are kept whole before large ones are."""
        order = np.random.default_rng(seed).permutation(len(self))
        if self.classes:
            order = order[self.y[order].argsort(kind="stable")]
            turn = np.arange(len(self)) - np.searchsorted(self.y[order], self.y[order])
            order = order[turn.argsort(kind="stable")]
        return np.sort(order[:most])


@dataclass(frozen=True)
class Learner(ABC):
    """Its fields are its settings. It expects columns on one scale, as `scaling` gives them.

    A subclass sees values as z-scores, or at least two classes that are numbered from 0 without a gap.
    """

    def fit(self, rows: Rows, seed: int, progress: Progress = silent) -> Weights:
        if rows.classes:
            present, y = np.unique(rows.y, return_inverse=True)
            frame = {"present": np.isin(np.arange(rows.classes), present)}
            rows = replace(rows, y=y, classes=len(present))
        else:
            spread = rows.y.std() or 1.0
            frame = {"centre": np.array([rows.y.mean()]), "spread": np.array([spread])}
            rows = replace(rows, y=(rows.y - rows.y.mean()) / spread)
        if np.ptp(rows.y) == 0 or not rows.x.shape[1]:
            shares = np.bincount(rows.y) / len(rows) if rows.classes else np.ones(1)
            return frame | {"constant": np.log(shares)}
        return frame | self._fit(rows, seed, progress)

    def output(self, weights: Weights, x: np.ndarray) -> np.ndarray:
        """As `Method.output`: (rows, 1) of values, or (rows, classes) of evidence with -inf for an unseen class."""
        if "constant" in weights:
            found = np.tile(weights["constant"], (len(x), 1))
        else:
            step = max(1, CELLS_AT_ONCE // self._width(weights))
            found = np.concatenate([self._output(weights, x[at : at + step]) for at in range(0, len(x) or 1, step)])
        if "present" not in weights:
            return weights["centre"] + weights["spread"] * found
        evidence = np.full((len(x), len(weights["present"])), -np.inf)
        evidence[:, weights["present"]] = found
        return evidence

    @abstractmethod
    def _fit(self, rows: Rows, seed: int, progress: Progress) -> Weights: ...

    @abstractmethod
    def _output(self, weights: Weights, x: np.ndarray) -> np.ndarray: ...

    def _width(self, weights: Weights) -> int:
        """How many numbers `_output` holds for each row."""
        return 1000


def allow_unconverged() -> None:
    """A limit on iterations is part of these models. The filter stays, as `catch_warnings` is unsafe on threads."""
    from sklearn.exceptions import ConvergenceWarning

    warnings.filterwarnings("ignore", category=ConvergenceWarning, module=r"sklearn\.(neural_network|mixture)")


def squared_distances(x: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(rows, points)."""
    return np.maximum(np.square(x).sum(axis=1)[:, None] - 2 * x @ points.T + np.square(points).sum(axis=1), 0)


def both_sides(log_odds: np.ndarray) -> np.ndarray:
    """The evidence for two classes, from a column of the second one's odds."""
    return np.hstack([-log_odds, log_odds]) / 2


def nested(name: str, weights: Weights) -> Weights:
    """`weights` under `name`, to be stored beside others."""
    return {f"{name}.{key}": array for key, array in weights.items()}


def part(name: str, weights: Weights) -> Weights:
    """What `nested` put under `name`."""
    return {key.removeprefix(f"{name}."): array for key, array in weights.items() if key.startswith(f"{name}.")}

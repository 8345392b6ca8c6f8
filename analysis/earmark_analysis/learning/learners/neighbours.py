"""The k nearest neighbours."""

from dataclasses import dataclass

import numpy as np

from earmark_analysis.learning.learners.base import Learner, Rows, squared_distances
from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.progress import Progress

NEARNESS = 0.01
"""The share of the vote that goes by the distance to each class's nearest member, which ranks those without a vote."""


@dataclass(frozen=True)
class Neighbours(Learner):
    """Classes only. The `k` nearest rows vote, each by the inverse of its Euclidean distance."""

    k: int = 5

    def _fit(self, rows: Rows, seed: int, progress: Progress) -> Weights:
        progress(0.0, "Storing the neighbours")
        order = rows.y.argsort(kind="stable")
        return {"points": rows.x[order], "labels": rows.y[order]}

    def _output(self, weights: Weights, x: np.ndarray) -> np.ndarray:
        labels = weights["labels"]
        starts = np.unique(labels, return_index=True)[1]
        pull = 1 / np.sqrt(squared_distances(x, weights["points"]) + 1e-12)
        k = min(self.k, len(labels))
        # Rows that tie with the last neighbour all vote, or the order of the classes would decide.
        votes = np.add.reduceat(pull * (pull >= np.partition(pull, -k, axis=1)[:, [-k]] * (1 - 1e-9)), starts, axis=1)
        nearest = np.maximum.reduceat(pull, starts, axis=1)
        votes, nearest = (each / each.sum(axis=1, keepdims=True) for each in (votes, nearest))
        return np.log((1 - NEARNESS) * votes + NEARNESS * nearest)

    def _width(self, weights: Weights) -> int:
        return len(weights["points"])

"""Support-vector machines with a radial basis kernel."""

from dataclasses import dataclass

import numpy as np

from earmark_analysis.learning.learners.base import Learner, Rows, both_sides, squared_distances
from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.progress import Progress


@dataclass(frozen=True)
class Svm(Learner):
    """The kernel is exp(−`gamma` × mean squared difference). More than two classes are each set against the rest.

    `epsilon` is the error that a regression ignores, in SDs of the values.
    """

    cost: float = 1.0
    gamma: float = 1.0
    epsilon: float = 0.1

    def _fit(self, rows: Rows, seed: int, progress: Progress) -> Weights:
        from sklearn.svm import SVC, SVR

        gamma = self.gamma / rows.x.shape[1]
        targets = [rows.y == label for label in range(rows.classes)] if rows.classes > 2 else [rows.y]
        duals, offsets = np.zeros((len(rows), len(targets))), np.zeros(len(targets))
        for index, target in enumerate(targets):
            progress(index / len(targets), "Fitting a support-vector machine")
            machine = SVC(random_state=seed) if rows.classes else SVR(epsilon=self.epsilon)
            machine.set_params(C=self.cost, gamma=gamma).fit(rows.x, target)
            duals[machine.support_, index], offsets[index] = machine.dual_coef_[0], machine.intercept_[0]
        used = duals.any(axis=1)
        return {"vectors": rows.x[used], "duals": duals[used], "offsets": offsets, "gamma": np.array([gamma])}

    def _output(self, weights: Weights, x: np.ndarray) -> np.ndarray:
        kernel = np.exp(-weights["gamma"] * squared_distances(x, weights["vectors"]))
        margins = kernel @ weights["duals"] + weights["offsets"]
        return both_sides(margins) if "present" in weights and margins.shape[1] == 1 else margins

    def _width(self, weights: Weights) -> int:
        return len(weights["vectors"]) + 1

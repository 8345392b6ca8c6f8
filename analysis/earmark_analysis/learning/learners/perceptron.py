"""A multi-layer perceptron with one hidden layer."""

from dataclasses import dataclass

import numpy as np

from earmark_analysis.learning.learners.base import Learner, Rows, allow_unconverged, both_sides
from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.progress import Progress


@dataclass(frozen=True)
class Perceptron(Learner):
    """`units` of tanh, fitted by L-BFGS. `decay` is the L2 penalty on the weights, against the summed loss."""

    units: int = 16
    decay: float = 1.0
    iterations: int = 200

    def _fit(self, rows: Rows, seed: int, progress: Progress) -> Weights:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        progress(0.0, "Fitting a perceptron")
        allow_unconverged()
        network = (MLPClassifier if rows.classes else MLPRegressor)(
            hidden_layer_sizes=(self.units,),
            activation="tanh",
            solver="lbfgs",
            alpha=self.decay,
            max_iter=self.iterations,
            random_state=seed,
        ).fit(rows.x, rows.y)
        return dict(
            zip(("inner", "outer", "inner_bias", "outer_bias"), network.coefs_ + network.intercepts_, strict=True)
        )

    def _output(self, weights: Weights, x: np.ndarray) -> np.ndarray:
        found = np.tanh(x @ weights["inner"] + weights["inner_bias"]) @ weights["outer"] + weights["outer_bias"]
        return both_sides(found) if "present" in weights and found.shape[1] == 1 else found

"""A Gaussian mixture for each class."""

from dataclasses import dataclass

import numpy as np

from earmark_analysis.learning.learners.base import Learner, Rows, allow_unconverged
from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.progress import Progress

ROWS_PER_COLUMN = 5
"""What a component needs, for each column."""


@dataclass(frozen=True)
class Mixture(Learner):
    """Classes only. Up to `components` full-covariance Gaussians by EM, with `ridge` added to each variance."""

    components: int = 4
    ridge: float = 0.05

    def _fit(self, rows: Rows, seed: int, progress: Progress) -> Weights:
        from sklearn.mixture import GaussianMixture

        allow_unconverged()
        fitted, shares = [], []
        for label in range(rows.classes):
            progress(label / rows.classes, "Fitting a Gaussian mixture")
            own = rows.x[rows.y == label]
            count = int(np.clip(len(np.unique(own, axis=0)) // (ROWS_PER_COLUMN * own.shape[1]), 1, self.components))
            mixture = GaussianMixture(count, reg_covar=self.ridge, init_params="k-means++", random_state=seed)
            fitted.append(mixture.fit(own if len(own) > 1 else own.repeat(2, axis=0)))
            shares.append(mixture.weights_ * len(own) / len(rows))
        whitening = np.concatenate([each.precisions_cholesky_ for each in fitted])
        return {
            "means": np.concatenate([each.means_ for each in fitted]),
            "whitening": whitening,
            "heights": np.log(np.concatenate(shares)) + np.log(whitening.diagonal(axis1=1, axis2=2)).sum(axis=1),
            "starts": np.cumsum([0, *map(len, shares[:-1])]),
        }

    def _output(self, weights: Weights, x: np.ndarray) -> np.ndarray:
        whitened = (x - weights["means"][:, None]) @ weights["whitening"]
        densities = weights["heights"] - np.square(whitened).sum(axis=2).T / 2
        return np.logaddexp.reduceat(densities, weights["starts"], axis=1)

    def _width(self, weights: Weights) -> int:
        return weights["means"].size

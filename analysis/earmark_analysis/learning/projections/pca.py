"""Principal component analysis of frames."""

import numpy as np

from earmark_analysis.learning.projections.base import LinearProjection
from earmark_analysis.learning.projections.moments import Moments

VARIANCE_KEPT = 0.95


class Pca(LinearProjection):
    """The leading eigenvectors of the training frames' covariance."""

    key = "pca"
    family = "PCA"
    component = "PC"

    def in_words(self) -> str:
        return f"PCA keeps the fewest components that hold {VARIANCE_KEPT:.0%} of the training frames' variance."

    def axes(self, moments: Moments) -> np.ndarray:
        scale = self.scale(moments)
        variances, vectors = np.linalg.eigh(moments.covariance / np.outer(scale, scale))
        held = np.cumsum(np.maximum(variances[::-1], 0))
        return vectors[:, ::-1][:, : np.searchsorted(held, VARIANCE_KEPT * held[-1]) + 1]


class ZScoredPca(Pca):
    z_scored = True

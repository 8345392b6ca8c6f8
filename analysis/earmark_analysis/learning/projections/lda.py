"""Fisher's linear discriminant analysis of frames."""

import numpy as np

from earmark_analysis.learning.projections.base import LinearProjection
from earmark_analysis.learning.projections.moments import Moments

# As a share of each descriptor's variance. It matters only where the frames are too few or too alike to fill the space.
RIDGE = 1e-8


class Lda(LinearProjection):
    """The leading eigenvectors of Sw⁻¹Sb, scaled so that frames have unit variance within their classes."""

    key = "lda"
    family = "LDA"
    component = "LD"
    supervised = True

    def in_words(self) -> str:
        return (
            "LDA keeps every discriminant, one fewer than there are classes, scaled to unit variance within classes. "
            "Scaling its input cannot change it, so its raw and z-scored results agree."
        )

    def axes(self, moments: Moments) -> np.ndarray:
        present = moments.counts > 0
        shares = moments.counts[present] / moments.counts.sum()
        # Solved in units of each descriptor's SD, for a well-conditioned problem.
        spread = (moments.class_means[present] - moments.mean) / moments.sd * np.sqrt(shares)[:, None]
        within = moments.covariance / np.outer(moments.sd, moments.sd) - spread.T @ spread
        variances, vectors = np.linalg.eigh(within)
        whiten = vectors / np.sqrt(np.maximum(variances, RIDGE))
        directions = np.linalg.svd(spread @ whiten, full_matrices=False).Vh[: max(1, len(shares) - 1)]
        return whiten @ directions.T * (self.scale(moments) / moments.sd)[:, None]


class ZScoredLda(Lda):
    z_scored = True

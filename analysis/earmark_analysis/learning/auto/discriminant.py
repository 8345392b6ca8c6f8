"""Regularised quadratic discriminant analysis, on points whose pooled spread within classes is already whitened."""

import numpy as np

from earmark_analysis.learning import calibration
from earmark_analysis.learning.methods.base import Weights

OWN_SHARE = 0.35
"""Of a large class's covariance comes from its own points, and the rest from all the classes."""
HALF_AT = 50
"""A class with this many points gets half that share."""
FREEDOM = 50
"""Of a t distribution. Its heavy tails keep a far point, as from another recording, from looking certain."""
TEMPERATURE = 30
"""Descriptors are far from independent, so their likelihood overstates the evidence by about this factor."""


def fit(points: np.ndarray, labels: np.ndarray, classes: int) -> Weights:
    size = points.shape[1]
    means, factors = np.zeros((classes, size)), np.zeros((classes, size, size), np.float32)
    biases = np.full(classes, -1e6)
    for label in np.unique(labels):
        own = points[labels == label]
        means[label] = own.mean(axis=0)
        centred, share = own - means[label], OWN_SHARE * len(own) / (len(own) + HALF_AT)
        lower = np.linalg.cholesky(share * centred.T @ centred / len(own) + (1 - share) * np.eye(size))
        factors[label], biases[label] = np.linalg.inv(lower).T, -np.log(lower.diagonal()).sum()
    return {"class_means": means, "class_factors": factors, "class_biases": biases}


def probabilities(fitted: Weights, points: np.ndarray) -> np.ndarray:
    pairs = zip(fitted["class_means"], fitted["class_factors"], strict=True)
    distances = np.column_stack([np.square((points - mean) @ factor).sum(axis=1) for mean, factor in pairs])
    evidence = fitted["class_biases"] - (FREEDOM + points.shape[1]) * np.log1p(distances / FREEDOM)
    return calibration.probabilities(evidence, 1 / TEMPERATURE)

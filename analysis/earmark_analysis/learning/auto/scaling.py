"""From descriptors to the space in which distances are measured. All of it is learnt from training rows."""

import numpy as np

MOST_SDS = 3.0
"""A descriptor is clipped here, so that one odd value cannot outweigh the rest."""
SHRINKAGE = 0.4
LEAST_SD = 0.01
"""Descriptors are decibels, logarithms or shares. One that varies less than this holds only rounding."""


def moments(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and SD of each column's known values."""
    known = np.isfinite(rows)
    count = np.maximum(known.sum(axis=0), 1)
    centre = np.where(known, rows, 0).sum(axis=0) / count
    sd = np.sqrt(np.square(np.where(known, rows - centre, 0)).sum(axis=0) / count)
    return centre, np.where(sd > 0, np.maximum(sd, LEAST_SD), np.inf)


def standardised(rows: np.ndarray, centre: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """An unknown value becomes the mean."""
    return np.where(np.isfinite(rows), (rows - centre) / sd, 0).clip(-MOST_SDS, MOST_SDS)


def unit_spread(scores: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """`scales`, resized so that the mean squared distance between two scaled rows is 1."""
    return scales / np.sqrt(2 * np.square(scales) @ scores.var(axis=0) + 1e-12)


def relevance(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """A scale for each column, which grows with the share of it that the targets explain beyond chance."""
    centred = targets - targets.mean(axis=0)
    basis, sizes, _ = np.linalg.svd(centred, full_matrices=False)
    basis = basis[:, sizes > 1e-8]
    explained = np.square(basis.T @ scores).sum(axis=0) / (np.square(scores).sum(axis=0) + 1e-9)
    share = np.clip(explained - basis.shape[1] / len(scores), 0, 0.95)
    return share / (1 - share) + 1e-3


def whitening(scores: np.ndarray, kinds: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """The matrix that shrinks the directions in which rows of one kind differ.

    Their covariance is drawn towards its diagonal, and less so for a column with more `trust`.
    """
    kinds = np.unique(kinds, return_inverse=True)[1]
    sums = np.zeros((kinds.max() + 1, scores.shape[1]))
    np.add.at(sums, kinds, scores)
    within = scores - (sums / np.bincount(kinds)[:, None])[kinds]
    covariance = within.T @ within / len(within)
    shrunk = (1 - SHRINKAGE) * covariance + np.diag(SHRINKAGE * covariance.diagonal() / np.square(trust) + 1e-3)
    return np.linalg.inv(np.linalg.cholesky(shrunk)).T

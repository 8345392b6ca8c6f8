"""Kernel ridge regression, whose cost is linear in the number of rows once they outnumber its centres."""

from collections.abc import Sequence

import numpy as np

ROWS_AT_ONCE = 4096


def kernel(points: np.ndarray, centres: np.ndarray, gaussian: bool) -> np.ndarray:
    """Points come scaled, so the Gaussian kernel has no width of its own."""
    products = points @ centres.T
    if not gaussian:
        return products
    products *= 2
    products -= np.square(points).sum(axis=1)[:, None]
    products -= np.square(centres).sum(axis=1)
    return np.exp(products.clip(-60, 0, out=products), out=products)


def solve(
    points: np.ndarray,
    centres: np.ndarray,
    gaussian: bool,
    targets: np.ndarray,
    weights: np.ndarray,
    penalties: Sequence[float],
) -> np.ndarray:
    """(penalties, centres, targets): the coefficients. With fewer centres than points, this is Nyström's method."""
    from scipy.linalg import cho_factor, cho_solve  # prediction imports this module, and must not wait for SciPy

    among = kernel(centres, centres, gaussian)
    if len(centres) == len(points):
        fixed, penalised, wanted = among, np.diag(1 / weights), targets
    else:
        fixed, penalised, wanted = np.zeros_like(among), among, np.zeros((len(centres), targets.shape[1]))
        for first in range(0, len(points), ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            roots = np.sqrt(weights[rows, None])
            block = kernel(points[rows], centres, gaussian) * roots
            fixed += block.T @ block
            wanted += block.T @ (targets[rows] * roots)
        fixed += np.eye(len(centres)) * (1e-9 * fixed.diagonal().mean() + 1e-12)  # centres may coincide
    factors = (cho_factor(fixed + penalty * penalised, check_finite=False) for penalty in penalties)
    return np.array([cho_solve(factor, wanted, check_finite=False) for factor in factors])

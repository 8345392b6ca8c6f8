"""A linear model of ratings with listeners and clips as crossed random effects, fitted by REML.

In lme4's notation: `value ~ fixed + (1 | clip) + (1 | listener)`. The factor with more levels is eliminated in closed
form, so each step of the fit factorises a matrix only as wide as the other factor and the fixed effects.
"""

import math
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import scipy
from scipy import linalg, sparse
from scipy.special import fdtrc, stdtr, stdtrit

from earmark_analysis.stats.estimate import UPPER

MOST_LEVELS = 4000
"""The limit on listeners or on clips, whichever are fewer."""
_LARGEST = 16.0  # of log(1 + variance ratio × ratings per level); beyond it, the noise is lost in rounding


class NoFitError(Exception):
    """The model cannot be fitted. The message completes “…, as”."""


@dataclass(frozen=True)
class CrossedFit:
    """`variances` has `clip`, `listener` and `residual`; a factor that cannot be told from the residual has NaN.

    `effects` holds the predicted random effects by factor and name. For Satterthwaite's degrees of freedom, `slopes` is
    the derivative of `covariance` by each variance parameter, and `spread` the covariance of those parameters.
    """

    coefficients: np.ndarray
    covariance: np.ndarray
    variances: dict[str, float]
    effects: dict[str, pd.Series]
    slopes: np.ndarray
    spread: np.ndarray

    def contrasts(self, weights: np.ndarray) -> pd.DataFrame:
        """`estimate, se, df, low, high, p` for each row of weights on the coefficients."""
        estimate, variance = weights @ self.coefficients, ((weights @ self.covariance) * weights).sum(axis=1)
        gradient = ((weights @ self.slopes) * weights).sum(axis=2)
        df, se = 2 * variance**2 / ((self.spread @ gradient) * gradient).sum(axis=0), np.sqrt(variance)
        margin, p = stdtrit(df, UPPER) * se, 2 * stdtr(df, -np.abs(estimate) / se)
        return pd.DataFrame(
            {"estimate": estimate, "se": se, "df": df, "low": estimate - margin, "high": estimate + margin, "p": p}
        )

    def f_test(self, weights: np.ndarray) -> dict[str, float]:
        """`f, df1, df2, p` for all the contrasts being zero. Their df are pooled by Fai and Cornelius's rule."""
        apart = self.contrasts(linalg.eigh(weights @ self.covariance @ weights.T)[1].T @ weights)
        f, df = float(((apart["estimate"] / apart["se"]) ** 2).mean()), apart["df"]
        expected = (df / (df - 2)).sum()
        df2 = float(2 * expected / (expected - len(df)) if df.min() > 2 else df.min())
        return {"f": f, "df1": len(df), "df2": df2, "p": float(fdtrc(len(df), df2, f))}


def fit_crossed(scores: pd.DataFrame, fixed: sparse.csr_array | None = None) -> CrossedFit:
    """Fit the output of `listener_scores`. `fixed` has full rank and starts with the intercept, its default."""
    fixed = sparse.csr_array(np.ones((len(scores), 1))) if fixed is None else fixed
    centre, unit = scores["value"].mean(), scores["value"].std()
    if len(scores) < fixed.shape[1] + 3:
        raise NoFitError("there are too few ratings")
    if scores["value"].nunique() < 2:
        raise NoFitError("all ratings are the same")
    names = sorted(("clip", "listener"), key=lambda name: -scores[name].nunique())
    codes, levels = zip(*(pd.factorize(scores[name], sort=True) for name in names), strict=True)
    if len(levels[1]) > MOST_LEVELS:
        raise NoFitError(f"there are over {MOST_LEVELS:,} of both listeners and clips")
    system = _System(codes, fixed, ((scores["value"] - centre) / unit).to_numpy())
    free = np.array([1 < len(found) < len(scores) for found in levels])
    per_level = len(scores) / np.array([len(found) for found in levels])

    def loss(point: np.ndarray) -> float:
        logdet, squares, _ = system.summary(*(np.expm1(point) / per_level))
        return logdet + system.df * math.log(squares)

    try:
        best = scipy.optimize.minimize(
            loss,
            1.0 * free,
            method="L-BFGS-B",
            bounds=[(0, _LARGEST * on) for on in free],
            options={"eps": 1e-6, "ftol": 1e-12, "gtol": 1e-4},
        ).x
        ratios = np.expm1(best) / per_level
        _, squares, unscaled = system.summary(*ratios)
        if best.max() > _LARGEST - 1 or squares < 1e-9 * system.df:
            raise linalg.LinAlgError
        slopes, spread = _sensitivity(system, ratios, squares / system.df)
    except linalg.LinAlgError:
        raise NoFitError("the model explains the ratings exactly, which leaves no noise to test against") from None

    coefficients, effects = system.solve(*ratios)
    residual = squares / system.df * unit**2
    return CrossedFit(
        coefficients=coefficients * unit + centre * (np.arange(len(coefficients)) == 0),
        covariance=unscaled * residual,
        variances={**dict(zip(names, np.where(free, ratios * residual, np.nan), strict=True)), "residual": residual},
        effects={name: pd.Series(unit * u, index) for name, u, index in zip(names, effects, levels, strict=True)},
        slopes=slopes * unit**2,
        spread=spread,
    )


class _System:
    """The penalised normal equations, as a function of the larger and the smaller factor's variance ratios."""

    def __init__(self, codes: tuple[np.ndarray, ...], fixed: sparse.csr_array, values: np.ndarray) -> None:
        larger, smaller = (sparse.csr_array((np.ones(len(code)), (np.arange(len(code)), code))) for code in codes)
        columns = sparse.hstack([smaller, fixed, sparse.csr_array(values[:, np.newaxis])], format="csr")
        self.width, self.df = smaller.shape[1], len(values) - fixed.shape[1]
        self.counts, self.sums = np.bincount(codes[0]), sparse.csr_array(larger.T @ columns)
        self.sizes, self.often = np.unique(self.counts, return_counts=True)
        # Levels with equally many ratings get equal weights, so their products are added up once, here.
        blocks = [columns, *(self.sums[self.counts == size] for size in self.sizes)]
        self.products = sparse.vstack([sparse.tril(b.T @ b).reshape((1, -1)) for b in blocks], format="csr").T
        self.summary = cache(self._summary)

    def _factor(self, larger: float, smaller: float) -> np.ndarray:
        weights = np.concatenate([[1], -larger / (1 + larger * self.sizes)])
        matrix = (self.products @ weights).reshape(self.sums.shape[1], -1)
        matrix[: self.width] *= math.sqrt(smaller)
        matrix[:, : self.width] *= math.sqrt(smaller)
        matrix[np.diag_indices(self.width)] += 1
        return linalg.cholesky(matrix.T, overwrite_a=True, check_finite=False)

    def _summary(self, larger: float, smaller: float) -> tuple[float, float, np.ndarray]:
        """The log determinant, the penalised sum of squares, and the coefficients' covariance over the residual's."""
        factor = self._factor(larger, smaller)
        logdet = self.often @ np.log1p(larger * self.sizes) + 2 * np.log(factor.diagonal()[:-1]).sum()
        fixed = factor[self.width : -1, self.width : -1]
        return logdet, factor[-1, -1] ** 2, linalg.cho_solve((fixed, False), np.eye(len(fixed)))

    def solve(self, larger: float, smaller: float) -> tuple[np.ndarray, list[np.ndarray]]:
        factor = self._factor(larger, smaller)
        solution = linalg.solve_triangular(factor[:-1, :-1], factor[:-1, -1])
        solution[: self.width] *= math.sqrt(smaller)
        eliminated = self.sums @ np.append(-solution, 1) * larger / (1 + larger * self.counts)
        return solution[self.width :], [eliminated, solution[: self.width]]


def _sensitivity(system: _System, ratios: np.ndarray, residual: float) -> tuple[np.ndarray, np.ndarray]:
    """`slopes` and `spread` by central differences, in the logarithms of the variances that are not zero."""
    step = 0.01
    axes = step * np.eye(3)[[*(ratios > 1e-7), True]]

    def at(shift: np.ndarray) -> tuple[float, np.ndarray]:
        logdet, squares, unscaled = system.summary(*(ratios * np.exp(shift[:2])))
        variance = residual * math.exp(shift[2])
        return logdet + squares / variance + system.df * math.log(variance), unscaled * variance

    slopes = np.array([(at(axis)[1] - at(-axis)[1]) / (2 * step) for axis in axes])
    curvature = [at(a + b)[0] - at(a - b)[0] - at(b - a)[0] + at(-a - b)[0] for a, b in product(axes, repeat=2)]
    return slopes, 2 * linalg.pinvh(np.reshape(curvature, (len(axes), -1)) / (2 * step) ** 2, atol=1e-7)

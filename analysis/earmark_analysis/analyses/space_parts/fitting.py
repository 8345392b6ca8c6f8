"""Fitting a space, and what is read from it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, silent
from earmark_analysis.stats.estimate import UPPER
from earmark_analysis.stats.indscal import Configuration, indscal
from earmark_analysis.stats.term_reduction import FEWEST_CLIPS

MOST_CLIPS = 1000
STRESS_UP_TO = 5
MOST_DIMENSIONS = 8


@dataclass(frozen=True, eq=False)
class Fit:
    """`stress` is by number of dimensions. `correlations` has `kind, variable, dimension, n, r, low, high`."""

    space: Configuration
    stress: pd.Series
    correlations: pd.DataFrame
    judgements: int

    @property
    def individual(self) -> bool:
        return len(self.space.weights) > 1

    @property
    def dimensions(self) -> list[str]:
        return list(self.space.coordinates)


def check_dimensions(dimensions: int) -> None:
    if not 1 <= dimensions <= MOST_DIMENSIONS:
        raise InputError(f"A space cannot have {dimensions} dimensions. Give a number from 1 to {MOST_DIMENSIONS}.")


def fit_space(
    pairs: pd.DataFrame,
    variables: dict[str, pd.DataFrame],
    *,
    dimensions: int,
    most: int,
    seed: int,
    progress: Progress = silent,
) -> Fit:
    """Fit linked `pairs` in up to `most` dimensions. `variables` holds tables by clip, under “term” or “attribute”."""
    most = min(most, pd.concat([pairs["clip"], pairs["other"]]).nunique() - 1)
    spaces = indscal(pairs, min(max(STRESS_UP_TO, dimensions + 1), most), seed=seed, progress=progress)
    space = spaces[min(dimensions, most) - 1]
    if "term" in variables:  # each dimension points towards the term that follows it most closely
        r = _correlations(space.coordinates, {"term": variables["term"]}).dropna(subset="r")
        closest = r.loc[r["r"].abs().round(9).groupby(r["dimension"]).idxmax()].set_index("dimension")["r"]
        signs = np.where(closest.reindex(space.coordinates.columns) < 0, -1, 1)
        space = replace(space, coordinates=space.coordinates * signs)
    stress = pd.Series([found.stress for found in spaces], range(1, len(spaces) + 1))
    return Fit(space, stress, _correlations(space.coordinates, variables), len(pairs))


def _correlations(coordinates: pd.DataFrame, variables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Terms built the space, so their correlations describe it and have no intervals. Attributes have Fisher's."""
    rows = []
    for kind, table in variables.items():
        for name, values in table.reindex(coordinates.index).items():
            known, n = values.notna().to_numpy(), values.count()
            if n >= FEWEST_CLIPS and values.std() > 1e-12:
                with np.errstate(invalid="ignore", divide="ignore"):
                    r = np.corrcoef(values[known], coordinates[known].T)[0, 1:]
                margin = ndtri(UPPER) / np.sqrt(n - 3) if kind == "attribute" else np.nan
                z = np.arctanh(r.clip(-1 + 1e-12, 1 - 1e-12))
                limits = zip(coordinates, r, np.tanh(z - margin), np.tanh(z + margin), strict=True)
                rows += [(kind, name, dimension, n, *found) for dimension, *found in limits]
    table = pd.DataFrame(rows, columns=["kind", "variable", "dimension", "n", "r", "low", "high"])
    return table.astype({"r": float})


def fit_tables(fit: Fit) -> dict[str, pd.DataFrame]:
    """`space` always has the first three dimensions, which are empty if the fit has fewer."""
    space = fit.space
    tables = {
        "space": space.coordinates.reindex(columns=sorted({*fit.dimensions, "dim1", "dim2", "dim3"})).reset_index(),
        "stress": fit.stress.rename_axis("dimensions").reset_index(name="stress"),
    }
    if fit.individual:
        tables["weights"] = space.weights.assign(stress=space.listener_stress).reset_index()
    return tables | ({"space_correlations": fit.correlations} if len(fit.correlations) else {})

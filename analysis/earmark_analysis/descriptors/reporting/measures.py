"""The numbers in a descriptor report."""

import numpy as np
import pandas as pd
from scipy import special
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from earmark_analysis.stats.holm import holm

FEWEST_PAIRS = 5
FEWEST_FOR_TSNE = 10
MOST_FOR_TSNE = 2000
MOST_COMPONENTS = 50
LARGEST_Z = 4
ALIKE = 0.9


def separation(values: pd.DataFrame, classes: pd.Series) -> pd.DataFrame:
    """`descriptor, n, eta_squared`, largest first: the share of the variance of its ranks that lies between classes.

    It is Kruskal and Wallis's H as an effect size, (H − k + 1) / (n − k), so chance gives about 0.
    """
    ranks = values[classes.notna()].rank()
    grouped = ranks.groupby(classes)
    n, sizes = ranks.count(), grouped.count()
    k = (sizes > 0).sum()
    h = (sizes * (grouped.mean() - ranks.mean()) ** 2).sum() / ranks.var()
    effect = ((h - k + 1) / (n - k)).where((k > 1) & (n > k))
    table = pd.DataFrame({"descriptor": values.columns, "n": n.to_numpy(), "eta_squared": effect.to_numpy()})
    return table.sort_values("eta_squared", ascending=False, kind="stable", ignore_index=True)


def correlations(values: pd.DataFrame, targets: pd.DataFrame) -> pd.DataFrame:
    """`target, descriptor, n, r, low, high, p, p_holm, rho` for every pair of columns, over the rows that have both.

    Pearson's r has Fisher's interval and the t test, corrected over the whole table. Spearman's rho stands beside it.
    """
    parts = []
    for name, target in targets.items():
        x = values[target.notna()]
        y = pd.DataFrame(np.where(x.notna(), target.dropna().to_numpy()[:, None], np.nan), x.index, x.columns)
        n = x.count().to_numpy()
        usable = np.where(n >= FEWEST_PAIRS, n, np.nan)
        r, rho = (np.where(n >= FEWEST_PAIRS, _pearson(a, b), np.nan) for a, b in ((x, y), (x.rank(), y.rank())))
        with np.errstate(divide="ignore"):
            centre, half = np.arctanh(r), special.ndtri(0.975) / np.sqrt(usable - 3)
        p = special.betainc(usable / 2 - 1, 0.5, 1 - r * r)
        found = {"n": n, "r": r, "low": np.tanh(centre - half), "high": np.tanh(centre + half), "p": p, "rho": rho}
        part = pd.DataFrame({"target": name, "descriptor": values.columns, **found})
        parts.append(part.sort_values("p", kind="stable"))
    table = pd.concat(parts, ignore_index=True)
    table.insert(7, "p_holm", holm(table["p"]))
    return table


def unlike(table: pd.DataFrame, values: pd.DataFrame, most: int) -> pd.DataFrame:
    """The first rows of `table`, skipping each `descriptor` whose ranks follow those of an earlier one."""
    first = table.head(20 * most)
    alike = values[first["descriptor"]].rank().corr().abs().to_numpy() > ALIKE
    kept: list[int] = []
    for row in range(len(first)):
        if not alike[row, kept].any():
            kept.append(row)
    return first.iloc[kept[:most]]


def standardised(values: pd.DataFrame) -> np.ndarray:
    """z-scores of the columns that vary and that most rows have. A gap counts as the mean, and an outlier as ±4."""
    kept = values.loc[:, (values.count() > len(values) / 2) & (values.max() > values.min())]
    return ((kept - kept.mean()) / kept.std()).fillna(0).clip(-LARGEST_Z, LARGEST_Z).to_numpy()


def principal_components(scores: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's first components, and the share of the variance that each holds."""
    pca = PCA(min(MOST_COMPONENTS, *scores.shape), random_state=seed)
    return pca.fit_transform(scores), pca.explained_variance_ratio_


def tsne(components: np.ndarray, seed: int) -> np.ndarray:
    """(rows, 2). Rows are NaN if they are too few, or if they are not in the sample that stands for too many."""
    places = np.full((len(components), 2), np.nan)
    rows = np.sort(np.random.default_rng(seed).permutation(len(components))[:MOST_FOR_TSNE])
    if len(np.unique(components[rows].round(6), axis=0)) >= FEWEST_FOR_TSNE:
        model = TSNE(perplexity=min(30, (len(rows) - 1) / 3), max_iter=500, random_state=seed)
        places[rows] = model.fit_transform(components[rows])
    return places


def _pearson(x: pd.DataFrame, y: pd.DataFrame) -> np.ndarray:
    varies = (x.max() > x.min()) & (y.max() > y.min())
    x, y = x - x.mean(), y - y.mean()
    return ((x * y).sum() / np.sqrt((x * x).sum() * (y * y).sum())).where(varies).clip(-1, 1).to_numpy()

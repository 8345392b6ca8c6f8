"""Repeated-measures tests between items, such as pianos, that the same listeners rated."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc, nctdtrinc, ndtri, stdtr, stdtrit

from earmark_analysis.stats.estimate import UPPER
from earmark_analysis.stats.holm import holm

MIN_LISTENERS = 3
ANOVA_COLUMNS = ["listeners", "f", "df1", "df2", "epsilon", "p", "partial_eta2", "generalised_eta2"]
ANOVA_COLUMNS += ["friedman_chi2", "friedman_p", "kendall_w", "note"]


def repeated_anova(table: pd.DataFrame) -> dict[str, float | str]:
    """`ANOVA_COLUMNS` for listeners in rows and items in columns, over the listeners who rated every item.

    `df1`, `df2` and `p` carry Greenhouse and Geisser's correction, `epsilon`. Friedman's test, corrected for ties,
    makes the same comparison on ranks, and Kendall's W is its effect size. Where there is no test, `note` says why.
    """
    table = table.dropna()
    values, (n, k) = table.to_numpy(dtype=float), table.shape
    undefined = dict.fromkeys(ANOVA_COLUMNS, math.nan) | {"listeners": n}
    if n < MIN_LISTENERS or k < 2:
        return undefined | {"note": f"it needs {MIN_LISTENERS} listeners who each rated all of at least 2"}
    within = values - values.mean(axis=0)
    residuals = within - within.mean(axis=1, keepdims=True)
    between, error = n * k * values.mean(axis=0).var(), (residuals**2).sum()
    if error <= 1e-20 * (values**2).sum():
        return undefined | {"note": "the listeners' ratings differ by a constant at most, which leaves no noise"}
    epsilon = error**2 / ((k - 1) * ((residuals.T @ residuals) ** 2).sum())
    f, df1 = between / error * (n - 1), epsilon * (k - 1)
    ranks = table.round(12).rank(axis=1).to_numpy() - (k + 1) / 2
    chi2 = (k - 1) * (ranks.sum(axis=0) ** 2).sum() / (ranks**2).sum()
    found = [n, f, df1, df1 * (n - 1), epsilon, fdtrc(df1, df1 * (n - 1), f), between / (between + error)]
    found += [between / (between + (within**2).sum()), chi2, chdtrc(k - 1, chi2), chi2 / (n * (k - 1)), ""]
    return dict(zip(ANOVA_COLUMNS, found, strict=True))


def paired_tests(table: pd.DataFrame) -> pd.DataFrame:
    """Paired t tests between each two columns, over the listeners who rated both, with Holm's correction.

    `difference` is `item` minus `other`. `dz` is Cohen's effect size, the mean difference over its SD, and its interval
    inverts the noncentral t distribution. A difference that is the same for every listener has no test.
    """
    first, second = np.array(list(combinations(range(table.shape[1]), 2)), dtype=int).reshape(-1, 2).T
    values = table.to_numpy(dtype=float)
    differences = pd.DataFrame(values[:, first] - values[:, second])
    n, mean, sd = differences.count(), differences.mean(), differences.std()
    error = (sd / np.sqrt(n)).where((n >= MIN_LISTENERS) & (sd > 1e-10 * np.nanmax(np.abs(values))))
    t, df, root = mean / error, (n - 1).clip(lower=1), np.sqrt(n)
    p, margin = 2 * stdtr(df, -t.abs()), stdtrit(df, UPPER) * error
    return pd.DataFrame(
        {
            "item": table.columns[first],
            "other": table.columns[second],
            "listeners": n,
            "difference": mean,
            "low": mean - margin,
            "high": mean + margin,
            "t": t,
            "p": p,
            "p_holm": holm(p),
            "dz": t / root,
            "dz_low": nctdtrinc(df, UPPER, t) / root,
            "dz_high": nctdtrinc(df, 1 - UPPER, t) / root,
        }
    )


def mean_correlations(means: pd.DataFrame) -> pd.DataFrame:
    """`question, other, n, r, low, high, p, p_holm` between each two columns that share at least four rows.

    Pearson's r has Fisher's interval and Student's test. It is undefined where a column does not vary.
    """
    present = means.notna().to_numpy(dtype=float)
    shared = present.T @ present
    first, second = np.nonzero(np.triu(shared >= 4, 1))
    n, r = shared[first, second], means.round(12).corr().to_numpy()[first, second].clip(-1, 1)
    with np.errstate(divide="ignore"):
        z, p = np.arctanh(r), pd.Series(2 * stdtr(n - 2, -np.abs(r) * np.sqrt((n - 2) / (1 - r**2))))
    margin = ndtri(UPPER) / np.sqrt(n - 3)
    return pd.DataFrame(
        {
            "question": means.columns[first],
            "other": means.columns[second],
            "n": n.astype(int),
            "r": r,
            "low": np.tanh(z - margin),
            "high": np.tanh(z + margin),
            "p": p,
            "p_holm": holm(p),
        }
    )

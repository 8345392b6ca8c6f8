"""What clip attributes and listener groups do to ratings, and clip scores without the listeners' biases."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import fdtrc, ndtri, stdtr, stdtrit

from earmark_analysis.stats.crossed import CrossedFit, NoFitError, fit_crossed
from earmark_analysis.stats.estimate import UPPER

MIN_KNOWN = 0.8
"""A term enters the model only if it leaves at least this share of the ratings with a value for every term."""


@dataclass(frozen=True)
class Term:
    """A value for each clip or each listener, as `of` says. Numbers get a slope; a categorical, an effect per level."""

    of: str
    values: pd.Series


@dataclass(frozen=True)
class Effects:
    """`tests` is `term, of, f, df1, df2, p`; `coefficients`, `term, level, reference, estimate, se, df, low, high, p`.

    A level's estimate is its difference from `reference`; a slope, which has no level, is per unit. Those columns are
    the model's own, as lme4 and lmerTest give them, and take an attribute to move every listener alike. `robust_p`,
    `robust_low` and `robust_high` also allow for listeners who differ in that, and for clips that divide the groups
    differently. `skipped` says why a term is not in the model, and `note` why there is no model.
    """

    tests: pd.DataFrame = field(default_factory=pd.DataFrame)
    coefficients: pd.DataFrame = field(default_factory=pd.DataFrame)
    variances: dict[str, float] = field(default_factory=dict)
    ratings: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    note: str = ""


def fixed_effects(scores: pd.DataFrame, terms: Mapping[str, Term]) -> Effects:
    """Test each term, adjusted for the others, in the output of `listener_scores`. See `fit_crossed` for the model.

    Terms enter in their order, and one that the ratings cannot support beside the earlier ones is skipped.
    """
    chosen: dict[str, Term] = {}
    skipped = {}
    for name, term in terms.items():
        if why := _obstacle(scores, chosen | {name: term}):
            skipped[name] = why
        else:
            chosen[name] = term
    if not chosen:
        return Effects(skipped=skipped)

    scores = _known(scores, chosen)
    fixed, columns = _design(scores, chosen)
    try:
        fit = fit_crossed(scores, fixed)
    except NoFitError as error:
        return Effects(skipped=skipped, note=str(error))
    weights = np.diag(1 / columns.pop("unit"))
    weights[0] -= columns.pop("centre")
    coefficients = columns.join(fit.contrasts(weights))
    tests, robust = [], []
    for name, term in chosen.items():
        rows = columns.index[1:][columns["term"][1:] == name]
        test, own = fit.f_test(weights[rows]), coefficients.loc[rows]
        extra, df = _variation(scores, fixed, fit, "listener" if term.of == "clip" else "clip")
        extra, model = (weights[rows] @ matrix @ weights[rows].T for matrix in (extra, fit.covariance))
        factor, df2 = _widened(np.trace(np.linalg.solve(model, extra)) / len(rows), test["df2"], df * len(rows))
        tests.append({"term": name, "of": term.of, **test, "robust_p": fdtrc(len(rows), df2, test["f"] / factor)})
        factor, df = _widened(extra.diagonal() / model.diagonal(), own["df"], df)
        se = own["se"] * np.sqrt(factor)
        low, high = (own["estimate"] + sign * stdtrit(df, UPPER) * se for sign in (-1, 1))
        p = 2 * stdtr(df, -own["estimate"].abs() / se)
        robust.append(pd.DataFrame({"robust_low": low, "robust_high": high, "robust_p": p}))
    return Effects(pd.DataFrame(tests), coefficients.join(pd.concat(robust)), fit.variances, len(scores), skipped)


def _variation(scores: pd.DataFrame, fixed: sparse.csr_array, fit: CrossedFit, by: str) -> tuple[np.ndarray, int]:
    """What effects that vary `by` listener or clip add to the coefficients' covariance, and its degrees of freedom.

    That is the residuals' sandwich estimate with those clusters, less the one without clusters.
    """
    random = sum(effects.reindex(scores[name]).to_numpy() for name, effects in fit.effects.items())
    pulls = sparse.diags_array(scores["value"].to_numpy() - fixed @ fit.coefficients - random) @ fixed
    cluster = pd.factorize(scores[by])[0]
    sums = sparse.csr_array((np.ones(len(cluster)), (cluster, np.arange(len(cluster))))) @ pulls
    bread, df = np.linalg.inv((fixed.T @ fixed).toarray()), max(cluster.max(), 1)
    return bread @ (sums.T @ sums - pulls.T @ pulls).toarray() @ bread * (df + 1) / df, df


def _widened(added: Any, df: Any, df_added: int) -> tuple[Any, Any]:
    """The factor on a variance to which the share `added` is added, if positive, and Satterthwaite's freedom for it."""
    added = np.maximum(added, 0)
    return 1 + added, (1 + added) ** 2 / (1 / df + added**2 / df_added)


def corrected_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """`clip, n, mean, corrected, low, high, shrunk`, from the output of `listener_scores`. May raise `NoFitError`.

    `corrected` is the clip's mean once each listener's predicted bias is taken from their ratings. `shrunk` is the
    model's own prediction, which also draws a clip with few ratings towards the grand mean. The interval adds the noise
    of the clip's ratings, the doubt about its listeners' biases, and the doubt about the mean of all listeners.
    """
    if not (scores["clip"].duplicated().any() and scores["listener"].duplicated().any()):
        raise NoFitError("listeners share no clips, so their biases cannot be told from the clips' differences")
    fit = fit_crossed(scores)
    of_clips, of_listeners, noise = (fit.variances[name] for name in ("clip", "listener", "residual"))
    if math.isnan(of_clips):
        raise NoFitError("there is only one clip")
    others = scores.groupby("clip")["value"].transform("size") - 1
    evidence = 1 / (noise + of_clips * noise / (noise + others * of_clips))
    doubt = of_listeners / (1 + of_listeners * evidence.groupby(scores["listener"]).transform("sum"))
    rows = scores.assign(fair=scores["value"] - scores["listener"].map(fit.effects["listener"]), doubt=doubt)
    clips = rows.groupby("clip").agg(
        n=("value", "size"), mean=("value", "mean"), corrected=("fair", "mean"), doubt=("doubt", "mean")
    )
    variance = (noise + clips.pop("doubt")) / clips["n"] + of_listeners / len(fit.effects["listener"])
    margin = ndtri(UPPER) * np.sqrt(variance)
    return clips.assign(
        low=clips["corrected"] - margin,
        high=clips["corrected"] + margin,
        shrunk=fit.coefficients[0] + fit.effects["clip"],
    ).reset_index()


def _known(scores: pd.DataFrame, terms: Mapping[str, Term]) -> pd.DataFrame:
    for term in terms.values():
        if term.values.hasnans:
            scores = scores[term.values.reindex(scores[term.of]).notna().to_numpy()]
    return scores


def _obstacle(scores: pd.DataFrame, terms: Mapping[str, Term]) -> str:
    """Why the last of `terms` cannot join the others; empty if it can."""
    last, known = list(terms.values())[-1], _known(scores, terms)
    if len(known) < MIN_KNOWN * len(scores):
        return f"too many {last.of}s have no value"
    if any(term.values.reindex(known[term.of].unique()).nunique() < 2 for term in terms.values()):
        return "it does not vary"
    fixed, columns = _design(known, terms)
    for factor in ("clip", "listener"):
        width = sum(terms[name].of == factor for name in columns["term"][1:])
        if width and known[factor].nunique() < width + 3:
            return f"there are too few {factor}s"
    products = (fixed.T @ fixed).toarray()
    if np.linalg.matrix_rank(products, 1e-10 * len(known), hermitian=True) < len(products):
        return "it cannot be told apart from the terms in the model"
    return ""


def _design(scores: pd.DataFrame, terms: Mapping[str, Term]) -> tuple[sparse.csr_array, pd.DataFrame]:
    """The fixed effects' matrix, and what each column means. Numbers are standardised by `centre` and `unit`."""
    blocks = [sparse.csr_array(np.ones((len(scores), 1)))]
    columns = [("(intercept)", "", "", 0.0, 1.0)]
    for name, term in terms.items():
        values = term.values.reindex(scores[term.of])
        if isinstance(values.dtype, pd.CategoricalDtype):
            found = values.cat.remove_unused_categories().cat
            levels, codes = found.categories, found.codes.to_numpy()
            blocks.append(sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))[:, 1:])
            columns += [(name, level, levels[0], 0.0, 1.0) for level in levels[1:]]
        else:
            blocks.append(sparse.csr_array(((values - values.mean()) / values.std()).to_numpy()[:, np.newaxis]))
            columns.append((name, "", "", values.mean() / values.std(), values.std()))
    return sparse.hstack(blocks, format="csr"), pd.DataFrame(
        columns, columns=["term", "level", "reference", "centre", "unit"]
    )

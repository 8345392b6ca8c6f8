"""The timbre space from ratings on several terms."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from earmark_analysis.analyses.part import Part
from earmark_analysis.analyses.space_parts import report
from earmark_analysis.analyses.space_parts.fitting import MOST_CLIPS, Fit, fit_space, fit_tables
from earmark_analysis.progress import Progress, span
from earmark_analysis.report.description import Section, Text
from earmark_analysis.report.wording import count, decimal, listing
from earmark_analysis.stats.indscal import linked_sets
from earmark_analysis.stats.mds_distances import profile_distances
from earmark_analysis.stats.term_reduction import FEWEST_CLIPS

MOST_DISTANCES = 1_000_000
"""Above this many distances from single listeners, the space is fitted to the means."""
TITLE = "Timbre space"


def space_from_terms(
    scores: pd.DataFrame,
    attributes: pd.DataFrame,
    dressing: report.Dressing,
    *,
    scales: Mapping[str, tuple[float, float]],
    per_listener: bool,
    dimensions: int,
    seed: int,
    progress: Progress,
) -> Part:
    """`scores` has a column for each term and is indexed by listener and clip; `attributes` holds numbers by clip."""
    terms, rated = len(scores.columns), scores.index.get_level_values("clip").nunique()
    fewest = math.ceil(0.75 * terms)  # with fewer, a listener's weights would show which terms they lack
    widths = _widths(scores, scales)
    scores = scores / widths
    means = scores.groupby(level="clip").mean()
    # Two clips that each have over half of the terms share at least one, so all such clips are linked.
    means = means[means.count(axis=1) > terms / 2]
    if len(means) > MOST_CLIPS:
        return _without(f"it is made for up to {MOST_CLIPS:,} clips, and there are {len(means):,}")
    if len(means) < FEWEST_CLIPS:
        return _without(f"it needs {FEWEST_CLIPS} clips that were rated on over half of the terms")
    if not (means.std() > 1e-12).any():
        return _without("all clips have the same mean ratings")
    scores = scores[scores.index.get_level_values("clip").isin(means.index)]
    singly, obstacle = _listener_distances(scores, len(means), fewest) if per_listener else (None, "")

    def fit(pairs: pd.DataFrame, start: float) -> Fit:
        variables, part = {"term": means, "attribute": attributes}, span(progress, start, start + 0.5)
        return fit_space(pairs, variables, dimensions=dimensions, most=terms, seed=seed, progress=part)

    of_means = fit(profile_distances(pd.concat({"mean": means}, names=["listener"])), 0)
    lead = of_means if singly is None else fit(singly, 0.5)
    findings = report.findings("The timbre space", lead, dressing.labels)
    notes, tables, curves = [], fit_tables(lead), {"Mean ratings": of_means.stress}
    if lead is not of_means:
        curves = {"Each listener": lead.stress} | curves
        tables["space_from_means"] = fit_tables(of_means)["space"]
        tables["stress"]["stress_from_means"] = of_means.stress.to_numpy()
        alike = np.corrcoef(pdist(lead.space.coordinates), pdist(of_means.space.coordinates))[0, 1]
        notes.append(
            f"It is fitted to each listener's own distances. A space from the mean ratings has a stress of "
            f"{decimal(of_means.space.stress, 3)} (averaging lowers it), and its distances correlate with "
            f"these at r = {decimal(alike)}. It is in tables/space_from_means.csv."
        )
        if absent := sorted(set(scores.index.unique("listener")) - set(lead.space.weights.index)):
            notes.append(f"Left out, as their ratings never vary or cover too few terms: {listing(absent)}.")
    else:
        notes.append(
            f"It is fitted to the mean ratings{obstacle and f', as {obstacle}'}, so listeners have no weights."
        )
    if terms <= dimensions:
        findings[0] += " With as many dimensions as terms, it shows the terms and does not summarise them."
    if len(means) < rated:
        notes.append(f"Left out, as rated on half of the terms or fewer: {count(rated - len(means), 'clip')}.")

    source = "each listener's ratings" if lead is not of_means else "their mean ratings"
    method = f"Distances between clips were the Euclidean distances between {source} on the {terms} terms"
    if widths.nunique() > 1:
        method += ", each divided by the width of its scale"
    if (means if singly is None else scores[scores.count(axis=1) >= fewest]).isna().any(axis=None):
        method += ", taken over the terms that both clips had and rescaled to the full number"
    methods = [f"{method}.", *report.methods([lead])]
    if lead is not of_means:
        if (scores.count(axis=1) < fewest).any():
            methods.insert(1, "A listener's clip counted only with ratings on three quarters of the terms.")
        methods.append("For comparison, the distances between mean ratings were scaled too.")
    blocks = [Text(" ".join([*findings, *notes])), *report.blocks("space", "The timbre space", lead, dressing, curves)]
    return Part(
        findings=findings,
        sections=[Section(TITLE, blocks)],
        methods=methods,
        tables=tables,
        record={"Space": f"{count(len(lead.dimensions), 'dimension')}, from {source.replace('their ', '')}"},
    )


def _without(reason: str) -> Part:
    return Part(sections=[Section(TITLE, [Text(f"There is no timbre space, as {reason}.")])])


def _widths(scores: pd.DataFrame, scales: Mapping[str, tuple[float, float]]) -> pd.Series:
    """What each term is divided by, so that a longer scale weighs no more. Undeclared ones must differ threefold."""
    if all(term in scales for term in scores):
        return pd.Series({term: scales[term][1] - scales[term][0] or 1.0 for term in scores})
    seen = (scores.max() - scores.min()).where(lambda width: width > 0)
    return seen.fillna(1) if seen.max() > 3 * seen.min() else pd.Series(1.0, scores.columns)


def _listener_distances(scores: pd.DataFrame, clips: int, fewest: int) -> tuple[pd.DataFrame | None, str]:
    """Each listener's distances, or else why they cannot be used."""
    scores = scores[scores.count(axis=1) >= fewest]
    heard = scores.groupby(level="listener").size()
    if (heard * (heard - 1) / 2).sum() > MOST_DISTANCES:
        return None, f"single listeners give over {MOST_DISTANCES:,} distances"
    if (heard > 1).sum() < 2:
        return None, "fewer than two listeners rated several clips on most terms"
    pairs = profile_distances(scores, fewest)
    pairs = pairs[pairs.groupby("listener")["value"].transform("max") > 0]
    sets = linked_sets(pairs) if pairs["listener"].nunique() > 1 else pd.Series(dtype=int)
    if len(sets) < clips or sets.max() > 1:
        return None, "the listeners' own distances do not link all the clips"
    if len(pairs.drop_duplicates(["clip", "other"])) < clips * (clips - 1) / 4:
        return None, "most pairs of clips were never rated by one listener"
    return pairs, ""

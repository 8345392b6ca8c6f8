"""Labels from ratings: each clip's mean, its place on a Thurstone scale, or its side of a cut."""

import math
from collections.abc import Collection

import pandas as pd

from earmark_analysis.analyses.category_parts.scaling import NAMES, scale_term
from earmark_analysis.analyses.reliability_parts.results import question_reliability
from earmark_analysis.errors import InputError
from earmark_analysis.learning.examples import Target
from earmark_analysis.learning.targets.labels import Labels, left_out
from earmark_analysis.learning.targets.panel import Kept, Panel
from earmark_analysis.learning.targets.wanted import Wanted
from earmark_analysis.report.wording import count, decimal
from earmark_analysis.stats.classes import listener_accuracy, two_classes, usual_max_sd
from earmark_analysis.stats.ratings import clip_means, listener_scores
from earmark_analysis.stats.screening import agreement_with_others, responses
from earmark_analysis.stats.thurstone_model import tally

_SPARSE = {"icc2k": "ICC(2,k)", "icc1k": "ICC(1,k)"}


def rating_labels(
    panel: Panel, question: str, wanted: Wanted, usable: Collection[str], seed: int, *, draft: bool
) -> Labels:
    """Labels are made from all the rated clips, as in the report. What listeners reach is on the `usable` ones."""
    kept, cut = panel.ratings(question), None
    scores = listener_scores(kept.answers)
    if wanted.labels == "classes":
        table, notes, cut = _classes(panel, question, kept, wanted, seed)
    elif wanted.labels == "scale" and not draft:
        table, notes = _scale(panel, question, kept)
    else:
        if wanted.labels == "scale":
            tally(kept.answers)  # refuses ratings that are no categories
        table = clip_means(scores).set_index("clip")[["mean", "sd", "n"]]
        table, notes = table.assign(label=table["mean"]), [f"Labels are the mean ratings of {kept.who}."]
    scores = scores[scores["clip"].isin(table.index) & scores["clip"].isin(usable)]
    if draft or scores.empty:
        return Labels(table, Target(question, tuple(notes)))
    one_listener = _one_listener(scores) if cut is None else listener_accuracy(scores, cut)
    ceiling, said = _ceiling(scores)
    return Labels(table, Target(question, (*notes, *kept.notes, *said), panel.notice, one_listener, ceiling))


def _scale(panel: Panel, question: str, kept: Kept) -> tuple[pd.DataFrame, list[str]]:
    fit = scale_term(question, kept.answers, panel.scales.get(question), dispersion=panel.dispersion).lead
    if not fit.defined:
        raise InputError(f"The Thurstone scale of “{question}” is undefined, as {fit.note}. Use the mean rating.")
    clips = fit.clips.set_index("clip")
    placed = int(clips["placed"].sum())
    notes = [f"Labels are values on the Thurstone scale ({NAMES[fit.method]}) of the ratings of {kept.who}."]
    notes += [f"{count(placed, 'clip')} that everyone rated at an end had to be placed on it."] * bool(placed)
    notes += left_out(clips.index[clips["value"].isna()].tolist(), "without a value on the scale")
    return clips[["n", "low", "high"]].assign(label=clips["value"]).dropna(subset="label"), notes


def _classes(
    panel: Panel, question: str, kept: Kept, wanted: Wanted, seed: int
) -> tuple[pd.DataFrame, list[str], float]:
    given = pd.to_numeric(panel.answers.loc[panel.answers["question"] == question, "value"], errors="coerce")
    usual = usual_max_sd(*panel.scales.get(question, (given.min(), given.max())))
    max_sd = wanted.max_sd or panel.max_sd.get(question, usual) or math.inf
    cut = panel.cuts.get(question) if wanted.cut is None else wanted.cut
    classes = two_classes(kept.answers, cut=cut, max_sd=max_sd, seed=seed)
    origin = "the dip in the density of clip means" if classes.proposed else "the cut that was given"
    if classes.silverman_p is not None:
        origin += f" (Silverman's test against one mode: p = {classes.silverman_p:.2g})"
    notes = [
        f"Labels come from the mean ratings of {kept.who}: “high” above {classes.cut:.4g}, {origin}, and otherwise "
        "“low”.",
        *left_out(classes.dropped, f"with an SD of {max_sd:g} or more"),
    ]
    notes += ["No clip was left out for the SD of its ratings."] * (not classes.dropped)
    table = classes.clips.set_index("clip")
    return table.drop(columns="high").assign(label=table["high"].map({True: "high", False: "low"})), notes, classes.cut


def _one_listener(scores: pd.DataFrame) -> float | None:
    """The mean over listeners of the r between their ratings and the others' mean."""
    agreement = agreement_with_others(responses(scores.assign(question="")), numeric=True)["agreement"].dropna()
    return float(agreement.mean()) if len(agreement) else None


def _ceiling(scores: pd.DataFrame) -> tuple[float | None, list[str]]:
    found = question_reliability("", scores, 0.9)
    value = found.estimates[found.basis].value
    if not value > 0:
        return None, ["The reliability of the mean ratings is undefined or not above 0, so there is no ceiling."]
    if found.basis not in _SPARSE:
        return math.sqrt(value), []
    return math.sqrt(value), [
        f"Listeners share too few clips for alpha, so {_SPARSE[found.basis]} = {decimal(value, 3)} stands in for it "
        "in the ceiling."
    ]

"""The analysis of clips graded on terms: Thurstone scales, the terms' reduction and a timbre space."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import pandas as pd

from earmark_analysis.analyses.assembly import whole_report
from earmark_analysis.analyses.category_parts.exclusions import everyone_part, main_figures
from earmark_analysis.analyses.category_parts.report import scales_part
from earmark_analysis.analyses.category_parts.scaling import TermScales, scale_term
from earmark_analysis.analyses.colouring import colouring, listener_colouring, numeric_attributes
from earmark_analysis.analyses.effects_parts.attributes import clip_attributes
from earmark_analysis.analyses.inputs import by_question, clips_part, in_order, numeric_answers
from earmark_analysis.analyses.part import Part, stacked
from earmark_analysis.analyses.rating_parts.results import check_scale
from earmark_analysis.analyses.registry import register
from earmark_analysis.analyses.reliability import TARGET, Reliability, assess_reliability
from earmark_analysis.analyses.screening import screen
from earmark_analysis.analyses.space_parts.fitting import check_dimensions
from earmark_analysis.analyses.space_parts.from_terms import space_from_terms
from earmark_analysis.analyses.space_parts.report import Dressing
from earmark_analysis.analyses.term_parts.pruning import Limits, pruning_part, term_labels
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, silent, span
from earmark_analysis.report.description import Report
from earmark_analysis.report.wording import listing
from earmark_analysis.stats.ratings import clip_means
from earmark_analysis.stats.screening import Decision
from earmark_analysis.stats.term_reduction import OPPOSITE_BELOW, PRUNE_ABOVE, term_correlations


@register("categories")
def analyze_categories(
    answers: pd.DataFrame,
    *,
    clips: pd.DataFrame | None = None,
    title: str = "Listening test: successive categories",
    scales: Mapping[str, tuple[float, float]] | None = None,
    labels: Mapping[str, str] | None = None,
    dispersion: bool = False,
    exclude_distant: int = 0,
    prune_above: float = PRUNE_ABOVE,
    opposite_below: float = OPPOSITE_BELOW,
    distances: Literal["listeners", "means"] = "listeners",
    dimensions: int = 3,
    audio: Callable[[str], Sound] | None = None,
    target_reliability: float = TARGET,
    attribute: str | None = None,
    groups: Sequence[str] | None = None,
    decisions: Mapping[str, Decision] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Analyse a long table with `listener, clip, question, value`: the term, and the category as any ordered number.

    `scales` holds each term's lowest and highest category, and `labels` the name to show for it. `dispersion` gives
    each clip an SD of its own in the maximum-likelihood fit. `exclude_distant` leaves out that many listeners from
    each term, and `decisions` override it. Terms are pruned above r = `prune_above` and paired as opposites below
    `opposite_below`. The timbre space has `dimensions`, and takes its `distances` from each listener's ratings or
    from their means; `audio` gives a clip's sound by name, so that its point plays. Clips are coloured by `attribute`
    and listeners by the first of `groups`.
    """
    if distances not in ("listeners", "means"):
        raise InputError(f"Distances cannot come from “{distances}”. Choose “listeners” or “means”.")
    check_dimensions(dimensions)
    limits, ends = Limits(prune_above, opposite_below), scales or {}
    answers = _graded(answers, ends)
    rated = set(answers.dropna(subset="value")["question"])
    names = term_labels([*(name for name in ends if name in rated), *in_order(rated - set(ends))], labels or {})
    attributes, warnings = clip_attributes(answers["clip"], clips)
    if unrated := sorted({*answers["question"], *ends} - rated):
        warnings.append(f"There are no ratings for {listing(unrated)}.")

    panels: dict[int, dict[str, TermScales]] = {}  # by their number of answers: the kept listeners, then everyone

    def scaled(panel: pd.DataFrame) -> dict[str, TermScales]:
        if len(panel) not in panels:
            by_term, start = by_question(panel), 0.2 * len(panels)
            found = panels[len(panel)] = {}
            for name, label in names[names.index.isin(by_term)].items():
                progress(start + 0.2 * len(found) / len(by_term), f"Scaling “{label}”")
                found[str(name)] = scale_term(label, by_term[name], ends.get(str(name)), dispersion=dispersion)
        return panels[len(panel)]

    screening = screen(
        answers,
        decisions=decisions,
        exclude_distant=exclude_distant,
        main_figures=lambda panel: main_figures(panel, scaled(panel)),
        labels=names.to_dict(),
    )
    if not (terms := scaled(screening.answers)):
        raise InputError("The listeners who are kept gave no ratings. Keep more of them.")
    progress(0.4, "Assessing reliability")
    reliability = assess_reliability(screening.answers, target_reliability=target_reliability, labels=names.to_dict())
    scored = {name: reliability.questions[name].scores for name in terms}
    scores = stacked(scored, lambda rows: rows).pivot(index=["listener", "clip"], columns="question", values="value")
    means = scores.groupby(level="clip").mean()
    colours = colouring(attributes, attribute, means)

    results = [
        scales_part(terms, colours, dispersion=dispersion),
        clips_part(stacked(scored, clip_means), answers, clips),
        _reduction(means, names[list(terms)], reliability, limits),
    ]
    if len(terms) > 1:
        space = space_from_terms(
            scores,
            numeric_attributes(attributes),
            Dressing(colours, listener_colouring(answers, groups), audio, names.to_dict()),
            scales=ends,
            per_listener=distances == "listeners",
            dimensions=dimensions,
            seed=seed,
            progress=span(progress, 0.55, 1),
        )
        results.append(space)
    checks = [screening, *([everyone_part(terms, scaled(answers))] if screening.excluded else []), reliability]
    progress(1.0, "Analysed")
    return whole_report(
        "categories", title, answers, clips, results=results, checks=checks, warnings=warnings, seed=seed
    )


def _graded(answers: pd.DataFrame, ends: Mapping[str, tuple[float, float]]) -> pd.DataFrame:
    answers = numeric_answers(answers)
    if "other" in answers and answers["other"].fillna("").ne("").any():
        raise InputError("These answers compare two clips (the column “other”). Use “dissimilarity” or “pairs”.")
    for name, rows in by_question(answers).items():
        if name in ends:
            check_scale(name, rows, ends[name])
    return answers


def _reduction(means: pd.DataFrame, labels: pd.Series, reliability: Reliability, limits: Limits) -> Part:
    matrix = term_correlations(means[labels.index])
    found = {name: reliability.questions[name] for name in labels.index}
    terms = pd.DataFrame({"label": labels, "sd": means.std()}, labels.index)
    terms["reliability"] = [question.estimates[question.basis].value for question in found.values()]
    merit = "reliability" if terms["reliability"].notna().any() else "the spread of their ratings"
    preferred = terms.round(9).sort_values(["reliability", "sd", "term"], ascending=[False, False, True]).index
    part = pruning_part(matrix, preferred.tolist(), labels, limits, noun="term", merit=merit, basis="mean ratings")
    return replace(part, tables={"terms": part.terms.join(terms).reset_index()} | part.tables)

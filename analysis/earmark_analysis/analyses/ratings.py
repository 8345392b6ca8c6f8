"""The analysis of ratings: clip means, reliability, two classes, comparisons and effects."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from earmark_analysis.analyses import inputs
from earmark_analysis.analyses.effects import compare_means, estimate_effects
from earmark_analysis.analyses.effects_parts.attributes import clip_attributes
from earmark_analysis.analyses.effects_parts.correction import correct_for_bias
from earmark_analysis.analyses.effects_parts.terms import find_terms
from earmark_analysis.analyses.part import Part, assemble, stacked
from earmark_analysis.analyses.rating_parts.classes import classes_part
from earmark_analysis.analyses.rating_parts.comparisons import compare_items
from earmark_analysis.analyses.rating_parts.correlations import correlate_questions
from earmark_analysis.analyses.rating_parts.items import Items, find_items, leading_question
from earmark_analysis.analyses.rating_parts.means import means_part
from earmark_analysis.analyses.rating_parts.results import Settings, analyze_question, check_scale, with_holm
from earmark_analysis.analyses.registry import register
from earmark_analysis.analyses.reliability import TARGET, assess_reliability
from earmark_analysis.analyses.screening import screen
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, silent
from earmark_analysis.report.description import Report
from earmark_analysis.report.record import versions
from earmark_analysis.report.wording import listing
from earmark_analysis.stats.classes import usual_max_sd
from earmark_analysis.stats.ratings import clip_means, listener_scores
from earmark_analysis.stats.screening import Decision


@register("rating")
def analyze_ratings(
    answers: pd.DataFrame,
    *,
    clips: pd.DataFrame | None = None,
    title: str = "Listening test: ratings",
    scales: Mapping[str, tuple[float, float]] | None = None,
    cuts: Mapping[str, float] | None = None,
    max_sd: Mapping[str, float | None] | None = None,
    item_by: str | None = None,
    attribute: str | None = None,
    groups: Sequence[str] | None = None,
    effects: Sequence[str] | None = None,
    target_reliability: float = TARGET,
    exclude_distant: int = 0,
    decisions: Mapping[str, Decision] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Analyse a long table with `listener, clip, question, value`. A NaN value is a missing answer.

    - `clips` holds the clips' attributes. `attribute` is the one that colours plots and is compared first; by default,
      the one that explains the clip means best.
    - `scales`, `cuts` and `max_sd` are by question: the ends of the scale, the rating that divides two classes, and the
      SD limit. That is 2, or a fifth of a scale wider than 20; None or infinity keeps all clips.
    - `item_by` is an attribute, such as `piano`, whose values are compared and have a clip for each question. It is
      recognised where the clips table leaves no doubt.
    - `groups` names the columns of `answers` that group listeners; see `listener_groups`. `effects` names the
      attributes and groups in the mixed model; by default, the first four of each, groupings before numbers.
    - `target_reliability` is the reliability for which the number of listeners needed is given.
    - `exclude_distant` and `decisions` exclude listeners; see `screen`.
    """
    answers = inputs.numeric_answers(answers)
    if "other" in answers and answers["other"].fillna("").ne("").any():
        raise InputError("These answers compare two clips (the column “other”), so they are not ratings of one clip.")
    scales, cuts, max_sd = scales or {}, cuts or {}, max_sd or {}
    settings = {
        name: _settings(name, rows, scales.get(name), cuts.get(name), max_sd)
        for name, rows in inputs.by_question(answers).items()
    }
    rated = answers.dropna(subset="value")[["question", "clip"]].drop_duplicates()
    attributes, warnings = clip_attributes(rated["clip"], clips)
    if unrated := sorted({*answers["question"], *scales, *cuts, *max_sd} - set(settings)):
        warnings.append(f"There are no ratings for {listing(unrated)}.")
    items = find_items(rated, attributes, item_by)

    progress(0.0, "Screening the listeners")
    screening = screen(
        answers,
        decisions=decisions,
        exclude_distant=exclude_distant,
        main_figures=lambda rows: _main_figures(rows, settings, items, attributes, seed),
    )
    results = {}
    for done, (name, rows) in enumerate(inputs.by_question(screening.answers).items()):
        progress(0.1 + 0.4 * done / len(settings), f"Analysing “{name}”")
        results[name] = analyze_question(name, rows, settings[name], seed)
    results = with_holm(results)
    scores = {name: result.scores for name, result in results.items()}
    table = stacked(results, lambda result: result.clips)
    if screening.excluded:
        everyone = stacked(inputs.by_question(answers), lambda rows: clip_means(listener_scores(rows)))
        screening = replace(screening, tables=screening.tables | {"clips_all_listeners": everyone})

    progress(0.5, "Measuring reliability")
    reliability = assess_reliability(screening.answers, target_reliability=target_reliability)
    progress(0.7, "Comparing attributes and groups")
    listeners = inputs.listener_groups(screening.answers, groups)
    terms = find_terms(table, attributes, listeners, items.attribute, attribute, effects)
    colours = terms.found[terms.lead].values if terms.lead else None
    by_item = items.scores(stacked(scores, lambda rows: rows), attributes)

    opening = inputs.opening(answers, clips, warnings + terms.warnings)
    means = means_part(results, table, colours, brief=bool(items.attribute))
    classes = classes_part(results, quiet=bool(items.attribute) and not cuts)
    compared = [compare_items(by_item, items), correlate_questions(by_item, items.noun)]
    modelled = [compare_means(scores, terms), estimate_effects(scores, terms), correct_for_bias(scores)]
    record = {"Analysis": "rating", **_record(settings), "Items": items.attribute, "Leading attribute": terms.lead}
    record |= {"Effects": ", ".join(terms.named or ()), "Seed": str(seed)}
    parts = [Part(record={key: value for key, value in record.items() if value}), opening]
    parts += [replace(means, sections=[]), inputs.clips_part(table, answers, clips)]  # the tall figure comes later
    described = [reliability, classes, Part(sections=means.sections)]
    parts += [*compared, *described] if items.attribute else [*described, *compared]
    parts += [*modelled, screening, Part(record=versions("numpy", "scipy", "pandas", "matplotlib"))]
    progress(1.0, "Analysed")
    methods = [[opening, screening, means, reliability], [classes], [*compared, *modelled]]
    return assemble(title, inputs.simulation_notice(answers), parts, methods)


def _settings(
    name: str,
    answers: pd.DataFrame,
    scale: tuple[float, float] | None,
    cut: float | None,
    max_sd: Mapping[str, float | None],
) -> Settings:
    if scale:
        check_scale(name, answers, scale)
    low, high = scale or (answers["value"].min(), answers["value"].max())
    limit = max_sd.get(name, usual_max_sd(low, high))
    return Settings(scale, cut, None if limit == math.inf else limit)


def _main_figures(
    answers: pd.DataFrame, settings: dict[str, Settings], items: Items, attributes: pd.DataFrame, seed: int
) -> dict[str, float]:
    figures: dict[str, float] = {}
    for name, rows in inputs.by_question(answers).items():
        result = analyze_question(name, rows, settings[name], seed)
        own = {"Mean rating": result.scores["value"].mean(), "Cronbach's alpha": result.before.value.value}
        if items.attribute and name == leading_question(settings):
            means = result.scores.groupby(result.scores["clip"].map(attributes[items.attribute]))["value"].mean()
            own |= {f"Mean of {item}": mean for item, mean in means.items()}
        elif not items.attribute and len(settings) == 1:
            own |= {"Clips kept": len(result.kept), "Alpha on the clips kept": result.after.value.value}
            own |= {} if result.density.cut is None else {"Proposed cut": result.density.cut}
        figures |= {f"{name}: " * (len(settings) > 1) + label: value for label, value in own.items()}
    return figures


def _record(settings: dict[str, Settings]) -> dict[str, str]:
    def describe(values: list[str]) -> str:
        if len(set(values)) == 1:
            return values[0]
        return "; ".join(f"{name}: {value}" for name, value in zip(settings, values, strict=True))

    return {
        "Scale": describe(["{:g} to {:g}".format(*s.scale) if s.scale else "not given" for s in settings.values()]),
        "SD limit": describe(["none" if s.max_sd is None else str(s.max_sd) for s in settings.values()]),
        "Cut": describe(["not given" if s.cut is None else str(s.cut) for s in settings.values()]),
    }

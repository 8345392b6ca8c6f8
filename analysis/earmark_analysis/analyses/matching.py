"""The analysis of loudness matching: the gain that makes each clip as loud as the reference."""

from collections.abc import Mapping, Sequence

import pandas as pd

from earmark_analysis.analyses import inputs
from earmark_analysis.analyses.effects import compare_means
from earmark_analysis.analyses.effects_parts.attributes import clip_attributes
from earmark_analysis.analyses.effects_parts.figures import MOST_SERIES, dot_plot
from earmark_analysis.analyses.effects_parts.terms import find_terms
from earmark_analysis.analyses.part import INTERVAL, Part, assemble, shown, stacked
from earmark_analysis.analyses.rating_parts.mean_figures import MOST_NAMED
from earmark_analysis.analyses.registry import register
from earmark_analysis.analyses.reliability import TARGET, assess_reliability
from earmark_analysis.analyses.screening import screen
from earmark_analysis.progress import Progress, silent
from earmark_analysis.report.description import Block, Report, Section, Table
from earmark_analysis.report.record import versions
from earmark_analysis.report.wording import count, decimal
from earmark_analysis.stats.ratings import clip_means, listener_scores
from earmark_analysis.stats.screening import Decision


@register("matching")
def analyze_matching(
    answers: pd.DataFrame,
    *,
    clips: pd.DataFrame | None = None,
    title: str = "Listening test: loudness matching",
    attribute: str | None = None,
    groups: Sequence[str] | None = None,
    target_reliability: float = TARGET,
    exclude_distant: int = 0,
    decisions: Mapping[str, Decision] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Analyse a long table in which `value` is the gain, in dB, that made `clip` as loud as the reference.

    The table `gains` is `clip, n, gain_db, low, high, sd, median_db, question`: the mean over `n` listeners, in dB,
    with Student's 95% interval. The options are those of `analyze_ratings`. Nothing is random, so `seed` has no effect.
    """
    answers = inputs.numeric_answers(answers)
    attributes, warnings = clip_attributes(answers.dropna(subset="value")["clip"], clips)
    progress(0.0, "Screening the listeners")
    screening = screen(answers, decisions=decisions, exclude_distant=exclude_distant, main_figures=_main_figures)
    progress(0.5, "Averaging the gains")
    scores = _scores(screening.answers)
    means = stacked(scores, _means)
    listeners = inputs.listener_groups(screening.answers, groups)
    terms = find_terms(means, attributes, listeners, None, attribute, None)

    opening, gains = inputs.opening(answers, clips, warnings + terms.warnings, "setting"), _gains(means)
    reliability = assess_reliability(screening.answers, target_reliability=target_reliability)
    compared = compare_means(scores, terms, "gain (dB)")
    first, last = Part(record={"Analysis": "matching"}), Part(record=versions("numpy", "scipy", "pandas", "matplotlib"))
    parts = [first, opening, gains, compared, reliability, screening, last]
    progress(1.0, "Analysed")
    return assemble(
        title, inputs.simulation_notice(answers), parts, [[opening, screening, gains, compared, reliability]]
    )


def _scores(answers: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {question: listener_scores(rows) for question, rows in inputs.by_question(answers).items()}


def _means(scores: pd.DataFrame) -> pd.DataFrame:
    return clip_means(scores).assign(median_db=scores.groupby("clip")["value"].median().to_numpy())


def _main_figures(answers: pd.DataFrame) -> dict[str, float]:
    means = stacked(_scores(answers), clip_means)
    names = means["question"] + ": " + means["clip"] if answers["question"].nunique() > 1 else means["clip"]
    return dict(zip("Gain (dB) of " + names, means["mean"], strict=True))


def _gains(means: pd.DataFrame) -> Part:
    ordered = means.sort_values("mean", ascending=False, kind="stable")
    least, most = (f"{decimal(row['mean'], 1)} dB (“{row['clip']}”)" for _, row in ordered.iloc[[-1, 0]].iterrows())
    findings = [
        f"To match the reference, clips need gains from {least} to {most}."
        if len(means) > 1
        else f"The gain is {most}."
    ]
    margins = (means["high"] - means["mean"]).dropna()
    if len(margins):
        clear = int(((means["low"] > 0) | (means["high"] < 0)).sum())
        findings.append(
            f"A typical gain is known to within {decimal(margins.median(), 1)} dB. The 95% interval excludes 0 dB for "
            f"{clear:,} of {count(len(means), 'clip')}."
        )
    if single := len(means) - len(margins):
        findings.append(f"With one listener, and so with no interval: {count(single, 'clip')}.")

    blocks: list[Block] = []
    if means["clip"].nunique() <= MOST_NAMED and means["question"].nunique() <= MOST_SERIES:
        caption = "Each clip's gain, with its 95% interval. A clip that needs a positive gain sounded too quiet."
        blocks.append(dot_plot("gains", caption, means.rename(columns={"clip": "level"}), "", "Gain (dB)", mark=0))
    headings = {"question": "Question", "clip": "Clip", "n": "Listeners", "mean": "Gain", **INTERVAL, "sd": "SD"}
    blocks.append(Table("The gains, in dB.", shown(ordered, headings | {"median_db": "Median"}), "gains"))
    table = means.rename(columns={"mean": "gain_db"})
    return Part(
        findings=findings,
        sections=[Section("Gains", blocks)],
        methods=["Each clip's gain is the mean of its listeners' settings in dB, with Student's 95% interval."],
        tables={"gains": table[["clip", "n", "gain_db", "low", "high", "sd", "median_db", "question"]]},
    )

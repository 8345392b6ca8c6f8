"""The analysis of ratings: clip means, reliability, and the cut between two classes."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from earmark_analysis.analyses.inputs import named_answers, simulation_notice, spelling_warnings, with_attributes
from earmark_analysis.analyses.rating_parts import findings, methods, sections, tables
from earmark_analysis.analyses.rating_parts.results import QuestionResult, analyze_question, with_holm
from earmark_analysis.analyses.registry import register
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, silent
from earmark_analysis.report.description import Report
from earmark_analysis.report.record import table_hash, versions
from earmark_analysis.report.wording import listing
from earmark_analysis.stats.classes import MAX_SD
from earmark_analysis.tables.answers import COLUMNS


@register("rating")
def analyze_ratings(
    answers: pd.DataFrame,
    *,
    clips: pd.DataFrame | None = None,
    title: str = "Listening test: ratings",
    scales: Mapping[str, tuple[float, float]] | None = None,
    cuts: Mapping[str, float] | None = None,
    max_sd: Mapping[str, float] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Analyse a long table with `listener, clip, question, value`. A NaN value is a missing answer.

    `clips` adds attributes to the table of clip means. The mappings are by question: `scales` holds the ends of the
    scale, `cuts` the rating that divides two classes, and `max_sd` the SD limit, which is 2 unless given; infinity
    keeps all clips.
    """
    answers = _ratings(answers)
    scales, cuts, max_sd = scales or {}, cuts or {}, max_sd or {}
    rated = set(answers.dropna(subset="value")["question"])
    groups = [(str(name), rows) for name, rows in answers.groupby("question", sort=False) if name in rated]
    results = []
    for done, (name, rows) in enumerate(groups):
        progress(done / len(groups), f"Analysing “{name}”")
        limit = max_sd.get(name, MAX_SD)
        results.append(
            analyze_question(
                name,
                rows,
                scale=scales.get(name),
                cut=cuts.get(name),
                max_sd=None if limit == math.inf else limit,
                seed=seed,
            )
        )
    results = with_holm(results)

    warnings = spelling_warnings(answers)
    if unrated := sorted({*answers["question"], *scales, *cuts, *max_sd} - rated):
        warnings.append(f"There are no ratings for {listing(unrated)}.")
    report_tables = tables.all_tables(results, answers)
    record = {"Analysis": "rating", **_settings(results), "Seed": str(seed)}
    record["Answers (SHA-256)"] = table_hash(answers[COLUMNS])
    if clips is not None:
        report_tables["clips"], unmatched = with_attributes(report_tables["clips"], clips)
        warnings += unmatched
        record["Clips table (SHA-256)"] = table_hash(clips)

    notice = simulation_notice(answers)
    progress(1.0, "Analysed")
    return Report(
        title=title,
        notice=notice,
        findings=findings.findings(results, answers),
        sections=sections.all_sections(results, report_tables, warnings),
        methods=methods.paragraphs(results, answers, simulated=bool(notice)),
        tables=report_tables,
        record=record | versions("numpy", "scipy", "pandas", "matplotlib"),
    )


def _ratings(answers: pd.DataFrame) -> pd.DataFrame:
    answers = named_answers(answers)
    if "other" in answers and answers["other"].fillna("").ne("").any():
        raise InputError("These answers compare two clips (the column “other”), so they are not ratings of one clip.")
    values = pd.to_numeric(answers["value"], errors="coerce").astype(float)
    bad = answers[answers["value"].notna() & ~np.isfinite(values)]
    if len(bad):
        listener, clip, value = bad.iloc[0][["listener", "clip", "value"]]
        raise InputError(f"The rating “{value}” of “{clip}” by “{listener}” is not a number. Correct or remove it.")
    if values.isna().all():
        raise InputError("Every value is empty, so there are no ratings to analyse.")
    return answers.assign(value=values)


def _settings(results: list[QuestionResult]) -> dict[str, str]:
    def describe(label: str, values: list[str]) -> tuple[str, str]:
        if len(set(values)) == 1:
            return label, values[0]
        return label, "; ".join(f"{result.name}: {value}" for result, value in zip(results, values, strict=True))

    return dict(
        [
            describe("Scale", ["{:g} to {:g}".format(*r.scale) if r.scale else "not given" for r in results]),
            describe("SD limit", ["none" if r.max_sd is None else str(r.max_sd) for r in results]),
            describe("Cut", ["not given" if r.given_cut is None else str(r.given_cut) for r in results]),
        ]
    )

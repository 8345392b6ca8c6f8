"""Screening of listeners by the terms that they marked."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from earmark_analysis.analyses.inputs import truths
from earmark_analysis.analyses.screening import Screening, screen
from earmark_analysis.analyses.term_parts.clustering import cluster_terms
from earmark_analysis.analyses.term_parts.marks import CELL
from earmark_analysis.stats.screening import Decision

MOST_TERMS = 32
"""Agreement is measured on this many of the most frequent terms: the rest add mostly shared zeros."""


def screen_marks(
    answers: pd.DataFrame, marks: pd.DataFrame, labels: pd.Series, decisions: Mapping[str, Decision] | None
) -> tuple[Screening, pd.DataFrame]:
    """Screen on one answer, 1 or 0, for each listener, clip and term. Also returns the kept listeners' `marks`."""
    frequent = marks.mean().sort_values(ascending=False, kind="stable").index[:MOST_TERMS]
    rows = marks[frequent].melt(var_name="other", ignore_index=False).assign(question="terms")
    trials = [answers[name] for name in CELL]
    if "too_fast" in answers:
        rows = rows.join(truths(answers["too_fast"]).groupby(trials).any())
    if "response_ms" in answers:
        rows = rows.join(pd.to_numeric(answers["response_ms"], errors="coerce").groupby(trials).min())

    def marks_of(panel: pd.DataFrame) -> pd.DataFrame:
        return marks[marks.index.get_level_values("listener").isin(panel["listener"].unique())]

    def main_figures(panel: pd.DataFrame) -> dict[str, float]:
        own = marks_of(panel)
        return {
            "Terms marked for a clip": own.sum(axis=1).mean(),
            "Clusters by silhouette": len(cluster_terms(own, clusters=None, most_frequent=None).representatives),
            **{f"Share of trials, “{labels[term]}”": own[term].mean() for term in frequent[:5]},
        }

    screening = screen(rows.reset_index(), decisions=decisions, main_figures=main_figures)
    which = "term" if len(frequent) == len(labels) else f"of the {MOST_TERMS} most frequent terms"
    methods = [f"For screening, each {which} counted as an answer of 1 or 0 for each clip.", *screening.methods]
    return replace(screening, methods=methods), marks_of(screening.answers)

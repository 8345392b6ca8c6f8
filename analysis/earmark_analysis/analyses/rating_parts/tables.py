"""The tidy tables of the ratings report."""

from collections.abc import Callable
from dataclasses import asdict

import pandas as pd

from earmark_analysis.analyses.rating_parts.results import QuestionResult
from earmark_analysis.stats.ratings import repeat_consistency


def all_tables(results: list[QuestionResult], answers: pd.DataFrame) -> dict[str, pd.DataFrame]:
    def stacked(make: Callable[[QuestionResult], pd.DataFrame]) -> pd.DataFrame:
        parts = {result.name: make(result) for result in results}
        return pd.concat(parts, names=["question", None]).reset_index(level=0).reset_index(drop=True)

    tables = {
        "clips": stacked(lambda result: result.clips),
        "reliability": stacked(_reliability),
        "listeners": _listeners(answers),
        "alpha_filter": stacked(_alpha_filter),
        "cut": stacked(_cut),
        "density": stacked(lambda result: pd.DataFrame({"mean": result.density.x, "density": result.density.y})),
    }
    repeats = stacked(lambda result: repeat_consistency(result.scores))
    return tables | ({"repeats": repeats} if len(repeats) else {})


def _reliability(result: QuestionResult) -> pd.DataFrame:
    estimates = {"cronbach_alpha": result.everyone.before, "krippendorff_alpha": result.krippendorff}
    return pd.DataFrame([{"statistic": name, **asdict(estimate)} for name, estimate in estimates.items()])


def _listeners(answers: pd.DataFrame) -> pd.DataFrame:
    ratings = answers.groupby("listener")["value"].count()
    return pd.DataFrame({"listener": ratings.index, "kept": True, "reason": "", "ratings": ratings.to_numpy()})


def _alpha_filter(result: QuestionResult) -> pd.DataFrame:
    rows = []
    for name, panel in (("everyone", result.everyone), ("finished", result.finished)):
        if panel:
            rows.append((name, "before", panel.listeners_before, panel.clips_before, *asdict(panel.before).values()))
        if panel and result.max_sd is not None:
            rows.append((name, "after", panel.listeners_after, panel.clips_after, *asdict(panel.after).values()))
    return pd.DataFrame(rows, columns=["panel", "filter", "listeners", "clips", "value", "low", "high", "note"])


def _cut(result: QuestionResult) -> pd.DataFrame:
    density, divided = result.density, result.cut is not None
    row = {
        "proposed_cut": density.cut,
        "modes": density.modes,
        "bandwidth": density.bandwidth,
        "silverman_p": density.silverman_p,
        "silverman_p_holm": density.silverman_p if result.holm_p is None else result.holm_p,
        "max_sd": result.max_sd,
        "clips_kept": len(result.kept),
        "cut": result.cut,
        "clips_low": result.class_size("low") if divided else None,
        "clips_high": result.class_size("high") if divided else None,
        "listener_accuracy": result.listener_accuracy,
    }
    counts = dict.fromkeys(["modes", "clips_kept", "clips_low", "clips_high"], "Int64")
    return pd.DataFrame([row], dtype=float).astype(counts).assign(note=density.note)

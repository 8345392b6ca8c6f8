"""What screening notices about each listener. A flag excludes nobody."""

import pandas as pd

from earmark_analysis.analyses.inputs import in_order, truths
from earmark_analysis.report.wording import decimal, listing
from earmark_analysis.stats.screening import FASTEST_MS, constant_answers, is_numeric, outlying


def flags(answers: pd.DataFrame, agreement: pd.DataFrame) -> dict[str, dict[str, str]]:
    """For each kind of fault that was found, its description by listener."""
    found = {
        "far from the others": _distant(agreement, is_numeric(answers)),
        "constant answers": _constant(answers),
        "impossible speed": _fast(answers),
    }
    return {kind: listeners for kind, listeners in found.items() if listeners}


def is_timed(answers: pd.DataFrame) -> bool:
    return any(name in answers and answers[name].notna().any() for name in ("too_fast", "response_ms"))


def _distant(agreement: pd.DataFrame, numeric: bool) -> dict[str, str]:
    levels = agreement["agreement"]
    return {
        listener: f"far from the others (agreement {decimal(level)}, median {decimal(levels.median())})"
        for listener, level in levels[outlying(agreement, numeric=numeric)].items()
    }


def _constant(answers: pd.DataFrame) -> dict[str, str]:
    several = answers["question"].nunique() > 1
    return {
        listener: f"constant answers for {listing(in_order(runs['question']), 3)}"
        if several
        else f"constant answers ({runs['answers'].sum():,} times the same)"
        for listener, runs in constant_answers(answers).groupby("listener")
    }


def _fast(answers: pd.DataFrame) -> dict[str, str]:
    fast = pd.Series(False, answers.index)
    if "too_fast" in answers:
        fast |= truths(answers["too_fast"])
    if "response_ms" in answers:
        fast |= pd.to_numeric(answers["response_ms"], errors="coerce").astype(float) < FASTEST_MS
    counts = fast.groupby(answers["listener"]).agg(["sum", "size"])
    return {
        listener: f"impossible speed ({too_fast:,} of {total:,} answers too fast)"
        for listener, too_fast, total in counts[counts["sum"] > 0].itertuples()
    }

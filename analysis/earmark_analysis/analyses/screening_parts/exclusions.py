"""Who is left out of which question, and why."""

from collections.abc import Mapping

import pandas as pd

from earmark_analysis.analyses.inputs import in_order
from earmark_analysis.errors import InputError
from earmark_analysis.report.wording import listing
from earmark_analysis.stats.screening import Decision, agreement_with_others

FEWEST_LEFT = 3
"""The rule on distant listeners applies only where it leaves this many."""
COLUMNS = ["listener", "question", "by", "reason"]


def most_distant(given: pd.DataFrame, number: int, *, numeric: bool) -> tuple[pd.DataFrame, list[str]]:
    """The `number` listeners who agree least on each question, and the questions with too few listeners for that."""
    rows, spared = [], []
    reason = "the most distant listener" if number == 1 else f"among the {number} most distant listeners"
    for question, answers in given.groupby("question") if number else ():
        levels = agreement_with_others(answers, numeric=numeric)["agreement"].dropna().round(12)
        if len(levels) < number + FEWEST_LEFT:
            spared.append(str(question))
        else:
            rows += [(name, question, "rule", reason) for name in levels.sort_values(kind="stable").index[:number]]
    return pd.DataFrame(rows, columns=COLUMNS), spared


def with_decisions(by_rule: pd.DataFrame, answers: pd.DataFrame, decisions: Mapping[str, Decision]) -> pd.DataFrame:
    """`listener, question, by, reason` for every exclusion. A decision replaces the rule for its listener."""
    reasons = {name: decision_reason(decision) for name, decision in decisions.items() if not decision.keep}
    decided = answers.loc[answers["listener"].isin(reasons), ["listener", "question"]].drop_duplicates()
    rows = [(name, question, "researcher", reasons[name]) for name, question in decided.itertuples(index=False)]
    rows += [row for row in by_rule.itertuples(index=False, name=None) if row[0] not in decisions]
    return pd.DataFrame(sorted(rows), columns=COLUMNS)


def without(answers: pd.DataFrame, left_out: pd.DataFrame) -> pd.DataFrame:
    keys = ["listener", "question"]
    kept = answers[~pd.MultiIndex.from_frame(answers[keys]).isin(list(left_out[keys].itertuples(index=False)))]
    if kept.empty or kept["value"].count() == 0 < answers["value"].count():
        raise InputError("Every listener is excluded, so there is nothing to analyse. Keep at least one.")
    return kept


def decision_reason(decision: Decision) -> str:
    return decision.reason.strip() or "the researcher's decision"


def reasons(exclusions: pd.DataFrame, decisions: Mapping[str, Decision], *, several: bool) -> dict[str, str]:
    """One reason for each listener who was excluded from anything, or on whom the researcher decided."""
    by_rule = {
        listener: rows["reason"].iloc[0] + (f" for {listing(in_order(rows['question']), 4)}" if several else "")
        for listener, rows in exclusions[exclusions["by"] == "rule"].groupby("listener")
    }
    return by_rule | {name: decision_reason(decision) for name, decision in decisions.items()}

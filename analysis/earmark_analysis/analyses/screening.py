"""Screening of listeners, for any analysis: it always flags, and excludes only by a rule or a recorded decision."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from earmark_analysis.analyses.inputs import labelled
from earmark_analysis.analyses.part import Part
from earmark_analysis.analyses.screening_parts import exclusions, flags
from earmark_analysis.analyses.screening_parts.figure import matrix_plot
from earmark_analysis.errors import InputError
from earmark_analysis.report.description import Block, Section, Table, Text
from earmark_analysis.report.wording import count, decimal, listing
from earmark_analysis.stats import screening as stats
from earmark_analysis.stats.screening import Decision

MOST_IN_MATRIX = 300

MainFigures = Callable[[pd.DataFrame], Mapping[str, float]]
"""An analysis's main figures for a table of answers, by their names as the reader should see them."""


@dataclass(frozen=True, kw_only=True)
class Screening(Part):
    """`answers` holds the rows that count; `excluded` says whether any were left out.

    `tables["listeners"]` is `listener, kept, reason, flags, answers, agreement`. A listener whom the rule leaves out of
    only some questions is kept, with a reason that names them; `tables["exclusions"]` has a row for each question.
    """

    answers: pd.DataFrame
    excluded: bool


def screen(
    answers: pd.DataFrame,
    *,
    decisions: Mapping[str, Decision] | None = None,
    exclude_distant: int = 0,
    main_figures: MainFigures | None = None,
    labels: Mapping[str, str] | None = None,
) -> Screening:
    """Screen the output of `named_answers`. Values of a numeric dtype are ratings; any others are choices.

    `exclude_distant` leaves out that many listeners from each question: those who agree least with the rest.
    `decisions` override that rule both ways. If anybody is excluded, `main_figures` is called on the answers of the
    kept listeners and on everybody's, and the section shows both. `labels` holds the names to show for questions.
    """
    if exclude_distant < 0:
        raise InputError(f"{exclude_distant} listeners cannot be excluded. Give 0 or more.")
    everyone = answers["value"].notna().groupby(answers["listener"]).sum()
    decisions = {name: decision for name, decision in (decisions or {}).items() if name in everyone.index}
    numeric, several = stats.is_numeric(answers), answers["question"].nunique() > 1
    given = stats.responses(answers)
    agreement = stats.agreement_with_others(given, numeric=numeric)
    labels = labels or {}
    noticed = flags.flags(labelled(answers, labels), agreement)

    by_rule, spared = exclusions.most_distant(given, exclude_distant, numeric=numeric)
    left_out = exclusions.with_decisions(by_rule, answers, decisions)
    kept = exclusions.without(answers, left_out)

    reasons = exclusions.reasons(labelled(left_out, labels), decisions, several=several)
    listeners = pd.DataFrame(
        {
            "listener": everyone.index,
            "kept": everyone.index.isin(kept["listener"].unique()),
            "reason": [reasons.get(name, "") for name in everyone.index],
            "flags": ["; ".join(found[name] for found in noticed.values() if name in found) for name in everyone.index],
            "answers": everyone.to_numpy(),
            "agreement": agreement["agreement"].reindex(everyone.index).to_numpy(),
        }
    )
    tables = {"listeners": listeners}
    summary = _summary(listeners, left_out, noticed)
    blocks: list[Block] = [Text(f"{_agreement(listeners, numeric)} {summary}"), *_notable(listeners)]
    if spared:
        names = listing([labels.get(name, name) for name in spared])
        blocks.append(Text(f"Too few listeners can be compared to exclude any as distant for {names}.", True))
    if len(left_out):
        tables["exclusions"] = left_out
        if main_figures:
            tables["with_and_without"] = both = _with_and_without(main_figures(kept), main_figures(answers))
            shown = both.set_axis(["Figure", "Kept listeners", "All listeners"], axis=1)
            shown.iloc[:, 1:] = shown.iloc[:, 1:].map(_figure)
            blocks.append(Table("The main figures without and with the excluded answers.", shown, "with_and_without"))
    if 2 <= given["listener"].nunique() <= MOST_IN_MATRIX:
        matrix, shared = stats.agreement_matrix(given, numeric=numeric)
        tables["listener_pairs"] = _pairs(matrix, shared)
        marked = {*left_out["listener"], *(name for found in noticed.values() for name in found)}
        plot = matrix_plot(matrix, marked, numeric=numeric)
        if plot or len(matrix) > 2:
            blocks.append(plot or Text("Too few pairs of listeners can be compared for a matrix and a dendrogram."))
    elif len(everyone) > MOST_IN_MATRIX:
        blocks.append(Text(f"The matrix and dendrogram of listeners are made for up to {MOST_IN_MATRIX} of them."))

    rule = exclude_distant if len(by_rule) else 0
    return Screening(
        answers=kept,
        excluded=bool(len(left_out)),
        findings=[summary] if noticed or len(left_out) else [],
        sections=[Section("Listeners", blocks)],
        methods=_methods(
            answers, left_out, rule, by_rule["listener"], decisions, compared=agreement["agreement"].notna().any()
        ),
        tables=tables,
        record={"Most distant listeners excluded": f"{exclude_distant} for each question"} if exclude_distant else {},
    )


def _agreement(listeners: pd.DataFrame, numeric: bool) -> str:
    levels = listeners.set_index("listener")["agreement"].dropna()
    if levels.empty:
        return f"Agreement with the other listeners is undefined: it needs {stats.MIN_SHARED} shared, varying answers."
    measure = "their correlation with the others' mean" if numeric else "the share of the others who chose the same"
    return (
        f"A listener's agreement is {measure}. It runs from {decimal(levels.min())} to {decimal(levels.max())}, with a "
        f"median of {decimal(levels.median())}."
    )


def _summary(listeners: pd.DataFrame, left_out: pd.DataFrame, noticed: dict[str, dict[str, str]]) -> str:
    whole = listeners.loc[~listeners["kept"], "listener"].tolist()
    partly = left_out["listener"].nunique() - len(whole)
    flagged = sorted({name for found in noticed.values() for name in found})
    if len(flagged) <= 3:
        faults = [f"“{name}” ({', '.join(kind for kind in noticed if name in noticed[kind])})" for name in flagged]
        sentences = [f"Screening flags {', '.join(faults) or 'nobody'}."]
    else:
        faults = [f"{kind}: {len(found):,}" for kind, found in noticed.items()]
        sentences = [f"Screening flags {len(flagged):,} listeners ({'; '.join(faults)})."]
    if whole:
        sentences.append(f"Excluded: {len(whole):,} of {count(len(listeners), 'listener')}, {listing(whole)}.")
    if partly:
        sentences.append(f"Excluded from some questions only: {count(partly, 'listener')}.")
    return " ".join(sentences if len(left_out) else [*sentences, "Nobody is excluded."])


def _notable(listeners: pd.DataFrame) -> list[Table]:
    notable = (listeners["flags"] != "") | (listeners["reason"] != "")
    distant = listeners.index.isin(listeners["agreement"].dropna().nsmallest(3).index) & (len(listeners) > 3)
    rows = listeners[notable | distant].sort_values(["kept", "agreement"], kind="stable")
    columns = ["listener", "answers", "agreement", "kept", *(c for c in ("flags", "reason") if rows[c].ne("").any())]
    caption = f"The most distant listeners{', and all who are flagged or excluded' if notable.any() else ''}."
    return [Table(caption, rows[columns].rename(columns=str.capitalize), "listeners")] if len(rows) else []


def _with_and_without(kept: Mapping[str, float], everyone: Mapping[str, float]) -> pd.DataFrame:
    rows = [(name, kept.get(name, np.nan), everyone.get(name, np.nan)) for name in {**everyone, **kept}]
    return pd.DataFrame(rows, columns=["figure", "kept", "everyone"], dtype=object)


def _figure(value: float) -> str | float:
    """Counts, shares and means stand in one column, and each keeps the decimals that it needs."""
    return value if isinstance(value, int) or pd.isna(value) else decimal(value, 3 if abs(value) <= 1 else 2)


def _pairs(matrix: pd.DataFrame, shared: pd.DataFrame) -> pd.DataFrame:
    first, second = np.nonzero(np.triu(matrix.notna().to_numpy(), 1))
    return pd.DataFrame(
        {
            "listener": matrix.index[first],
            "other": matrix.index[second],
            "shared": shared.to_numpy()[first, second],
            "agreement": matrix.to_numpy()[first, second],
        }
    )


def _methods(
    answers: pd.DataFrame,
    left_out: pd.DataFrame,
    rule: int,
    overridden: pd.Series,
    decisions: Mapping[str, Decision],
    *,
    compared: bool,
) -> list[str]:
    measure = "correlation with the others' mean" if stats.is_numeric(answers) else "share of choices in common"
    *checks, last = [
        "constant answers",
        *(["impossibly fast answers"] if flags.is_timed(answers) else []),
        *([f"low agreement ({measure})"] if compared else []),
    ]
    sentences = [f"Listeners were screened for {' and '.join(filter(None, [', '.join(checks), last]))}."]
    if rule:
        who = "listener who agreed least was" if rule == 1 else f"{rule} listeners who agreed least were"
        sentences.append(f"For each question, the {who} excluded.")
    if restored := {name for name in overridden if name in decisions and decisions[name].keep}:
        sentences.append(f"The researcher kept {count(len(restored), 'listener')} despite that rule.")
    decided = left_out[left_out["by"] == "researcher"]
    if len(decided):
        why = listing(sorted(set(decided["reason"])))
        sentences.append(f"The researcher excluded {count(decided['listener'].nunique(), 'listener')} ({why}).")
    return sentences if len(left_out) else [*sentences, "No listener was excluded."]

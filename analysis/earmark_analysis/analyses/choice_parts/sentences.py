"""The findings and the methods paragraph of the report on choices."""

import math

import pandas as pd

from earmark_analysis.analyses.choice_parts.accuracy import MOST_COMPARED, Accuracy
from earmark_analysis.analyses.choice_parts.shares import Shares
from earmark_analysis.report.wording import count, decimal, estimate, listing, p_value, percent

LEVEL = 0.05

MODELS = {
    "yes-no": "the yes/no model with equal variances",
    "alternatives": "the model of an unbiased choice among independent alternatives",
    "abx-independent": "the independent-observation model of ABX",
    "abx-differencing": "the differencing model of ABX",
}


def verdict(p: float, p_equivalence: float, excess: float) -> str:
    """A few words for a table. A large p alone never makes “at chance”."""
    if math.isnan(p):
        return "no test"
    side = "above chance" if excess > 0 else "below chance"
    if p_equivalence < LEVEL:
        return f"slightly {side}" if p < LEVEL else "at chance"
    return side if p < LEVEL else "undecided"


def accuracy_findings(result: Accuracy, margin: float) -> list[str]:
    overall, listeners = result.overall, result.listeners["accuracy"]
    found = [
        f"Listeners were right in {percent(overall['accuracy'])} of {count(overall['n'], 'answer')} (95% interval "
        f"{percent(overall['low'])} to {percent(overall['high'])}). {_against_chance(overall, margin)}"
    ]
    details = []
    if not math.isnan(overall["d_prime"]):
        details.append(f"Sensitivity d′ is {decimal(overall['d_prime'])}, under {MODELS[result.model]}.")
    if len(listeners) > 1:
        details.append(
            f"Single listeners range from {percent(listeners.min())} to {percent(listeners.max())}, with a mean of "
            f"{percent(listeners.mean())}."
        )
    found += [" ".join(details)] * bool(details)
    rows = result.question.rows
    if len(abstained := rows.loc[rows["abstained"] & (rows["truth"] != ""), "value"]):
        found.append(
            f"Left out as no choice: {count(len(abstained), 'answer')} of {listing(sorted(set(abstained)))}. Counted "
            f"as mistakes, they would make the accuracy {percent(result.with_abstentions)}."
        )
    return found + _differences(result.comparisons)


def _against_chance(overall: pd.Series, margin: float) -> str:
    p, p_equivalence = float(overall["p_chance"]), float(overall["p_equivalence"])
    if math.isnan(p):
        return "Every clip has the same right answer, so hearing cannot be told from a habit of giving that answer."
    chance, points = percent(overall["chance"]), f"{100 * margin:g} points"
    if math.isnan(p_equivalence):
        return f"Every answer was the same option, which gives exactly the {chance} of chance."
    side = "above" if overall["accuracy"] > overall["chance"] else "below"
    equivalent = f"within {points} of it (equivalence test, {p_value(p_equivalence)})"
    if p < LEVEL:
        return f"That is {side} the {chance} of chance ({p_value(p)}){f', but {equivalent}' * (p_equivalence < LEVEL)}."
    if p_equivalence < LEVEL:
        return f"Chance is {chance}, and accuracy lies {equivalent}: to that precision, listeners cannot tell."
    return (
        f"The answers show neither that this differs from the {chance} of chance ({p_value(p)}), nor that it lies "
        f"within {points} of it ({p_value(p_equivalence)}). More listeners or clips would be needed to say."
    )


def _differences(comparisons: pd.DataFrame) -> list[str]:
    clear = comparisons[comparisons["p_holm"] < LEVEL].sort_values("p", kind="stable").drop_duplicates("by")
    found = []
    for row in clear.head(4).itertuples():
        better, worse = (row.first, row.second) if row.difference > 0 else (row.second, row.first)
        found.append(
            f"By “{row.by}”, accuracy is {decimal(100 * abs(row.difference), 1)} points higher for “{better}” than for "
            f"“{worse}” ({p_value(row.p_holm)} after Holm's correction)."
        )
    tested = comparisons.loc[comparisons["p"].notna() & ~comparisons["by"].isin(clear["by"]), "by"].unique().tolist()
    return found + [f"No clear difference in accuracy is found by {listing(tested)}."] * bool(tested)


def share_findings(result: Shares) -> list[str]:
    everyone = result.options[result.options["by"] == ""]
    top = everyone[everyone["n"] == everyone["n"].max()]
    first, answers = top.iloc[0], count(int(everyone["n"].sum()), "answer")
    if len(top) > 1:
        return [f"{listing(top['option'].tolist())} were chosen most, each in {percent(first['share'])} of {answers}."]
    return [
        f"“{first['option']}” was chosen most, in {percent(first['share'])} of {answers} (95% interval "
        f"{percent(first['low'])} to {percent(first['high'])})."
    ]


def agreement(result: Shares) -> str:
    kappa, repeats = result.kappa, result.repeats
    if kappa.defined:
        text = f"Agreement between listeners beyond chance (Fleiss' kappa) is {estimate(kappa)}"
        text += f": {kappa.note}." if kappa.note else "."
    else:
        text = f"Fleiss' kappa is undefined: {kappa.note}."
    if len(repeats):
        alike = (repeats["same_choice"] * repeats["clips"]).sum() / repeats["clips"].sum()
        text += f" Where a listener heard a clip again, they chose alike in {percent(alike)} of cases."
    return text


def methods(every: list[Shares], scored: list[Accuracy], margin: float) -> list[str]:
    """What was done to the answers, after any sentences on screening."""
    found = ["A repeated clip's answers all count, and form one cluster."] * any(len(one.repeats) for one in every)
    if skipped := sorted({value for one in every for value in one.question.rows.query("abstained")["value"]}):
        found.append(f"Answers of {listing(skipped)} were left out.")
    found.append(
        f"{'Accuracy and the shares of options' if scored else 'The shares of options'} have 95% Wilson intervals on "
        "an effective sample size, from a variance clustered on both listeners and clips (CR2, with Satterthwaite's "
        "degrees of freedom)."
    )
    if any(one.groups["p_chance"].notna().any() for one in scored):
        found.append(
            "Chance was taken as the accuracy expected from the observed frequencies of choices and of right answers, "
            "were they unrelated. With the same clustering, accuracy was tested against chance (two-sided) and for "
            f"equivalence to it within ±{100 * margin:g} percentage points (two one-sided tests), at the 5% level."
        )
    if any(len(one.comparisons) for one in scored):
        found.append(
            f"Listener groups and clip attributes with up to {MOST_COMPARED} levels were compared in pairs, by t tests "
            "on the clustered variance of the difference. Within each table, p values have Holm's correction."
        )
    if models := sorted({MODELS[one.model] for one in scored if one.groups["d_prime"].notna().any()}):
        found.append(
            f"d′ was computed from the pooled answers under {' or '.join(models)}; a share of 0 or 1 among n answers "
            "was moved inwards by 1/(2n)."
        )
    if any(one.kappa.defined for one in every):
        found.append("Agreement is Fleiss' kappa, with an interval from a jackknife over listeners and clips.")
    return found

"""The mixed model's tables, sentences and methods."""

from collections import defaultdict

import pandas as pd

from earmark_analysis.analyses.part import INTERVAL, SIGNIFICANT, Part, shown, stacked
from earmark_analysis.report.description import Block, Section, Table, Text
from earmark_analysis.report.wording import decimal, listing, p_value
from earmark_analysis.stats.effects import Effects
from earmark_analysis.stats.holm import holm

MOST_ROWS = 14


def model_part(results: dict[str, Effects], sizes: dict[str, int], passed_over: list[str]) -> Part:
    """`sizes` is each question's number of ratings, to tell whether the model had them all."""
    fitted = {question: result for question, result in results.items() if len(result.tests)}
    notes = _notes(results, sizes, passed_over)
    if not fitted:
        return Part(sections=[Section("Effects on the ratings", notes)])
    tests = stacked(fitted, lambda result: result.tests)
    tests["p_holm"] = holm(tests["robust_p"])
    coefficients = stacked(fitted, lambda result: result.coefficients)
    variances = stacked(fitted, lambda result: pd.DataFrame([{"ratings": result.ratings, **result.variances}]))
    variances = variances[["question", "ratings", "clip", "listener", "residual"]]
    blocks: list[Block] = [Text(_introduction(variances)), _tests(tests), *_coefficients(coefficients), *notes]
    return Part(
        findings=[_finding(tests, coefficients)],
        sections=[Section("Effects on the ratings", blocks)],
        methods=[
            f"The effects of {listing(list(tests['term'].unique()), 12)} were estimated together, by REML, in a linear "
            f"mixed model with {_random_effects(variances)}, and tested by F tests with "
            "Satterthwaite's degrees of freedom.",
            "Robust tests and intervals add a cluster-robust estimate of how each effect varies between listeners, or "
            "for a listener group between clips."
            + " Their p values were corrected by Holm's method."
            * (len(tests) > 1),
        ],
        tables={"effect_tests": tests, "effects": coefficients, "variances": variances},
    )


def _random_effects(variances: pd.DataFrame) -> str:
    factors = [f"{name}s" for name in ("listener", "clip") if variances[name].notna().any()]
    return f"{'crossed ' * (len(factors) > 1)}random intercepts for {' and '.join(factors) or 'no factor'}"


def _introduction(variances: pd.DataFrame) -> str:
    text = "A mixed model estimates each effect with the others held fixed, and treats listeners and clips as samples."
    if len(variances) == 1 and variances.notna().all(axis=None):
        clip, listener, residual = (decimal(variances.loc[0, name] ** 0.5) for name in ("clip", "listener", "residual"))
        text += (
            f" What remains has an SD of {clip} between clips, {listener} between listeners and {residual} in noise."
        )
    if variances.isna().any(axis=None):
        text += " Where each clip or each listener has one rating, their variance is part of the noise."
    return text


def _tests(tests: pd.DataFrame) -> Table:
    headings = {"question": "Question", "term": "Term", "f": "F", "df1": "df 1", "df2": "df 2", "p": "Model's p"}
    headings |= {"robust_p": "Robust p"} | ({"p_holm": "Holm's p"} if len(tests) > 1 else {})
    caption = "Tests of the effects. Rely on the robust p: it allows an effect to vary between listeners or clips."
    if len(tests) > MOST_ROWS:
        caption += f" These are the {MOST_ROWS} clearest of {len(tests):,}; all are in tables/effect_tests.csv."
        return Table(caption, shown(tests, headings).loc[tests["robust_p"].nsmallest(MOST_ROWS).index])
    return Table(caption, shown(tests, headings))


def _coefficients(coefficients: pd.DataFrame) -> list[Block]:
    rows = coefficients.dropna(subset="robust_p")
    if len(rows) > MOST_ROWS:
        return [Text("The size of each effect, with its interval, is in tables/effects.csv.")]
    rows = rows.assign(level=(rows["level"] + " − " + rows["reference"]).where(rows["level"] != "", "per unit"))
    headings = {"question": "Question", "term": "Term", "level": "Comparison", "estimate": "Effect"}
    headings |= {f"robust_{name}": heading for name, heading in INTERVAL.items()}
    return [Table("The size of each effect, in points of the scale, with its robust interval.", shown(rows, headings))]


def _finding(tests: pd.DataFrame, coefficients: pd.DataFrame) -> str:
    clear = tests[tests["p_holm"] <= SIGNIFICANT]
    questions = tests["question"].nunique()
    claims = []
    for term, rows in clear.groupby("term", sort=False):
        if questions > 1:
            claims.append(f"“{term}” (for {listing(rows['question'].tolist(), 3)})")
            continue
        size, own = "", coefficients[coefficients["term"] == term]
        if len(own) == 1 and own["level"].iloc[0]:
            level, reference, effect = own.iloc[0][["level", "reference", "estimate"]]
            size = f"“{level}” is {decimal(abs(effect))} {'above' if effect > 0 else 'below'} “{reference}”, "
        elif len(own) == 1:
            size = f"{own['estimate'].iloc[0]:.2g} per unit, ".replace("-", "−")
        claims.append(f"“{term}” ({size}{p_value(rows['p_holm'].iloc[0])})")
    sentences = [f"Allowing for listeners and clips, ratings depend on {', and on '.join(claims)}."] if claims else []
    if unclear := [term for term in tests["term"].unique() if term not in set(clear["term"])]:
        sentences.append(f"No effect is clear for {listing(unclear)}, which does not rule one out.")
    return " ".join(sentences)


def _notes(results: dict[str, Effects], sizes: dict[str, int], passed_over: list[str]) -> list[Block]:
    reasons: dict[str, dict[str, None]] = defaultdict(dict)
    failures = defaultdict(list)
    for question, result in results.items():
        for term, why in result.skipped.items():
            reasons[why][term] = None
        if result.note:
            failures[result.note].append(question)
    where = " for one question or more" if len(results) > 1 else ""
    notes = [
        f"Left out of the model{where}: {listing(list(terms))}, {'each ' * (len(terms) > 1)}as {why}."
        for why, terms in reasons.items()
    ]
    notes += [f"There is no model for {listing(questions)}, as {why}." for why, questions in failures.items()]
    if passed_over:
        notes.append(
            f"To keep the model small, it leaves out {listing(passed_over)}. Name the effects to choose others."
        )
    if dropped := sum(sizes[question] - result.ratings for question, result in results.items() if result.ratings):
        notes.append(f"Ratings left out of the model, because a term has no value for them: {dropped:,}.")
    return [Text(" ".join(notes))] if notes else []

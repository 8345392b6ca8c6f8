"""Comparisons between a few items, such as pianos, and correlations between questions across the items' means."""

import math

import pandas as pd

from earmark_analysis.analyses.effects_parts.figures import MOST_SERIES, dot_plot
from earmark_analysis.analyses.part import INTERVAL, SIGNIFICANT, Part, shown, stacked
from earmark_analysis.analyses.rating_parts.items import Items, leading_question
from earmark_analysis.analyses.rating_parts.mean_figures import MOST_NAMED
from earmark_analysis.report.description import Block, Section, Table, Text
from earmark_analysis.report.wording import count, decimal, listing, p_value
from earmark_analysis.stats.holm import holm
from earmark_analysis.stats.ratings import clip_means
from earmark_analysis.stats.repeated import paired_tests, repeated_anova

MOST_CLIPS = 12
"""More clips than this are a sample to describe, not a set to compare one by one."""
MOST_PAIRS_SHOWN = 28


def compare_items(scores: dict[str, pd.DataFrame], items: Items) -> Part:
    """From the output of `Items.scores`: `item_means` where an attribute names items, `item_tests` and `item_pairs`."""
    noun, most = items.noun, MOST_NAMED if items.attribute else MOST_CLIPS
    means = stacked(scores, clip_means).rename(columns={"clip": "item"})
    lead = leading_question(scores)
    tables = {"item_means": means} if items.attribute else {}
    blocks = _means(means, noun) if items.attribute else []
    findings = [_ranking(means[means["question"] == lead], noun)] if items.attribute else []
    methods = [f"Ratings were grouped by {noun}, with one score for each listener."] if items.attribute else []

    wide = {
        question: rows.pivot(index="listener", columns="clip", values="value")
        for question, rows in scores.items()
        if 2 <= rows["clip"].nunique() <= most
    }
    if wide:
        tests = stacked(wide, lambda table: pd.DataFrame([repeated_anova(table)]))
        tests.insert(tests.columns.get_loc("p") + 1, "p_holm", holm(tests["p"]))
        pairs = stacked(wide, paired_tests)
        tables |= {"item_tests": tests, "item_pairs": pairs}
        tested, paired = tests.dropna(subset="p"), pairs.dropna(subset="p")
        if len(tested):
            findings.append(_verdict(tested, noun))
            blocks += [Text(findings[-1]), _tests(tested, noun)]
            methods.append(
                f"The {noun}s were compared, over the listeners who rated them all, by repeated-measures analysis of "
                "variance with the Greenhouse–Geisser correction and partial η², and by Friedman's test."
            )
        for note, rows in tests[tests["note"] != ""].groupby("note"):
            blocks.append(Text(f"There is no overall test for {listing(rows['question'].tolist())}, as {note}."))
        if len(paired):
            blocks += _pairs(pairs, lead if lead in set(paired["question"]) else paired["question"].iloc[0], noun)
            methods.append(f"Each two {noun}s were compared by a paired t test, with Holm's correction and Cohen's dz.")
    elif items.attribute:
        blocks.append(Text(f"Tests between {noun}s are made for 2 to {most} of them."))
    return Part(findings=findings, sections=[Section(f"The {noun}s compared", blocks)], methods=methods, tables=tables)


def _means(means: pd.DataFrame, noun: str) -> list[Block]:
    questions = means["question"].unique()
    blocks: list[Block] = []
    if len(questions) <= MOST_SERIES and means["item"].nunique() <= MOST_NAMED:
        caption = f"Each {noun}'s mean ratings, with 95% intervals over the listeners."
        blocks.append(dot_plot(f"means-by-{noun}", caption, means.rename(columns={"item": "level"}), ""))
    cells = means["mean"].map(decimal) + " ± " + means["sd"].map(decimal)
    cells = cells.where(means["sd"].notna(), means["mean"].map(decimal))
    order = means.groupby("item")["mean"].mean().round(12).sort_values(ascending=False, kind="stable").index
    wide = means.assign(cell=cells).pivot(index="item", columns="question", values="cell").loc[order, questions[:8]]
    rows = wide.rename_axis(noun.capitalize()).reset_index(allow_duplicates=True)
    return [
        *blocks,
        Table(f"Each {noun}'s mean rating ± its SD. Intervals are in tables/item_means.csv.", rows, "item_means"),
    ]


def _ranking(means: pd.DataFrame, noun: str) -> str:
    worst, best = (row for _, row in means.sort_values("mean", kind="stable").iloc[[0, -1]].iterrows())
    if math.isclose(worst["mean"], best["mean"]):
        return f"For “{best['question']}”, every {noun}'s mean is {decimal(best['mean'])}."
    return (
        f"For “{best['question']}”, the {noun}s' means run from {decimal(worst['mean'])} (“{worst['item']}”) to "
        f"{decimal(best['mean'])} (“{best['item']}”)."
    )


def _verdict(tests: pd.DataFrame, noun: str) -> str:
    clear = tests[tests["p_holm"] <= SIGNIFICANT]
    if len(tests) == 1:
        test = tests.iloc[0]
        return (
            f"The {noun}s' ratings {'differ' if len(clear) else 'do not differ clearly'}: F({test['df1']:.1f}, "
            f"{test['df2']:.1f}) = {decimal(test['f'])}, {p_value(test['p'])}, partial η² = {test['partial_eta2']:.2f}."
        )
    if clear.empty:
        return f"The {noun}s' ratings differ clearly for none of the {len(tests)} questions."
    sizes = " to ".join(dict.fromkeys(decimal(size) for size in clear["partial_eta2"].agg(["min", "max"])))
    return f"The {noun}s' ratings differ for {listing(clear['question'].tolist())}, with a partial η² of {sizes}."


def _tests(tests: pd.DataFrame, noun: str) -> Table:
    headings = {"question": "Question", "listeners": "Listeners", "f": "F", "df1": "df 1", "df2": "df 2", "p_holm": "p"}
    headings |= {"partial_eta2": "Partial η²", "friedman_p": "Friedman's p", "kendall_w": "Kendall's W"}
    holm_note = ", and p has Holm's over the questions" if len(tests) > 1 else ""
    caption = f"Repeated-measures tests between the {noun}s. The df have the Greenhouse–Geisser correction{holm_note}."
    return Table(caption, shown(tests, headings), "item_tests")


def _pairs(pairs: pd.DataFrame, question: str, noun: str) -> list[Block]:
    own = pairs[pairs["question"] == question]
    clear = int((own["p_holm"] <= SIGNIFICANT).sum())
    text = f"For “{question}”, {clear:,} of {count(len(own), 'pair')} of {noun}s differ after Holm's correction."
    text += " Every pair, with an interval for dz, is in tables/item_pairs.csv."
    if pairs["p"].hasnans:
        text += " A pair has no test if fewer than 3 listeners rated both, or if all gave the same difference."
    if len(own) > MOST_PAIRS_SHOWN:
        return [Text(text)]
    headings = {"item": "First", "other": "Second", "difference": "Difference", **INTERVAL, "dz": "dz"}
    caption = f"Paired comparisons for “{question}”: the first {noun}'s mean minus the second's."
    return [Text(text), Table(caption, shown(own, headings | {"p_holm": "Holm's p"}))]

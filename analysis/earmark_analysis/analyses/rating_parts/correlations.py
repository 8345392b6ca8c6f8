"""Correlations between questions, such as a piano's registers, across the items' means."""

import pandas as pd
from matplotlib.figure import Figure

from earmark_analysis.analyses.part import INTERVAL, Part, shown
from earmark_analysis.report.description import Block, Plot, Section, Table, Text
from earmark_analysis.report.style import COLOURS
from earmark_analysis.report.wording import decimal, shorten
from earmark_analysis.stats.repeated import mean_correlations

MOST_SHOWN = 10
MOST_PANELS = 4


def correlate_questions(scores: dict[str, pd.DataFrame], noun: str) -> Part:
    """The table `question_correlations`, from the output of `Items.scores`. Empty if no two questions share items."""
    means = pd.DataFrame({question: rows.groupby("clip")["value"].mean() for question, rows in scores.items()})
    table = mean_correlations(means)
    if table.empty:
        return Part()
    found = table.dropna(subset="r")
    blocks: list[Block] = []
    findings = []
    if len(found):
        overall = found[found["other"].str.casefold() == "overall"]
        findings = [_finding(found, overall, noun)]
        strongest = found.loc[sorted(found["r"].abs().nlargest(MOST_SHOWN).index)]
        caption = f"Pearson's r between questions, across the {noun}s' means."
        if len(strongest) < len(found):
            caption += f" The {MOST_SHOWN} strongest of {len(found):,}; all are in tables/question_correlations.csv."
        headings = {"first": "Question", "other": "With", "n": f"{noun.capitalize()}s", "r": "r", **INTERVAL}
        rows = shown(strongest.rename(columns={"question": "first"}), headings | {"p_holm": "Holm's p"})
        blocks = [Table(caption, rows), *([_plot(means, overall, noun)] if 0 < len(overall) <= MOST_PANELS else [])]
    if len(found) < len(table):
        blocks.append(Text(f"A correlation is undefined where all {noun}s have the same mean."))
    return Part(
        findings=findings,
        sections=[Section("Correlations between questions", blocks)],
        methods=[
            f"Questions were correlated across the {noun}s' means by Pearson's r, with Fisher's interval and Holm's "
            "correction."
        ],
        tables={"question_correlations": table},
    )


def _finding(found: pd.DataFrame, overall: pd.DataFrame, noun: str) -> str:
    rows = overall if 0 < len(overall) <= MOST_PANELS else found.loc[[found["r"].abs().idxmax()]]
    size = rows["n"].min()
    caution = f" With only {size} {noun}s, a correlation is imprecise: see its interval." if size < 15 else ""
    if rows is overall:
        each = ", ".join(f"{decimal(row.r)} with “{row.question}”" for row in rows.itertuples())
        return f"Across the {noun}s' means, “{rows['other'].iloc[0]}” correlates {each}.{caution}"
    row = rows.iloc[0]
    pair = f"“{row['question']}” and “{row['other']}”"
    claim = f"the strongest correlation is between {pair}:" if len(found) > 1 else f"{pair} correlate at"
    return f"Across the {noun}s' means, {claim} r = {decimal(row['r'])}.{caution}"


def _plot(means: pd.DataFrame, overall: pd.DataFrame, noun: str) -> Plot:
    def draw(figure: Figure) -> None:
        panels = figure.subplots(1, len(overall), squeeze=False, sharex=True, sharey=True)[0]
        for axes, row in zip(panels, overall.itertuples(), strict=True):
            axes.scatter(means[row.question], means[row.other], 16 if len(means) < 100 else 4, COLOURS[0])
            axes.set(xlabel=shorten(row.question, 24), title=f"r = {decimal(row.r)}")
        panels[0].set_ylabel(row.other)

    caption = f"Each {noun}'s overall mean against its mean for each other question."
    return Plot("correlations", caption, draw, (min(6.5, 0.5 + 2.2 * len(overall)), 2.1))

"""Clip scores corrected for listeners' biases, where listeners heard different clips."""

from collections import defaultdict

import pandas as pd
from matplotlib.figure import Figure

from earmark_analysis.analyses.part import Part, stacked
from earmark_analysis.report.description import Block, Plot, Section, Text
from earmark_analysis.report.style import COLOURS, INK
from earmark_analysis.report.wording import decimal, listing
from earmark_analysis.stats.cronbach import FELDT_FILLED
from earmark_analysis.stats.crossed import NoFitError
from earmark_analysis.stats.effects import corrected_scores

TITLE = "Scores corrected for listeners' biases"


def correct_for_bias(scores: dict[str, pd.DataFrame]) -> Part:
    """The table `corrected_scores`, for each question with more than a few gaps."""
    corrected, failures = {}, defaultdict(list)
    for question, rows in scores.items():
        if len(rows) < FELDT_FILLED * rows["clip"].nunique() * rows["listener"].nunique():
            try:
                corrected[question] = corrected_scores(rows)
            except NoFitError as error:
                failures[str(error)].append(question)
    notes: list[Block] = [Text(f"There are none for {listing(names)}, as {why}.") for why, names in failures.items()]
    if not corrected:
        return Part(sections=[Section(TITLE, notes)])

    table = stacked(corrected, lambda rows: rows)
    shifts = (table["corrected"] - table["mean"]).abs()
    finding = (
        "Not every listener rated every clip, so strict and lenient listeners move the means. Correcting for that "
        f"shifts a clip's score by {decimal(shifts.mean())} on average, and by {decimal(shifts.max())} at most."
    )
    text = (
        f"{finding} In tables/corrected_scores.csv, “corrected” is the mean without its listeners' biases, "
        "and may lie beyond the scale. “shrunk” also draws clips with few ratings towards the grand mean, which "
        "makes it the better score for ranking them. The rest of this report uses the plain means."
    )
    return Part(
        findings=[finding],
        sections=[Section(TITLE, [Text(text), *([_plot(table)] if len(corrected) == 1 else []), *notes])],
        methods=[
            "Because listeners rated different clips, clip scores were also corrected by subtracting each listener's "
            "bias, as predicted by a linear mixed model with crossed random intercepts for listeners and clips."
        ],
        tables={"corrected_scores": table},
    )


def _plot(table: pd.DataFrame) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        size, alpha = (12, 0.8) if len(table) < 400 else (3, 0.2)
        axes.scatter(table["mean"], table["corrected"], size, COLOURS[0], alpha=alpha, linewidths=0)
        axes.axline((table["mean"].mean(),) * 2, slope=1, color=INK, linewidth=0.7, linestyle="--")
        axes.set(xlabel="Plain mean", ylabel="Corrected score")

    caption = "Each clip's corrected score against its plain mean. Clips above the line had strict listeners."
    return Plot("corrected-scores", caption, draw, (4.0, 2.8))

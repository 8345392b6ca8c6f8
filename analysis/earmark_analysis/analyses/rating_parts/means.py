"""The section on clip means."""

import pandas as pd

from earmark_analysis.analyses.part import INTERVAL, Part, shown
from earmark_analysis.analyses.rating_parts import mean_figures
from earmark_analysis.analyses.rating_parts.results import QuestionResult
from earmark_analysis.report.description import Block, Section, Table, Text
from earmark_analysis.report.wording import count, decimal

MOST_IN_FULL = 3
"""With more questions than this, they share their tables and figures."""


def means_part(
    results: dict[str, QuestionResult], table: pd.DataFrame, colours: pd.Series | None, *, brief: bool
) -> Part:
    """`table` holds all clip means, and `colours` a grouping by clip. `brief` is for means shown elsewhere."""
    blocks: list[Block] = []
    if len(results) > MOST_IN_FULL and not brief:
        blocks = [_overview(table), *filter(None, [mean_figures.profile_plot(table)])]
    elif not brief:
        blocks = [mean_figures.means_plot(result, colours) for result in results.values()]
        listed = len(results) == 1 and len(table) <= mean_figures.MOST_NAMED
        blocks.insert(
            0,
            _clips(*results.values()) if listed else Text("Each clip's mean, SD and interval are in tables/clips.csv."),
        )
    methods = "Each clip is described by the mean over its listeners"
    if table["sd"].notna().any():
        methods += ", with the sample standard deviation (SD) and a 95% interval from Student's t distribution"
    return Part(
        findings=[_range(result) for result in results.values() if len(results) == 1],
        sections=[Section("Clip means", blocks)],
        methods=[methods + "."],
    )


def _range(result: QuestionResult) -> str:
    clips = result.clips
    fewest, most = clips["n"].min(), clips["n"].max()
    each = count(most, "listener") if fewest == most else f"{fewest:,} to {most:,} listeners"
    lowest, highest = decimal(clips["mean"].min()), decimal(clips["mean"].max())
    single = " A clip with one listener has no SD and no interval." if fewest == 1 else ""
    if lowest == highest:
        return f"Every clip's mean is {lowest}, from {each}.{single}"
    return f"The clips' means run from {lowest} to {highest}, each from {each}.{single}"


def _clips(result: QuestionResult) -> Table:
    clips = result.clips.sort_values(["mean", "n"], ascending=False, kind="stable")
    clips["class"] = clips["class"].astype(object).fillna("kept").where(clips["kept"], "dropped")
    headings = {"clip": "Clip", "n": "Listeners", "mean": "Mean", "sd": "SD", **INTERVAL}
    if clips["class"].ne("kept").any():
        headings["class"] = "SD filter" if result.cut is None else "Class"
    return Table("The clips, from the highest mean down.", shown(clips, headings), "clips")


def _overview(table: pd.DataFrame) -> Table:
    rows = table.groupby("question", sort=False).agg(
        Clips=("clip", "size"), Lowest=("mean", "min"), Median=("mean", "median"), Highest=("mean", "max")
    )
    caption = "The clips' mean ratings for each question. Each clip's mean, SD and interval are in tables/clips.csv."
    single = " A clip with one listener has no SD and no interval." if table["sd"].isna().any() else ""
    return Table(caption + single, rows.rename_axis("Question").reset_index())

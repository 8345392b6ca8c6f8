"""Means with their intervals, side by side."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from earmark_analysis.report.description import Plot
from earmark_analysis.report.style import COLOURS, INK, MARKERS
from earmark_analysis.report.wording import shorten

MOST_SERIES = 6


def dot_plot(
    name: str,
    caption: str,
    rows: pd.DataFrame,
    label: str,
    axis: str = "Mean rating",
    mark: float | None = None,
    span: tuple[float, float] | None = None,
) -> Plot:
    """A line for each `level`, from the highest `mean` down, with a dot and `low` to `high` for each `question`.

    `mark` is a value to rule a line at. The axis stays within `span`, so that a wide interval does not crush the rest.
    """
    levels = rows.groupby("level", observed=True)["mean"].mean().round(12).sort_values(ascending=False, kind="stable")
    place = {level: number for number, level in enumerate(levels.index)}
    series = list(rows.groupby("question", sort=False))

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for number, (question, own) in enumerate(series):
            y = own["level"].astype(object).map(place) + 0.75 * (number - (len(series) - 1) / 2) / len(series)
            axes.hlines(y, own["low"], own["high"], color=COLOURS[number], linewidth=1)
            axes.scatter(own["mean"], y, 14, COLOURS[number], marker=MARKERS[number], label=shorten(question, 20))
        if span:
            left, right = axes.get_xlim()
            margin = 0.03 * (span[1] - span[0]) or 0.5
            axes.set_xlim(max(left, span[0] - margin), min(right, span[1] + margin))
        if mark is not None:
            axes.axvline(mark, color=INK, linestyle="--", linewidth=0.8)
        axes.set_yticks(range(len(place)), [shorten(level, 32) for level in place])
        axes.set(xlabel=axis, ylabel=shorten(label, 24), ylim=(len(place) - 0.5, -0.5))
        axes.tick_params(axis="y", length=0)
        if len(series) > 1:
            axes.set_yticks(np.arange(len(place) - 1) + 0.5, minor=True)
            axes.tick_params(axis="y", which="minor", length=0)
            figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(series))
        axes.grid(axis="y", which="minor" if len(series) > 1 else "major")

    height = 0.8 + 0.2 * (len(series) > 1) + len(place) * (0.06 + 0.075 * len(series))
    return Plot(name, caption, draw, (6.5, float(np.clip(height, 1.5, 8.4))))

"""Figures of the SD filter and of the density of clip means."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from earmark_analysis.analyses.rating_parts.mean_figures import (
    MOST_NAMED,
    MOST_WITH_INTERVALS,
    class_groups,
    draw_cut,
    legend,
    limits,
)
from earmark_analysis.analyses.rating_parts.results import QuestionResult
from earmark_analysis.report.description import Plot
from earmark_analysis.report.style import COLOURS, INK, PALE
from earmark_analysis.report.wording import decimal, shorten

MOST_PANELS = 12


def classes_plot(result: QuestionResult) -> Plot | None:
    panels = []
    if result.clips["sd"].notna().any():
        panels.append((_spread, f"Each clip's SD against its mean, for “{result.name}”."))
    if result.density.modes is not None:
        bandwidth = f"{result.density.bandwidth:.2g}"
        caption = f"The density of the means of the {len(result.kept):,} clips kept (bandwidth {bandwidth})."
        panels.append((_density, caption))
    if not panels:
        return None

    def draw(figure: Figure) -> None:
        for axes, (fill, _) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
            fill(axes, result)
        legend(figure)

    caption = panels[0][1] if len(panels) == 1 else f"Left: {panels[0][1]} Right: {panels[1][1]}"
    return Plot(f"classes-{result.name}", caption, draw, (6.5, 2.6))


def densities_plot(results: list[QuestionResult]) -> Plot | None:
    """A small panel for each question that has a cut: those set by the researcher, then the clearest dips."""
    divided = [result for result in results if result.cut is not None and result.density.modes is not None]
    drawn = sorted(divided, key=lambda result: (result.settings.cut is None, result.density.silverman_p))[:MOST_PANELS]
    if not drawn:
        return None
    columns = min(len(drawn), 4)
    rows = math.ceil(len(drawn) / columns)

    def draw(figure: Figure) -> None:
        for number, result in enumerate(drawn, start=1):
            axes = figure.add_subplot(rows, columns, number)
            _density(axes, result)
            axes.set(title=shorten(result.name, 22), xlabel="", ylabel="", yticks=[])
            axes.spines["left"].set_visible(False)
        figure.supxlabel("Mean rating", fontsize=8)

    caption = "The density of the kept clips' means, for the questions that have a cut (dashed)."
    caption += f" The {MOST_PANELS} clearest are shown." if len(divided) > MOST_PANELS else ""
    return Plot("densities", caption, draw, (min(6.5, 2.4 * columns), 0.3 + 1.3 * rows))


def _spread(axes: Axes, result: QuestionResult) -> None:
    clips, limit = result.clips.dropna(subset="sd"), result.settings.max_sd
    size = 14 if len(clips) <= MOST_NAMED else 6
    for rows, label, colour, marker in class_groups(clips):
        points = rows.drop_duplicates(["mean", "sd"])
        axes.scatter(points["mean"], points["sd"], size, colour, marker=marker, linewidths=0.8, label=label)
    if limit is not None:
        axes.axhline(limit, color=INK, linestyle=":", linewidth=0.9, label=f"SD limit {limit:g}")
    top = 1.1 * max(clips["sd"].max(), limit or 0) or 1
    axes.set(xlabel="Mean rating", ylabel="SD", xlim=limits(result), ylim=(-0.03 * top, top))


def _density(axes: Axes, result: QuestionResult) -> None:
    density = result.density
    axes.fill_between(density.x, density.y, color=PALE, alpha=0.6, linewidth=0)
    axes.plot(density.x, density.y, color=INK)
    if len(result.kept) <= MOST_WITH_INTERVALS:
        for rows, _, colour, _ in class_groups(result.kept):
            axes.vlines(rows["mean"], 0, 0.06 * density.y.max(), color=colour, linewidth=0.8)
    draw_cut(axes, result)
    if density.cut is not None and result.settings.cut is not None:
        lowest = np.interp(density.cut, density.x, density.y)
        axes.scatter(density.cut, lowest, 22, COLOURS[2], marker="v", label=f"Minimum {decimal(density.cut)}", zorder=3)
    axes.set(xlabel="Mean rating", ylabel="Density", xlim=limits(result), ylim=(0, None))

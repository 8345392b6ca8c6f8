"""The plot of one term's scale."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from earmark_analysis.analyses.category_parts.scaling import NAMES, TermScales
from earmark_analysis.analyses.colouring import MOST_COLOURED, MOST_LEVELS, Colouring
from earmark_analysis.report.description import Plot
from earmark_analysis.report.style import COLOURS, GREY, INK, MARKERS
from earmark_analysis.report.wording import shorten

MOST_NAMED = 50
MOST_NAMED_WHEN_BRIEF = 40
_BAND = "#F1F3F5"


def scale_plot(name: str, term: TermScales, colouring: Colouring | None, *, brief: bool) -> Plot:
    clips = term.lead.clips.round(9).sort_values("value", kind="stable")
    clips["rank"] = np.arange(1, len(clips) + 1)
    levels = MOST_LEVELS if len(clips) > MOST_COLOURED else len(COLOURS)
    clips["group"] = clips["clip"].map(colouring.pooled(levels)) if colouring else ""
    attribute = colouring.name if colouring and clips["group"].nunique() > 1 else ""
    subject = f"“{term.label}” ({NAMES[term.lead.method]})"
    if len(clips) > MOST_COLOURED:
        return _distribution_plot(name, subject, term, clips, attribute)
    named = len(clips) <= (MOST_NAMED_WHEN_BRIEF if brief else MOST_NAMED)
    sideways = named and not brief

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        _points(axes, clips, sideways=sideways)
        _bands(axes, term, clips["low"].min(), clips["high"].max(), sideways=sideways)
        along = axes.yaxis if sideways else axes.xaxis
        (axes.set_ylim if sideways else axes.set_xlim)(0.2, len(clips) + 0.8)
        if named:
            along.set_ticks(clips["rank"], [shorten(clip, 34 if sideways else 16) for clip in clips["clip"]])
            along.set_tick_params(length=0, labelsize=7 if sideways else 6, rotation=0 if sideways else 90)
        else:
            along.set_major_locator(MaxNLocator(6, integer=True))
            along.set_label_text("Clips, from lowest to highest")
        if not sideways:
            axes.set_ylabel(f"{shorten(term.label, 22)}\nScale value")
        if attribute:
            handles, labels = axes.get_legend_handles_labels()
            key = {"alignment": "left", "handletextpad": 0.1, "title_fontsize": 7.5}
            figure.legend(handles, labels, title=shorten(attribute, 22), loc="outside right upper", **key)

    caption = f"The scale of {subject}, with 95% intervals."
    if not brief:
        caption += " Bands are the categories." + " Dotted lines are the groups' means." * bool(attribute)
        caption += " Hollow marks are clips placed after the fit." * bool(clips["placed"].any())
    height = (
        1.1 + 0.115 * len(clips)
        if sideways
        else 1.9 + (0.05 * min(16, clips["clip"].str.len().max()) if named else 0.3)
    )
    return Plot(f"scale-{name}", caption, draw, (6.5, height if brief or sideways else 3))


def _points(axes: Axes, clips: pd.DataFrame, *, sideways: bool) -> None:
    few = len(clips) <= 2 * MOST_NAMED
    groups = clips.groupby("group")
    for (level, rows), colour, marker in zip(groups, COLOURS, MARKERS, strict=False):
        lines, mean_line = (axes.hlines, axes.axvline) if sideways else (axes.vlines, axes.axhline)
        lines(rows["rank"], rows["low"], rows["high"], color=colour, linewidth=0.9 if few else 0.4, alpha=0.6)
        if groups.ngroups > 1 and len(rows) > 1:
            mean_line(rows["value"].mean(), color=colour, linestyle=":", linewidth=0.8)
        x, y = (rows["value"], rows["rank"]) if sideways else (rows["rank"], rows["value"])
        look: dict[str, Any] = {"s": 13 if few else 4, "marker": marker, "edgecolors": colour, "lw": 0.6, "zorder": 3}
        # The space keeps a level that starts with an underscore in the legend.
        axes.scatter(x, y, facecolors=colour, label=f" {shorten(str(level), 22)}", **look)
        if rows["placed"].any():
            axes.scatter(x[rows["placed"]], y[rows["placed"]], facecolors="white", **look)


def _bands(axes: Axes, term: TermScales, low: float, high: float, *, sideways: bool, numbered: bool = True) -> None:
    """Set up the axis of the scale, with every second category shaded and the categories named on the far side."""
    low, high = low - 0.04 * (high - low), high + 0.04 * (high - low)
    boundaries = term.lead.boundaries
    edges = np.r_[low, boundaries["value"], high].clip(low, high)
    for start, end in zip(edges[1::2], edges[2::2], strict=False):
        (axes.axvspan if sideways else axes.axhspan)(start, end, color=_BAND, linewidth=0, zorder=0)
    axes.set(**{"xlim" if sideways else "ylim": (low, high), "xlabel" if sideways else "ylabel": "Scale value"})
    if not numbered:
        return
    wide = np.diff(edges) > (high - low) * (0.02 if sideways else 0.045)
    names = np.r_[boundaries["below"], boundaries["above"].iloc[-1]][wide]
    # Plain text is drawn much faster than a second axis with ticks.
    for middle, category in zip(((edges[1:] + edges[:-1]) / 2)[wide], names, strict=True):
        text, look = f"{category:g}".replace("-", "−"), {"fontsize": 7, "color": INK}
        if sideways:
            axes.text(middle, 1.003, text, look, transform=axes.get_xaxis_transform(), ha="center", va="bottom")
        else:
            axes.text(1.005, middle, text, look, transform=axes.get_yaxis_transform(), ha="left", va="center")
    if sideways:
        axes.set_title("Category", fontsize=8, pad=13)


def _distribution_plot(name: str, subject: str, term: TermScales, clips: pd.DataFrame, attribute: str) -> Plot:
    groups = clips["value"].groupby(clips["group"])
    ranges = groups.quantile(np.array([0.05, 0.25, 0.5, 0.75, 0.95])).unstack().sort_values(0.5, kind="stable")
    heights = [1.4, *([0.3 + 0.125 * len(ranges)] if attribute else [])]

    def draw(figure: Figure) -> None:
        panels = figure.subplots(len(heights), squeeze=False, sharex=True, height_ratios=heights)[:, 0]
        panels[0].hist(clips["value"], 40, color=COLOURS[0], edgecolor="white", linewidth=0.4)
        panels[0].set_ylabel("Clips")
        for axes in panels:
            _bands(axes, term, clips["value"].min(), clips["value"].max(), sideways=True, numbered=axes is panels[0])
            axes.label_outer()
        if attribute:
            axes, rows = panels[1], np.arange(len(ranges))
            axes.hlines(rows, ranges[0.05], ranges[0.95], color=GREY, linewidth=0.8)
            axes.hlines(rows, ranges[0.25], ranges[0.75], color=COLOURS[0], linewidth=4)
            axes.scatter(ranges[0.5], rows, 12, "white", edgecolors=INK, linewidths=0.6, zorder=3)
            axes.set_yticks(rows, [shorten(level, 30) for level in ranges.index], fontsize=7)
            axes.set(ylabel=shorten(attribute, 30), ylim=(-0.8, len(rows) - 0.2))
            axes.tick_params(axis="y", length=0)

    caption = f"The values of {len(clips):,} clips on the scale of {subject}. Bands are the categories."
    if attribute:
        caption += f" Below, by “{attribute}”: the median, the middle half and the middle 90% of the clips."
    return Plot(f"scale-{name}", caption, draw, (6.5, 0.9 + sum(heights)))

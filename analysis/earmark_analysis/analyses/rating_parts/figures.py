"""The figures of the ratings report."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from earmark_analysis.analyses.rating_parts.results import QuestionResult
from earmark_analysis.report.description import Plot
from earmark_analysis.report.style import COLOURS, GREY, INK, PALE
from earmark_analysis.report.wording import decimal, shorten

MOST_NAMED = 60
MOST_WITH_INTERVALS = 400

# Each group has a shape of its own as well as a colour, so that it survives printing in grey.
_GROUPS = {
    "high": ("High class", COLOURS[0], "o"),
    "low": ("Low class", COLOURS[1], "s"),
    "kept": ("Kept", COLOURS[0], "o"),
    "dropped": ("Dropped for its SD", GREY, "x"),
}


def means_plot(result: QuestionResult) -> Plot:
    named = len(result.clips) <= MOST_NAMED

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        _means(axes, result, named=named)
        _legend(figure, axes)

    height = 1.0 + 0.125 * len(result.clips) if named else 3.0
    return Plot(f"means-{result.name}", _means_caption(result), draw, (6.5, height))


def classes_plot(result: QuestionResult) -> Plot | None:
    panels = [(_spread, "Each clip's SD against its mean.")] if result.clips["sd"].notna().any() else []
    if result.density.modes is not None:
        panels.append((_density, _density_caption(result)))
    if not panels:
        return None

    def draw(figure: Figure) -> None:
        for axes, (fill, _) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
            fill(axes, result)
        _legend(figure, *figure.axes)

    caption = panels[0][1] if len(panels) == 1 else f"Left: {panels[0][1]} Right: {panels[1][1]}"
    return Plot(f"classes-{result.name}", caption, draw, (6.5, 2.9))


def compact_plot(result: QuestionResult) -> Plot:
    """The means and their density in one low figure, for a report on many questions."""
    both = result.density.modes is not None

    def draw(figure: Figure) -> None:
        row = figure.subplots(1, 1 + both, squeeze=False)[0]
        _means(row[0], result, named=False)
        if both:
            _density(row[1], result)
        _legend(figure, *row)

    caption = f"Left: {_means_caption(result)} Right: {_density_caption(result)}" if both else _means_caption(result)
    return Plot(f"means-{result.name}", caption, draw, (6.5, 2.3))


def _means_caption(result: QuestionResult) -> str:
    drawn = len(result.clips) <= MOST_WITH_INTERVALS and result.clips["sd"].notna().any()
    return f"Each clip's mean rating for “{result.name}”, in order{', with its 95% interval' if drawn else ''}."


def _density_caption(result: QuestionResult) -> str:
    bandwidth = f"{result.density.bandwidth:.2g}"
    return f"The density of the means of the {len(result.kept):,} clips kept (bandwidth {bandwidth})."


def _groups(clips: pd.DataFrame) -> list[tuple[pd.DataFrame, str, str, str]]:
    group = clips["class"].astype(object).where(clips["class"].notna(), np.where(clips["kept"], "kept", "dropped"))
    return [(clips[group == key], *look) for key, look in _GROUPS.items() if (group == key).any()]


def _means(axes: Axes, result: QuestionResult, *, named: bool) -> None:
    clips = result.clips.sort_values("mean", kind="stable").assign(rank=np.arange(1, len(result.clips) + 1))
    few = len(clips) <= MOST_NAMED
    crowded = len(clips) > MOST_WITH_INTERVALS
    if crowded:
        axes.plot(clips["rank"], clips["mean"], color=INK, drawstyle="steps-mid")
    for rows, label, colour, marker in [] if crowded else _groups(clips):
        lines = axes.hlines if named else axes.vlines
        lines(rows["rank"], rows["low"], rows["high"], color=colour, linewidth=1 if few else 0.5, alpha=0.55)
        x, y = (rows["mean"], rows["rank"]) if named else (rows["rank"], rows["mean"])
        size = 14 if named else 8 if few else 3
        axes.scatter(x, y, size, colour, marker=marker, linewidths=0.8, label=label, zorder=3)
    if result.cut is not None:
        cut_line = axes.axvline if named else axes.axhline
        cut_line(result.cut, color=INK, linestyle="--", linewidth=0.8, label=_cut_label(result))
    if named:
        axes.set_yticks(clips["rank"], [shorten(name, 36) for name in clips["clip"]], fontsize=7)
        axes.tick_params(axis="y", length=0)
        axes.set(xlabel="Mean rating", xlim=_limits(result), ylim=(0.2, len(clips) + 0.8))
    else:
        axes.set(xlabel="Clips, from lowest to highest", ylabel="Mean rating", ylim=_limits(result))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.grid(axis="y")


def _spread(axes: Axes, result: QuestionResult) -> None:
    clips = result.clips.dropna(subset="sd")
    size = 14 if len(clips) <= MOST_NAMED else 6
    for rows, label, colour, marker in _groups(clips):
        points = rows.drop_duplicates(["mean", "sd"])
        axes.scatter(points["mean"], points["sd"], size, colour, marker=marker, linewidths=0.8, label=label)
    if result.max_sd is not None:
        axes.axhline(result.max_sd, color=INK, linestyle=":", linewidth=0.9, label=f"SD limit {result.max_sd:g}")
    top = 1.1 * max(clips["sd"].max(), result.max_sd or 0) or 1
    axes.set(xlabel="Mean rating", ylabel="SD", xlim=_limits(result), ylim=(-0.03 * top, top))


def _density(axes: Axes, result: QuestionResult) -> None:
    density = result.density
    axes.fill_between(density.x, density.y, color=PALE, alpha=0.6, linewidth=0)
    axes.plot(density.x, density.y, color=INK)
    if len(result.kept) <= MOST_WITH_INTERVALS:
        for rows, _, colour, _ in _groups(result.kept):
            axes.vlines(rows["mean"], 0, 0.06 * density.y.max(), color=colour, linewidth=0.8)
    if result.cut is not None:
        axes.axvline(result.cut, color=INK, linestyle="--", linewidth=0.8, label=_cut_label(result))
    if density.cut is not None and result.given_cut is not None:
        lowest = np.interp(density.cut, density.x, density.y)
        axes.scatter(density.cut, lowest, 22, COLOURS[2], marker="v", label=f"Minimum {decimal(density.cut)}", zorder=3)
    axes.set(xlabel="Mean rating", ylabel="Density", xlim=_limits(result), ylim=(0, None))


def _cut_label(result: QuestionResult) -> str:
    return f"Proposed cut {decimal(result.cut or 0)}" if result.given_cut is None else f"Cut {result.cut:g}"


def _limits(result: QuestionResult) -> tuple[float, float]:
    low, high = result.scale or (result.scores["value"].min(), result.scores["value"].max())
    margin = 0.03 * (high - low) or 0.5
    return low - margin, high + margin


def _legend(figure: Figure, *panels: Axes) -> None:
    entries = {
        label: handle for axes in panels for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if set(entries) - {"Kept"}:
        figure.legend(
            entries.values(),
            entries,
            loc="outside upper center",
            ncols=len(entries),
            handletextpad=0.4,
            columnspacing=1.0,
            handlelength=1.6,
        )

"""Figures of clip means."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from earmark_analysis.analyses.effects_parts.attributes import is_grouping
from earmark_analysis.analyses.rating_parts.results import QuestionResult
from earmark_analysis.report.description import Plot
from earmark_analysis.report.style import COLOURS, GREY, INK, MARKERS, PALE
from earmark_analysis.report.wording import decimal, shorten

MOST_NAMED = 60
MOST_WITH_INTERVALS = 400

Group = tuple[pd.DataFrame, str, str, str]
"""Some clips, with their label, colour and marker. The marker lets a group survive printing in grey."""

_CLASSES = {
    "high": ("High class", COLOURS[0], "o"),
    "low": ("Low class", COLOURS[1], "s"),
    "kept": ("Kept", COLOURS[0], "o"),
    "dropped": ("Dropped for its SD", GREY, "x"),
}


def means_plot(result: QuestionResult, colours: pd.Series | None) -> Plot:
    """Coloured by the grouping `colours` if it has few levels, and otherwise by class."""
    clips = result.clips.sort_values("mean", kind="stable").assign(rank=np.arange(1, len(result.clips) + 1))
    named, crowded = len(clips) <= MOST_NAMED, len(clips) > MOST_WITH_INTERVALS
    caption = f"Each clip's mean rating for “{result.name}”, in order"
    caption += ", with its 95% interval" if not crowded and clips["sd"].notna().any() else ""
    groups = [] if crowded else class_groups(clips)
    if colours is not None and is_grouping(colours) and not crowded and len(colours.cat.categories) < len(COLOURS):
        level = colours.reindex(clips["clip"]).cat.codes.to_numpy()
        looks = [("Not stated", GREY, "x"), *zip(colours.cat.categories, COLOURS, MARKERS, strict=False)]
        groups = [(clips[level == code], *look) for code, look in enumerate(looks, -1) if (level == code).any()]
        caption += f", coloured by “{colours.name}”"

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        if crowded:
            axes.plot(clips["rank"], clips["mean"], color=INK, drawstyle="steps-mid")
        for rows, label, colour, marker in groups:
            lines = axes.hlines if named else axes.vlines
            lines(rows["rank"], rows["low"], rows["high"], color=colour, linewidth=1 if named else 0.5, alpha=0.55)
            x, y = (rows["mean"], rows["rank"]) if named else (rows["rank"], rows["mean"])
            axes.scatter(x, y, 14 if named else 4, colour, marker=marker, linewidths=0.8, label=label, zorder=3)
        draw_cut(axes, result, upright=named)
        if named:
            axes.set_yticks(clips["rank"], [shorten(name, 36) for name in clips["clip"]], fontsize=6.5)
            axes.tick_params(axis="y", length=0)
            axes.set(xlabel="Mean rating", xlim=limits(result), ylim=(0.2, len(clips) + 0.8))
        else:
            axes.set(xlabel="Clips, from lowest to highest", ylabel="Mean rating", ylim=limits(result))
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.grid(axis="y")
        legend(figure)

    return Plot(f"means-{result.name}", caption + ".", draw, (6.5, 0.8 + 0.1 * max(len(clips), 10) if named else 2.6))


def profile_plot(table: pd.DataFrame) -> Plot | None:
    """Every clip's mean for every question, where the clips are few enough to name."""
    if table["clip"].nunique() > MOST_NAMED:
        return None
    means = table.pivot(index="clip", columns="question", values="mean")[table["question"].unique()]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        image = axes.imshow(means, colormaps["cividis"].with_extremes(bad=PALE), aspect="auto", interpolation="none")
        axes.set_yticks(range(len(means)), [shorten(name, 30) for name in means.index], fontsize=6.5)
        labels = [shorten(name, 20) for name in means]
        axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right", rotation_mode="anchor", fontsize=7)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        figure.colorbar(image, label="Mean rating", aspect=35).outline.set_visible(False)

    return Plot("means", "Each clip's mean rating for each question.", draw, (6.5, 1.4 + 0.105 * max(len(means), 8)))


def class_groups(clips: pd.DataFrame) -> list[Group]:
    group = clips["class"].astype(object).where(clips["class"].notna(), np.where(clips["kept"], "kept", "dropped"))
    return [(clips[group == key], *look) for key, look in _CLASSES.items() if (group == key).any()]


def draw_cut(axes: Axes, result: QuestionResult, *, upright: bool = True) -> None:
    if result.cut is not None:
        label = f"Proposed cut {decimal(result.cut)}" if result.settings.cut is None else f"Cut {result.cut:g}"
        (axes.axvline if upright else axes.axhline)(result.cut, color=INK, linestyle="--", linewidth=0.8, label=label)


def limits(result: QuestionResult) -> tuple[float, float]:
    low, high = result.settings.scale or (result.scores["value"].min(), result.scores["value"].max())
    margin = 0.03 * (high - low) or 0.5
    return low - margin, high + margin


def legend(figure: Figure) -> None:
    drawn = [artist for axes in figure.axes for artist in (*axes.collections, *axes.lines)]
    entries = {label: artist for artist in drawn if not (label := str(artist.get_label())).startswith("_child")}
    if set(entries) - {"Kept"}:
        figure.legend(
            entries.values(),
            [shorten(label, 22) for label in entries],
            loc="outside upper center",
            ncols=len(entries) if sum(map(len, entries)) < 75 else 4,
            handletextpad=0.4,
            columnspacing=1.0,
            handlelength=1.6,
        )

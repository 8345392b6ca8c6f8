"""The figures of the report on choices."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, MultipleLocator, PercentFormatter
from scipy.special import bdtr

from earmark_analysis.analyses.choice_parts.accuracy import EVERYONE, Accuracy
from earmark_analysis.analyses.choice_parts.shares import Shares
from earmark_analysis.report.description import Plot
from earmark_analysis.report.style import COLOURS, GREY, INK, MARKERS
from earmark_analysis.report.wording import shorten

MOST_ROWS = 40
MOST_NUMBERED = 16


def distribution_plot(result: Accuracy) -> Plot:
    guessing = result.overall["chance"]

    def draw(figure: Figure) -> None:
        for axes, table, unit in zip(
            figure.subplots(1, 2), (result.listeners, result.clips), ("Listeners", "Clips"), strict=True
        ):
            _histogram(axes, table, guessing)
            axes.set(xlabel="Accuracy", ylabel=unit)
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)

    caption = "The distribution of accuracy over listeners (left) and over clips (right)."
    if not np.isnan(guessing):
        caption += " The outline is what guessing would give, with the same numbers of answers."
    return Plot(f"distribution-{result.question.name}", caption, draw, (6.5, 2.6))


def _histogram(axes: Axes, table: pd.DataFrame, guessing: float) -> None:
    usual = int(table["n"].mode().iloc[-1])
    steps = max(step for step in range(1, 21) if usual % step == 0)  # so that each bar spans as many possible scores
    steps = 40 if usual > 150 else steps if steps >= min(usual, 8) else 10
    edges = (np.arange(steps + 2) - 0.5) / steps + 1e-9
    axes.stairs(np.histogram(table["accuracy"], edges)[0], edges, fill=True, color=COLOURS[5], label="Observed")
    if not np.isnan(guessing):
        expected = np.zeros(len(edges))
        for answers, units in table["n"].value_counts().items():
            right = np.floor(edges * answers).astype(int)
            expected += units * np.where(right < 0, 0, bdtr(right.clip(0, answers), answers, guessing))
        axes.stairs(np.diff(expected), edges, color=INK, linewidth=0.9, label="Expected from guessing")
    axes.set_xticks([0, 0.25, 0.5, 0.75, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))


def accuracy_plot(result: Accuracy) -> Plot | None:
    parts = [result.groups.rename(columns={"grouping": "by", "group": "level"})]
    parts += [result.attributes.rename(columns={"attribute": "by"})] * bool(len(result.attributes))
    rows = pd.concat(parts, ignore_index=True).head(MOST_ROWS)
    if rows["n"].nunique() < 2:  # no group or level is less than everything
        return None
    labels = ["Everyone"] + [
        shorten(level if level.startswith(f"{by}: ") else f"{by}: {level}", 44)
        for by, level in zip(rows["by"][1:], rows["level"][1:], strict=True)
    ]
    places = np.arange(len(rows)) + 0.5 * (rows["by"] != rows["by"].shift()).cumsum()

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.hlines(places, rows["low"], rows["high"], color=COLOURS[0])
        axes.plot(rows["accuracy"], places, "o", color=COLOURS[0], clip_on=False)
        axes.vlines(rows["chance"], places - 0.4, places + 0.4, color=INK, linewidth=0.8)
        _rows(axes, places, labels, "Accuracy")

    caption = "Accuracy with its 95% interval. The black marks are chance."
    return Plot(f"accuracy-{result.question.name}", caption, draw, (6.5, 0.8 + 0.2 * len(rows)))


def crossed_plot(result: Accuracy) -> Plot | None:
    if result.crossed.empty:
        return None
    grouping, attribute = result.crossed.iloc[0][["grouping", "attribute"]]
    cells = result.crossed[(result.crossed["grouping"] == grouping) & (result.crossed["attribute"] == attribute)]
    groups, levels = cells["group"].unique(), pd.Index(cells["level"].unique())
    if len(groups) > len(COLOURS) or len(cells) > 2 * MOST_ROWS:
        return None

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        marks = []
        for number, group in enumerate(groups):
            own = cells[cells["group"] == group]
            places = levels.get_indexer(own["level"]) + 0.7 * (number + 0.5) / len(groups) - 0.35
            axes.hlines(places, own["low"], own["high"], color=COLOURS[number])
            marks += axes.plot(own["accuracy"], places, MARKERS[number], color=COLOURS[number], clip_on=False)
        axes.axvline(result.overall["chance"], color=GREY, linewidth=0.8, linestyle="--")
        _rows(axes, np.arange(len(levels)), [shorten(level, 30) for level in levels], "Accuracy")
        axes.set_ylabel(shorten(attribute, 24))
        names = [shorten(group, 24) for group in groups]
        figure.legend(marks, names, title=shorten(grouping, 24), loc="outside right upper", alignment="left")

    caption = f"Accuracy by “{grouping}” and “{attribute}”, with 95% intervals. The dashed line is overall chance."
    return Plot(
        f"crossed-{result.question.name}", caption, draw, (6.5, max(2, 0.9 + 0.13 * len(cells) + 0.1 * len(levels)))
    )


def confusion_plot(result: Accuracy) -> Plot | None:
    cells = result.confusion[result.confusion["group"] == EVERYONE]
    truths, options = cells["truth"].unique(), result.question.options
    if len(options) > MOST_ROWS:
        return None
    shares, counts = (cells[name].to_numpy().reshape(len(truths), len(options)) for name in ("share", "n"))
    names = [shorten(option, 22) for option in options]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        mesh = axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
        slant: dict[str, Any] = (
            {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if max(map(len, names)) * len(names) > 30 else {}
        )
        axes.set_xticks(np.arange(len(options)) + 0.5, names, **slant)
        axes.set_yticks(np.arange(len(truths)) + 0.5, [shorten(truth, 22) for truth in truths])
        axes.set(xlabel="Chosen", ylabel="Right answer", ylim=(len(truths), 0), aspect="equal")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        if len(options) > MOST_NUMBERED:
            figure.colorbar(mesh, format=PercentFormatter(1), shrink=0.5)
            return
        for (row, column), value in np.ndenumerate(shares):
            text = f"{value:.1%}\n({counts[row, column]:,})" if len(options) <= 6 else f"{value:.0%}"
            if counts[row, column]:
                colour = "white" if value > 0.6 else INK
                axes.text(
                    column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, size=7, in_layout=False
                )

    side = min(6.5, 1.8 + 0.42 * len(options))
    caption = "The confusion matrix: the share of each option among the answers to the clips of each class."
    return Plot(f"confusion-{result.question.name}", caption, draw, (side, side - 0.3))


def shares_plot(result: Shares) -> Plot:
    everyone = result.options[result.options["by"] == ""]
    rows = everyone.nlargest(MOST_ROWS, "share").sort_index()

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        places = np.arange(len(rows))
        axes.barh(places, rows["share"], height=0.65, color=COLOURS[5])
        axes.hlines(places, rows["low"], rows["high"], color=INK, linewidth=0.9)
        _rows(axes, places, [shorten(option, 36) for option in rows["option"]], "Share of the answers")

    which = "each option" if len(rows) == len(everyone) else f"each of the {len(rows)} commonest options"
    caption = f"How often {which} was chosen, with 95% intervals."
    return Plot(f"choices-{result.question.name}", caption, draw, (6.5, 0.8 + 0.2 * len(rows)))


def _rows(axes: Axes, places: np.ndarray, labels: list[str], title: str) -> None:
    axes.set_yticks(places, labels)
    axes.set(ylim=(max(places) + 0.6, min(places) - 0.6), xlabel=title)
    low, high = np.clip(axes.get_xlim(), 0, 1)
    axes.set_xlim(low, high)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.xaxis.set_major_locator(
        MultipleLocator(next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2) if high - low < 9 * step))
    )
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")

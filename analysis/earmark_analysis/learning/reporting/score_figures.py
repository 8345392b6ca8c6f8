"""Figures of scores, and of predictions against the truth."""

import textwrap
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from earmark_analysis.learning.card import Tested
from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.evaluation import Result
from earmark_analysis.learning.reporting.labels import class_labels
from earmark_analysis.learning.reporting.tables import confusion
from earmark_analysis.report.description import Plot
from earmark_analysis.report.style import COLOURS

MOST_CLASSES_WITH_COUNTS = 20


def scores_plot(tested: Sequence[Tested]) -> Plot:
    first = tested[0].scores[0]
    caption = f"{first.title} with its 95% interval." + " The dashed line is guessing." * (first.chance is not None)
    height = 1.1 + 0.25 * len({each.title for each in tested})
    return Plot("scores", caption, partial(_draw_scores, tested), (6.5, height))


def agreement_plot(protocol: str, caption: str, results: Sequence[Result], data: Dataset) -> Plot:
    """A confusion matrix or a scatter plot for each result."""
    if data.classes:
        return _confusion_plot(f"confusion_{protocol}", caption, results, data)
    abreast = min(len(results), 4)
    rows, side = -(-len(results) // abreast), min(3.4, 6.5 / abreast)
    draw = partial(_draw_scatters, results, data, rows, abreast)
    caption += " A perfect prediction lies on the diagonal."
    return Plot(f"scatter_{protocol}", caption, draw, (side * abreast, side * rows + 0.3))


def _confusion_plot(name: str, caption: str, results: Sequence[Result], data: Dataset) -> Plot:
    """As many matrices abreast as their size allows."""
    classes = len(data.classes)
    abreast = min(len(results), (4 if len(results) == 4 and classes == 2 else 3) if classes <= 3 else 2)
    rows = -(-len(results) // abreast)
    side = min(6.5 / abreast, 1.6 + 0.4 * classes)
    caption += " Cells count clips, and are shaded by their share of the true class."
    size = (min(6.5, side * abreast + 0.8), min(8.5, side * rows * 0.9 + 0.6))
    return Plot(name, caption, partial(_draw_confusions, results, data, rows, abreast), size)


def _draw_scores(tested: Sequence[Tested], figure: Figure) -> None:
    titles = list(dict.fromkeys(each.title for each in tested))
    protocols = list(dict.fromkeys(each.protocol for each in tested))
    first = tested[0].scores[0]
    panels = figure.subplots(1, len(protocols), sharex=True, sharey=True, squeeze=False)[0]
    for axes, protocol in zip(panels, protocols, strict=True):
        own = [(each, score) for each in tested if each.protocol == protocol for score in each.scores]
        for each, score in [pair for pair in own if pair[1].metric == first.metric]:
            row = titles.index(each.title)
            if score.low is not None and score.high is not None:
                axes.hlines(row, score.low, score.high, color=COLOURS[0])
            axes.plot(score.value, row, "o", color=COLOURS[0])
            if score.chance is not None and each == own[0][0]:
                axes.axvline(score.chance, color="0.35", linestyle="--", linewidth=1)
        heading = textwrap.fill(protocol.title + ", optimistic" * protocol.optimistic, 66 // len(protocols))
        axes.set(title=f"{heading}\n{own[0][1].n:,} tested", xlabel=first.title)
        if first.is_share:
            axes.set(xlim=(-0.05, 1.05), xticks=[0, 0.5, 1])
            axes.xaxis.set_major_formatter(PercentFormatter(1))
    panels[0].set_yticks(range(len(titles)), [textwrap.fill(title, 32) for title in titles])
    panels[0].set_ylim(len(titles) - 0.5, -0.5)


def _draw_scatters(results: Sequence[Result], data: Dataset, rows: int, abreast: int, figure: Figure) -> None:
    panels = figure.subplots(rows, abreast, sharex=True, sharey=True, squeeze=False)
    ends = [data.labels.min(), data.labels.max()]
    for axes, result in zip(panels.ravel(), results, strict=False):
        axes.plot(ends, ends, color="0.6", linewidth=0.8)
        axes.scatter(data.labels[result.rows], result.predicted, s=9, alpha=0.65, linewidths=0, zorder=3)
        axes.set(title=textwrap.fill(result.method.title, 80 // abreast), xlabel="True", box_aspect=1)
    for axes in panels.ravel()[len(results) :]:
        axes.set_visible(False)
    for axes in panels[:, 0]:
        axes.set_ylabel("Predicted")


def _draw_confusions(results: Sequence[Result], data: Dataset, rows: int, abreast: int, figure: Figure) -> None:
    names = class_labels(data.classes)
    font = float(np.clip(150 / abreast / len(names), 3, 8))
    upright = len(names) * max(map(len, names)) * abreast > 70
    grid = figure.add_gridspec(rows, abreast, wspace=0.06, hspace=0.04)
    for index, result in enumerate(results):
        axes = figure.add_subplot(grid[index])
        _draw_matrix(axes, confusion(result, data), font)
        axes.set_title(textwrap.fill(result.method.title, 70 // abreast), fontsize=8)
        axes.set(xticks=[], yticks=[])
        if index % abreast == 0:
            axes.set_yticks(range(len(names)), names, fontsize=font)
            axes.set_ylabel("True")
        if index + abreast >= len(results):
            axes.set_xticks(range(len(names)), names, fontsize=font, rotation=90 if upright else 0)
            axes.set_xlabel("Predicted")


def _draw_matrix(axes: Axes, counts: np.ndarray, font: float) -> None:
    shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    shades = LinearSegmentedColormap.from_list("share", ["#f4f6f8", COLOURS[0]])
    edges = np.arange(len(counts) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap=shades, vmin=0, vmax=1, rasterized=len(counts) > 20)
    axes.invert_yaxis()
    axes.set_box_aspect(1)
    axes.grid(False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if len(counts) > MOST_CLASSES_WITH_COUNTS:
        return
    for (truth, predicted), count in np.ndenumerate(counts):
        if count or len(counts) <= 4:
            colour = "white" if shares[truth, predicted] > 0.6 else "black"
            axes.text(predicted, truth, str(count), ha="center", va="center", color=colour, size=font, in_layout=False)

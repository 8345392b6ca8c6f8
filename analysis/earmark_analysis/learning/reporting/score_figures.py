"""Figures of scores and of confusions."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.evaluation import Result
from earmark_analysis.learning.reporting.labels import class_labels
from earmark_analysis.learning.reporting.tables import confusion
from earmark_analysis.learning.reporting.wording import PROTOCOLS
from earmark_analysis.report.description import Plot
from earmark_analysis.report.style import COLOURS

MOST_CLASSES_WITH_COUNTS = 20


def scores_plot(results: Sequence[Result]) -> Plot:
    caption = "Accuracy with its 95% interval. The dashed line is the score of guessing."
    return Plot("scores", caption, partial(_draw_scores, results), (6.5, 2.6))


def confusion_plot(name: str, caption: str, results: Sequence[Result], data: Dataset) -> Plot:
    """One matrix for each result, as many abreast as their size allows."""
    classes = len(data.classes)
    abreast = min(len(results), (4 if len(results) == 4 and classes == 2 else 3) if classes <= 3 else 2)
    rows = -(-len(results) // abreast)
    side = min(6.5 / abreast, 1.6 + 0.4 * classes)
    caption += " Cells count clips, and are shaded by their share of the true class."
    size = (min(6.5, side * abreast + 0.8), min(8.5, side * rows * 0.9 + 0.6))
    return Plot(name, caption, partial(_draw_confusions, results, data, rows, abreast), size)


def _draw_scores(results: Sequence[Result], figure: Figure) -> None:
    titles = list(dict.fromkeys(result.method.title for result in results))
    protocols = list(dict.fromkeys(result.protocol for result in results))
    panels = figure.subplots(1, len(protocols), sharey=True, squeeze=False)[0]
    for axes, protocol in zip(panels, protocols, strict=True):
        own = [result for result in results if result.protocol == protocol]
        for result in own:
            score, row = result.scores[0], titles.index(result.method.title)
            if score.low is not None and score.high is not None:
                axes.hlines(row, score.low, score.high, color=COLOURS[0])
            axes.plot(score.value, row, "o", color=COLOURS[0])
        axes.axvline(own[0].scores[0].chance, color="0.35", linestyle="--", linewidth=1)
        axes.set(title=f"{PROTOCOLS[protocol]}\n{len(own[0].rows):,} clips", xlim=(-0.05, 1.05), xlabel="Accuracy")
        axes.title.set_fontsize(9)
        axes.set_xticks([0, 0.5, 1])
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    panels[0].set_yticks(range(len(titles)), titles)
    panels[0].set_ylim(len(titles) - 0.5, -0.5)


def _draw_confusions(results: Sequence[Result], data: Dataset, rows: int, abreast: int, figure: Figure) -> None:
    names = class_labels(data.classes)
    font = float(np.clip(150 / abreast / len(names), 3, 8))
    upright = len(names) * max(map(len, names)) * abreast > 70
    grid = figure.add_gridspec(rows, abreast, wspace=0.06, hspace=0.04)
    for index, result in enumerate(results):
        axes = figure.add_subplot(grid[index])
        _draw_matrix(axes, confusion(result, data), font)
        axes.set_title(result.method.title, fontsize=9)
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

"""Histograms of single descriptors by class, as in the guzheng study."""

from collections.abc import Sequence
from functools import partial
from math import ceil

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.reporting.labels import class_colour, class_labels
from earmark_analysis.report.description import Plot
from earmark_analysis.report.wording import percent, shorten

MOST_NAMED_CLASSES = 15

Panel = tuple[str, float, np.ndarray]
"""A descriptor's name, its accuracy alone, and its value for each clip."""


def histograms(panels: Sequence[Panel], data: Dataset) -> Plot:
    caption = "The best single descriptors by class, each with its accuracy alone. The end bars include outliers."
    return Plot("histograms", caption, partial(_draw, panels, data), (6.5, 0.7 + 1.8 * ceil(len(panels) / 2)))


def _draw(panels: Sequence[Panel], data: Dataset, figure: Figure) -> None:
    labels = class_labels(data.classes)
    stacked = len(labels) > 3
    alpha = 1 if stacked else 0.55
    colours = [class_colour(label) for label in range(len(labels))]
    for at, (name, accuracy, values) in enumerate(panels):
        axes = figure.add_subplot(ceil(len(panels) / 2), min(2, len(panels)), at + 1)
        defined = np.isfinite(values)
        ends = np.percentile(values[defined], [1, 99]) if defined.any() else np.zeros(2)
        edges = np.histogram_bin_edges(ends, int(np.clip(2 * np.sqrt(len(values)), 5, 30)))
        by_class = [values[defined & (data.labels == label)].clip(*edges[[0, -1]]) for label in range(len(labels))]
        axes.hist(by_class, edges.tolist(), histtype="stepfilled", stacked=stacked, color=colours, alpha=alpha)
        axes.set(xlabel=f"{shorten(name, 38)}\n{percent(accuracy)} alone", ylabel="Clips" + ", stacked" * stacked)
        axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    if len(labels) <= MOST_NAMED_CLASSES:
        patches = [Patch(color=colour, alpha=alpha, linewidth=0) for colour in colours]
        figure.legend(patches, labels, loc="outside upper center", ncols=min(len(labels), 5))

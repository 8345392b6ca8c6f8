"""Figures of the projected space: each component's distribution by class, and the clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from scipy.stats import gaussian_kde

from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.learning.projections.base import Projection
from earmark_analysis.learning.projections.components import Components
from earmark_analysis.learning.projections.moments import MFCC, ClipFrames
from earmark_analysis.learning.reporting.labels import class_colour, class_labels
from earmark_analysis.report.description import Plot

PAGE_HEIGHT = 8.0
MOST_FRAMES, MOST_CLIPS = 800, 200


@dataclass(frozen=True)
class SplitFit:
    """A projection fitted without the rows `test`, with their centroids."""

    method: Projection
    weights: Weights
    test: np.ndarray
    positions: np.ndarray


def components_plots(components: Components, classes: Sequence[str]) -> list[Plot]:
    """A panel for each component, in as many figures as they take pages."""
    total = len(components.names)
    abreast = min(total, 3 if total in (3, 5, 6, 9) else 4)
    height = min(PAGE_HEIGHT, 0.6 + max(0.9, 0.19 * len(classes)))
    per_page = abreast * int(PAGE_HEIGHT // height)
    caption = (
        f"{components.method.title}: the density of each class’s clips over a box plot (median, quartiles and range)."
    )
    if components.method.supervised:
        caption += " These axes were fitted to these labels, so the classes lie apart even by chance: judge by p."
    plots = []
    for first in range(0, total, per_page):
        shown = range(first, min(total, first + per_page))
        rows = -(-len(shown) // abreast)
        name = f"components_{components.method.name}" + (f"_from_{first + 1}" if first else "")
        draw = partial(_draw_components, components, classes, rows, abreast, shown)
        plots.append(Plot(name, caption, draw, (6.5 if total > 1 else 4.5, rows * height)))
    return plots


def clusters_plot(method: Projection, weights: Weights, test: np.ndarray, data: Dataset, seed: int) -> Plot:
    fit = SplitFit(method, weights, test, method.place(weights, data.clips.take(test)))
    caption = (
        f"{fit.method.title}, fitted on the paper’s split. Dots are training frames (at most {MOST_FRAMES}, drawn at "
        f"random), circles the classes’ centroids, and triangles the test clips’ centroids (at most {MOST_CLIPS}), "
        "coloured by their true class."
    )
    draw = partial(_draw_clusters, fit, data, seed)
    height = 2.0 if fit.positions.shape[1] == 1 else 2.9 + 0.2 * min(8, -(-len(data.classes) // 4))
    return Plot(f"clusters_{fit.method.name}", caption, draw, (6.5, height))


def _draw_components(
    components: Components, classes: Sequence[str], rows: int, abreast: int, shown: range, figure: Figure
) -> None:
    for index in shown:
        axes = figure.add_subplot(rows, abreast, index - shown.start + 1)
        _draw_distributions(axes, [components.values[components.labels == k, index] for k in range(len(classes))])
        axes.set(xlabel=components.names[index], ylim=(len(classes) - 0.65, -0.7), yticks=[])
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.grid(False)
        if index % abreast == 0:
            axes.set_yticks(range(len(classes)), class_labels(classes), fontsize=min(8, 400 / len(classes)))


def _draw_distributions(axes: Axes, samples: Sequence[np.ndarray]) -> None:
    """A row for each class. Collections are used because `boxplot` makes five artists a box, which is slow."""
    shapes, shape_colours, lines = [], [], []
    for row, values in enumerate(samples):
        least, lower, median, upper, most = np.percentile(values, [0, 25, 50, 75, 100])
        top, middle, bottom = row + 0.06, row + 0.17, row + 0.28
        shapes.append(np.array([(lower, top), (upper, top), (upper, bottom), (lower, bottom)]))
        shape_colours.append((class_colour(row), 0.9))
        lines += [[(least, middle), (lower, middle)], [(upper, middle), (most, middle)]]
        lines.append([(median, top), (median, bottom)])
        if most - least > 1e-9:
            density = gaussian_kde(values)
            reach = 2.5 * density.factor * values.std(ddof=1)
            grid = np.linspace(least - reach, most + reach, 80)
            heights = density(grid)
            curve = np.column_stack([grid, row - 0.6 * heights / heights.max()])
            shapes.append(np.vstack([(grid[0], row), curve, (grid[-1], row)]))
            shape_colours.append((class_colour(row), 0.4))
    axes.add_collection(PolyCollection(shapes, facecolors=shape_colours, linewidths=0))
    axes.add_collection(LineCollection(lines, colors="0.15", linewidths=0.8))
    axes.autoscale_view()


def _draw_clusters(fit: SplitFit, data: Dataset, seed: int, figure: Figure) -> None:
    random = np.random.default_rng(seed)
    training = data.without(fit.test).dataset
    counts = training.clips.derived(ClipFrames).counts
    owners = random.permutation(np.repeat(np.arange(len(counts)), counts))[:MOST_FRAMES]
    frames = [
        random.choice(training.clips[MFCC][owner], count, replace=False)
        for owner, count in zip(*np.unique(owners, return_counts=True), strict=True)
    ]
    order = random.permutation(len(owners))  # so that no class is painted over the others
    tested = random.permutation(len(fit.positions))[:MOST_CLIPS]
    outlined = {"edgecolors": "black", "linewidths": 0.6}
    layers: list[tuple[np.ndarray, np.ndarray, dict]] = [
        (
            fit.method.project(fit.weights, np.concatenate(frames))[order],
            training.labels[np.sort(owners)][order],
            {"s": 5, "alpha": 0.35, "linewidths": 0},
        ),
        (
            fit.positions[tested],
            data.labels[fit.test[tested]],
            {"s": 30 if len(tested) < 40 else 16, "marker": "^", **outlined},
        ),
        (fit.weights["centroids"], np.arange(len(data.classes)), {"s": 90, **outlined, "linewidths": 1.2}),
    ]
    names = class_labels(data.classes)
    dimensions = fit.positions.shape[1]
    if dimensions == 1:
        axes = figure.subplots()
        for (points, labels, style), (shift, jitter) in zip(layers, [(-0.1, 0.18), (0.25, 0), (-0.1, 0)], strict=True):
            rows = labels + shift + random.uniform(-jitter, jitter, len(labels))
            axes.scatter(points[:, 0], rows, c=[class_colour(label) for label in labels], **style)
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel=f"{fit.method.component}1", ylim=(len(names) - 0.5, -0.5))
        return
    for up in range(1, min(dimensions, 3)):
        axes = figure.add_subplot(1, min(dimensions, 3) - 1, up)
        for points, labels, style in layers:
            axes.scatter(points[:, 0], points[:, up], c=[class_colour(label) for label in labels], **style)
        axes.set(xlabel=f"{fit.method.component}1", ylabel=f"{fit.method.component}{up + 1}")
    keys = [Line2D([], [], color=class_colour(label), marker="o", linestyle="") for label in range(len(names))]
    figure.legend(keys[:32], names[:32], loc="outside lower center", ncols=4, frameon=False, fontsize=8)

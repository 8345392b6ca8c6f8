"""The figures of term reduction. Each takes its terms under the names that the reader sees."""

from collections.abc import Collection
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.cluster import hierarchy

from earmark_analysis.report.description import Plot
from earmark_analysis.report.labels import label_points
from earmark_analysis.report.style import COLOURS, GREY, INK, PALE
from earmark_analysis.report.wording import decimal, shorten
from earmark_analysis.stats.indscal import Configuration
from earmark_analysis.stats.term_reduction import term_tree

MOST_NAMED = 50
MOST_BARS = 36
MOST_WITH_NUMBERS = 16
_ROW = 0.125


def frequency_plot(terms: pd.DataFrame) -> Plot:
    """`terms` has `label, share, low, high, chosen`, with the most frequent first."""
    shown = terms.head(MOST_BARS)

    def draw(figure: Figure) -> None:
        axes, rows = figure.subplots(), np.arange(len(shown))
        axes.barh(rows, shown["share"], 0.72, color=np.where(shown["chosen"], COLOURS[5], PALE))
        axes.hlines(rows, shown["low"], shown["high"], color=INK, linewidth=0.7)
        _name_rows(axes, shown["label"].tolist(), shown["chosen"].tolist())
        axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        axes.set(xlabel="Share of trials in which the term was marked", xlim=(0, None))
        axes.grid(axis="x")

    which = "each term was" if len(shown) == len(terms) else f"the {len(shown)} most frequent terms were"
    caption = f"How often {which} marked, with 95% intervals. A dot marks a suggested term."
    return Plot("term-frequency", caption, draw, (6.5, 0.6 + 0.11 * len(shown)))


def map_plot(space: Configuration, terms: pd.DataFrame) -> Plot:
    """`terms` is indexed by term, with `label, cluster, representative, chosen`, and the most frequent first."""
    points = space.coordinates.loc[terms.index]
    named = terms if len(terms) <= MOST_NAMED else terms[terms["representative"]].head(MOST_NAMED)
    heads = terms["cluster"].map(terms[terms["representative"]].reset_index().set_index("cluster")["term"])

    def draw(figure: Figure) -> None:
        axes, size = figure.subplots(), 20 if len(terms) <= 2 * MOST_NAMED else 8
        links = np.stack([points.to_numpy(), points.loc[heads].to_numpy()], axis=1)
        axes.add_collection(LineCollection(list(links), colors=COLOURS[5], linewidths=0.6, alpha=0.7))
        for chosen, face, label in ((False, "white", "Not suggested"), (True, COLOURS[0], "Suggested")):
            edge = COLOURS[0] if chosen else GREY
            x, y = points[terms["chosen"] == chosen].to_numpy().T
            axes.scatter(x, y, size, face, edgecolors=edge, linewidths=0.7, label=label, zorder=3)
        axes.set(xlabel="Dimension 1", ylabel="Dimension 2")
        axes.margins(0.1)
        axes.set_aspect("equal", "datalim")
        figure.legend(loc="outside upper center", ncols=2, handletextpad=0.1)
        label_points(axes, points.loc[named.index], [shorten(label, 22) for label in named["label"]])

    caption = (
        f"The terms in two dimensions (stress {decimal(space.stress, 3)}): terms that suit the same clips lie close. "
        "A line joins each term to its cluster's representative."
    )
    return Plot(
        "term-map",
        caption + f" Only {len(named)} representatives are named." * (len(named) < len(terms)),
        draw,
        (6.5, 5),
    )


def tree_plot(tree: NDArray[Any], terms: pd.DataFrame) -> Plot:
    """`terms` has `label, cluster, representative` for the tree's leaves, with the most frequent first."""
    clusters = terms["cluster"].nunique()
    leaves = len(terms) if len(terms) <= MOST_NAMED else int(np.clip(clusters, 2, MOST_NAMED))
    members = [[term] for term in range(len(terms))]
    for first, second in tree[:, :2].astype(int):
        members.append(members[first] + members[second])
    drawn = hierarchy.dendrogram(tree, leaves, "lastp", no_plot=True)
    heads = terms.iloc[[min(members[leaf]) for leaf in drawn["leaves"]]]
    others = [len(members[leaf]) - 1 for leaf in drawn["leaves"]]
    names = [
        shorten(label, 24) + f" (+{more})" * bool(more) for label, more in zip(heads["label"], others, strict=True)
    ]
    heights = np.r_[0, tree[:, 2], 1.1 * tree[-1, 2]]
    cut = heights[len(terms) - clusters : len(terms) - clusters + 2].mean()

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        lines = np.stack([drawn["dcoord"], (np.array(drawn["icoord"]) - 5) / 10], axis=2)
        colours = [COLOURS[0] if line[:, 0].max() <= cut else INK for line in lines]
        axes.add_collection(LineCollection(list(lines), colors=colours, linewidths=0.8))
        axes.axvline(cut, color=COLOURS[1], linestyle="--", linewidth=0.8)
        _name_rows(axes, names, heads["representative"].tolist(), longest=32)
        axes.set(xlabel="Distance (1 − r)", xlim=(0, heights[-1] or 1))
        axes.spines["left"].set_visible(False)

    caption = f"The dendrogram of the terms. The dashed cut gives {clusters:,} clusters. A dot marks a representative."
    if leaves < len(terms):
        caption += " Each branch is named after its most frequent term, with the number of others in it."
    return Plot("term-dendrogram", caption, draw, (6.5, 0.7 + _ROW * leaves))


def matrix_plot(matrix: pd.DataFrame, labels: pd.Series, chosen: Collection[str], subject: str) -> Plot:
    order = matrix.index[hierarchy.leaves_list(term_tree(matrix))]
    values, size = matrix.loc[order, order].to_numpy(), len(order)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        image = axes.imshow(values, colormaps["RdBu"].with_extremes(bad=GREY), vmin=-1, vmax=1, interpolation="none")
        figure.colorbar(image, ax=axes, label="Pearson's r", shrink=0.6).outline.set_visible(False)
        _name_rows(axes, labels[order].tolist(), [term in chosen for term in order], longest=20)
        axes.set_xticks(range(size), [shorten(label, 20) for label in labels[order]], rotation=90, fontsize=7)
        axes.tick_params(length=0, labelsize=7 if size <= 36 else 6)
        axes.spines[:].set_visible(False)
        axes.set_ylim(size - 0.5, -0.5)
        for column, row in combinations(range(size if size <= MOST_WITH_NUMBERS else 0), 2):
            if not np.isnan(r := values[row, column]):
                look = {"color": "white" if abs(r) > 0.6 else INK, "fontsize": 5.5 if size > 10 else 7}
                axes.text(column, row, decimal(r).replace("0.", "."), look, ha="center", va="center", in_layout=False)

    caption = f"The correlations between {subject}, with similar terms together. A dot marks a suggested term."
    caption += " Grey cells are undefined." * bool(np.isnan(values).any())
    height = float(np.clip(1.4 + 0.26 * size, 2.4, 5.6))
    return Plot("term-correlations", caption, draw, (min(6.5, height + 1.2), height))


def _name_rows(axes: Axes, names: list[str], marked: list[bool], longest: int = 30) -> None:
    shown = ["• " * mark + shorten(name, longest) for name, mark in zip(names, marked, strict=True)]
    axes.set_yticks(range(len(names)), shown, fontsize=7)
    for label, mark in zip(axes.get_yticklabels(), marked, strict=True):
        label.set_color(COLOURS[0] if mark else INK)
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(len(names) - 0.3, -0.7)

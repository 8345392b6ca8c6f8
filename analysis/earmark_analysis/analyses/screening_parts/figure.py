"""The listeners' correlation matrix beside their dendrogram."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from earmark_analysis.report.description import Plot
from earmark_analysis.report.style import COLOURS, INK, PALE
from earmark_analysis.report.wording import shorten

MOST_NAMED = 45


def matrix_plot(matrix: pd.DataFrame, marked: set[str], *, numeric: bool) -> Plot | None:
    """None where under half of the pairs of listeners can be compared: a tree would then show the design, not them."""
    values = matrix.to_numpy().copy()
    np.fill_diagonal(values, np.nan)
    size, known = len(values), np.isfinite(values)
    if size < 3 or known.sum() < size * (size - 1) / 2:
        return None
    distances = 1 - np.where(known, values, 0 if numeric else np.nanmean(values))
    tree = hierarchy.linkage(squareform(distances.clip(0).round(12), checks=False), "average")
    measure = "Correlation" if numeric else "Share of equal choices"

    def draw(figure: Figure) -> None:
        branches, grid = figure.subplots(1, 2, width_ratios=(1, 2.2))
        drawn = hierarchy.dendrogram(tree, no_plot=True)
        order = drawn["leaves"]
        lines = np.stack([drawn["dcoord"], (np.array(drawn["icoord"]) - 5) / 10], axis=2)
        branches.add_collection(LineCollection(list(lines), colors=INK, linewidths=0.7))
        branches.set(xlim=(1.05 * tree[:, 2].max() or 1, 0), ylim=(size - 0.5, -0.5), yticks=[], xlabel="Distance")
        branches.spines["left"].set_visible(False)
        colours = colormaps["RdBu" if numeric else "cividis"].with_extremes(bad=PALE)
        image = grid.imshow(
            values[np.ix_(order, order)],
            colours,
            vmin=-1 if numeric else 0,
            vmax=1,
            aspect="auto",
            interpolation="none",
        )
        figure.colorbar(image, ax=grid, label=measure, aspect=30).outline.set_visible(False)
        grid.spines[:].set_visible(False)
        grid.tick_params(length=0)
        grid.set(xticks=[], yticks=[], xlabel="The same listeners, in the same order")
        if size <= MOST_NAMED:
            names = matrix.index[order]
            labels = [shorten(name, 18) + " *" * (name in marked) for name in names]
            grid.set_yticks(range(size), labels, fontsize=7 if size <= 25 else 6)
            for label, name in zip(grid.get_yticklabels(), names, strict=True):
                label.set_color(COLOURS[1] if name in marked else INK)

    caption = (
        f"{measure} between each two listeners, in the order of their dendrogram (average linkage; the distance is 1 "
        f"minus the {measure.lower()})."
    )
    if known.sum() < size * (size - 1):
        caption += f" Grey pairs cannot be compared, and count as {'unrelated' if numeric else 'average'} in the tree."
    if size <= MOST_NAMED and marked & set(matrix.index):
        caption += " A star marks a listener who is flagged or excluded."
    return Plot("listeners", caption, draw, (6.5, float(np.clip(0.9 + 0.095 * size, 2.8, 4.6))))

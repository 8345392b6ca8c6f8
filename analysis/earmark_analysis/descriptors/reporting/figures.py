"""The figures of a descriptor report."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from earmark_analysis.audio.files import natural_key
from earmark_analysis.descriptors.erb import BANDS, CENTRES
from earmark_analysis.descriptors.reporting.inputs import MOST_CLASSES
from earmark_analysis.descriptors.timbre.columns import UNITS
from earmark_analysis.report.style import COLOURS, GREY, INK, PALE
from earmark_analysis.report.wording import decimal, shorten

_COLOURS = (*COLOURS[:7], "#882255", "#999933", "#332288", "#8A8F98")
"""After Okabe and Ito's, without the yellow that is lost on white, come some of Paul Tol's."""
_MARKERS = "os^Dv"
_REGISTERS = {"low": 0, "mid": 1, "middle": 1, "high": 2}
_OTHERS = "others"


def histograms(figure: Figure, values: pd.DataFrame, classes: pd.Series | None) -> None:
    """A panel for each column. Classes get a row each, so that none hides another."""
    groups = list(_groups(classes)) if classes is not None else [("", pd.Series(True, values.index), _style(0))]
    for index, (axes, (name, column)) in enumerate(
        zip(_panels(figure, values.shape[1], 3), values.items(), strict=True)
    ):
        low, high = column.min(), column.max()
        crowded = low > 0 and column.quantile(0.75) < low + (high - low) / 8  # by a long tail
        edges = (np.geomspace if crowded else np.linspace)(low, high, min(30, max(8, round(2 * column.count() ** 0.5))))
        for row, (_, members, style) in enumerate(groups):
            counts = np.histogram(column[members].dropna(), edges)[0]
            heights = 0.9 * counts / max(1, int(counts.max()))
            axes.stairs(heights - row, edges, baseline=-row, fill=True, color=style["color"])
        axes.hlines(-np.arange(len(groups)), edges[0], edges[-1], color=GREY, linewidth=0.4)
        names = [level if index % 3 == 0 else "" for level, *_ in groups]
        axes.set_yticks(0.4 - np.arange(len(groups)), names)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.set_xlabel(_with_unit(str(name)), fontsize=7)
        if crowded:
            axes.set_xscale("log")
            axes.set_xticks(ticks := np.geomspace(low, high, 7)[1::2], [f"{float(f'{tick:.2g}'):g}" for tick in ticks])
            axes.minorticks_off()
        else:
            axes.locator_params(axis="x", nbins=4)


def maps(figure: Figure, places: pd.DataFrame, shares: np.ndarray, classes: pd.Series | None) -> None:
    pairs = [("pc1", "pc2"), *([("tsne1", "tsne2")] if places["tsne1"].notna().any() else [])]
    for axes, (x, y) in zip(_panels(figure, len(pairs), 2), pairs, strict=True):
        drawn = _points(axes, places[x], places[y], classes)
        if x == "pc1":
            axes.set(title="PCA", xlabel=f"Component 1 ({shares[0]:.0%})", ylabel=f"Component 2 ({shares[1]:.0%})")
        else:
            axes.set(title="t-SNE", xticks=[], yticks=[])
    if classes is not None and drawn:
        figure.colorbar(drawn, ax=figure.axes, label=shorten(str(classes.name), 40))
    elif classes is not None:
        _legend(figure, classes)


def register_maps(figure: Figure, places: pd.DataFrame) -> None:
    """A panel for each `class`, with its own `tsne1` and `tsne2`, coloured by `register`."""
    groups = list(_groups(places["class"]))
    for axes, (level, members, _) in zip(_panels(figure, len(groups), 3), groups, strict=True):
        _points(axes, places["tsne1"].where(members), places["tsne2"].where(members), places["register"])
        axes.set(title=level, xticks=[], yticks=[])
    _legend(figure, places["register"])


def erb_curves(figure: Figure, levels: pd.DataFrame, classes: pd.Series) -> None:
    curves, means = figure.subplots(1, 2, width_ratios=[2, 1])
    groups = list(_groups(classes))
    for row, (_, members, style) in enumerate(groups):
        curves.plot(CENTRES, levels.loc[members, BANDS].mean(), markevery=(row, 12), markersize=3, **style)
        each = levels.loc[members, BANDS].mean(axis=1)
        means.plot(each, np.full(len(each), -row), "|", color=style["color"], alpha=0.5, markeredgewidth=0.6)
        means.plot(each.mean(), -row, markeredgecolor=INK, markersize=5.5, **style)
    curves.set(xscale="log", xlabel="Centre of the band (Hz)", ylabel="Level (dBFS)")
    curves.set_xticks([30, 100, 300, 1000, 3000, 10_000], ["30", "100", "300", "1,000", "3,000", "10,000"])
    curves.minorticks_off()
    means.set_yticks(-np.arange(len(groups)), [level for level, *_ in groups])
    means.set(xlabel="Mean of the bands (dBFS)", ylim=(0.5 - len(groups), 0.5))


def erb_by_pitch(figure: Figure, table: pd.DataFrame) -> None:
    axes = figure.subplots()
    for _, members, style in _groups(table["class"]):
        curve = table[members].groupby("midi")["level"].mean()
        axes.plot(curve.index, curve, markersize=2.5, linewidth=1, **style)
    octaves = range(math.ceil(table["midi"].min() / 12), math.floor(table["midi"].max() / 12) + 1)
    if len(octaves) > 1:
        axes.set_xticks([12 * octave for octave in octaves], [f"C{octave - 1} ({12 * octave})" for octave in octaves])
    axes.set(xlabel="Pitch (MIDI number)", ylabel="Mean of the bands (dBFS)")
    _legend(figure, table["class"])


def scatters(figure: Figure, values: pd.DataFrame, targets: pd.DataFrame, best: pd.DataFrame) -> None:
    for axes, row in zip(_panels(figure, len(best), 3), best.itertuples(), strict=True):
        _points(axes, values[row.descriptor], targets[row.target], None)
        axes.set(ylabel=shorten(row.target, 22), title=f"r = {decimal(row.r)}")
        axes.set_xlabel(_with_unit(row.descriptor), fontsize=7)
        axes.locator_params(nbins=4)


def _panels(figure: Figure, count: int, across: int) -> list[Axes]:
    across = min(across, count)
    return [figure.add_subplot(math.ceil(count / across), across, number + 1) for number in range(count)]


def _style(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def _order(level: str) -> tuple[object, ...]:
    """Registers from low to high, numbers by their size, and names as a person would sort them."""
    number = pd.to_numeric(level, errors="coerce")
    return _REGISTERS.get(level, 3), math.inf if pd.isna(number) else number, natural_key(level)


def _groups(classes: pd.Series) -> Iterator[tuple[str, pd.Series, dict[str, Any]]]:
    """Each class's name, members and style. The smallest of too many classes are drawn as one."""
    largest = classes.value_counts().index[:MOST_CLASSES]
    for index, level in enumerate(sorted(largest, key=_order)):
        yield shorten(level, 24), classes == level, _style(index)
    if (rest := classes.notna() & ~classes.isin(largest)).any():
        yield _OTHERS, rest, {"color": GREY, "marker": "."}


def _points(axes: Axes, x: pd.Series, y: pd.Series, classes: pd.Series | None) -> Any:
    """Returns what a colour bar needs, if the classes are many numbers."""
    look: dict[str, Any] = {"s": float(np.clip(3000 / max(1, x.count()), 3, 16)), "linewidths": 0, "alpha": 0.85}
    if classes is None:
        axes.scatter(x, y, **look)
        return None
    axes.scatter(x[classes.isna()], y[classes.isna()], color=PALE, **look)
    numbers = pd.to_numeric(classes, errors="coerce")
    if classes.nunique() > len(_COLOURS) and numbers.count() == classes.count():
        return axes.scatter(x, y, c=numbers, **look)
    for _, members, style in _groups(classes):
        axes.scatter(x[members], y[members], **style, **look)
    return None


def _legend(figure: Figure, classes: pd.Series) -> None:
    groups = list(_groups(classes))
    handles = [Line2D([], [], linestyle="", **style) for *_, style in groups]
    figure.legend(handles, [level for level, *_ in groups], loc="outside right center", handletextpad=0.1)


def _with_unit(column: str) -> str:
    unit = UNITS.get(column) or ("dB" if column.startswith(("erb_", "mel_", "mfcc_")) else "")
    name = shorten(column, 38)
    return name if not unit else f"{name}{' ' if len(name) < 28 else chr(10)}[{unit}]"

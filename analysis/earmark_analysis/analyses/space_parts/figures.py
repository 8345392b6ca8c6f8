"""The figures of a timbre space."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from earmark_analysis.analyses.colouring import Colouring
from earmark_analysis.analyses.space_parts.fitting import Fit
from earmark_analysis.audio.sound import Sound
from earmark_analysis.report.description import Plot, Space
from earmark_analysis.report.labels import label_points
from earmark_analysis.report.style import COLOURS, GREY, MARKERS, PALE
from earmark_analysis.report.wording import shorten

MOST_NAMED = 60
MOST_LISTENERS_NAMED = 25


def space_block(
    name: str,
    subject: str,
    fit: Fit,
    titles: list[str],
    colouring: Colouring | None,
    audio: Callable[[str], Sound] | None,
) -> Space:
    """With fewer than three dimensions, the space is flat."""
    coordinates = fit.space.coordinates
    missing = max(0, 3 - len(titles))
    first, second, third, *_ = [*titles, *["Not fitted"] * missing]
    return Space(
        name,
        f"{subject}{', in its first three dimensions' * (len(titles) > 3)}. Clips that lie close were judged alike.",
        coordinates.index.tolist(),
        np.c_[coordinates, np.zeros((len(coordinates), missing))][:, :3],
        (first, second, third),
        groups=colouring.pooled(len(COLOURS))[coordinates.index].tolist() if colouring else None,
        legend=colouring.name if colouring else "",
        audio=audio,
        labels=_short_names(coordinates.index),
    )


def plane_plot(name: str, subject: str, fit: Fit, titles: list[str], colouring: Colouring | None) -> Plot:
    points = fit.space.coordinates.iloc[:, :2]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        if _scatter(axes, points, colouring, 20 if len(points) <= MOST_NAMED else 7) and colouring:
            figure.legend(
                title=shorten(colouring.name, 22), loc="outside right upper", alignment="left", handletextpad=0.1
            )
        axes.axhline(0, color=PALE, linewidth=0.6, zorder=0)
        axes.axvline(0, color=PALE, linewidth=0.6, zorder=0)
        axes.set(xlabel=titles[0], ylabel=titles[1])
        axes.margins(0.1)
        axes.set_aspect("equal", "datalim")
        if len(points) <= MOST_NAMED:
            label_points(axes, points, [shorten(clip, 24) for clip in _short_names(points.index)])

    caption = f"{subject}, in its {'first ' * (len(titles) > 2)}two dimensions."
    return Plot(f"{name}-plane", caption, draw, (6.5, 3.6 if len(points) <= 20 else 4.4))


def fit_plot(name: str, fit: Fit, curves: Mapping[str, pd.Series], groups: Colouring | None) -> Plot:
    """Stress by dimensions for each of `curves`, beside the listeners' weights if there are any."""
    weights = fit.space.weights.iloc[:, :2]
    both = fit.individual and len(fit.dimensions) > 1

    def draw(figure: Figure) -> None:
        panels = figure.subplots(1, 1 + both, squeeze=False, width_ratios=[1, 1.35][: 1 + both])[0]
        axes = panels[0]
        for (label, stress), marker in zip(curves.items(), MARKERS, strict=False):
            axes.plot(stress.index, stress, marker=marker, label=label)
        axes.axvline(len(fit.dimensions), color=GREY, linestyle=":", linewidth=0.8)
        axes.set(xlabel="Dimensions", ylabel="Stress-1", xticks=fit.stress.index, ylim=(0, None))
        axes.grid(axis="y")
        if len(curves) > 1:
            axes.legend()
        if both:
            axes = panels[1]
            if _scatter(axes, weights, groups, 16 if len(weights) <= MOST_NAMED else 6) and groups:
                axes.legend(title=shorten(groups.name, 22), handletextpad=0.1, loc="upper left", bbox_to_anchor=(1, 1))
            axes.set(xlabel="Weight of dimension 1", ylabel="Weight of dimension 2")
            axes.margins(0.12)
            axes.axhline(1, color=PALE, linewidth=0.6, zorder=0)
            axes.axvline(1, color=PALE, linewidth=0.6, zorder=0)
            if len(weights) <= MOST_LISTENERS_NAMED:
                label_points(axes, weights, [shorten(listener, 14) for listener in weights.index], 6)

    caption = "Kruskal's stress by number of dimensions; lower is better. The dotted line marks the space shown."
    if both:
        caption = f"Left: {caption} Right: each listener's weights, which average 1."
    return Plot(f"{name}-fit", caption, draw, (6.5, 3) if both else (4, 2.4))


def _short_names(clips: pd.Index) -> list[str]:
    """The names without the folder that they all lie in."""
    folder = clips[0].rpartition("/")[0] + "/"
    return (clips.str.removeprefix(folder) if clips.str.startswith(folder).all() else clips).tolist()


def _scatter(axes: Axes, points: pd.DataFrame, colouring: Colouring | None, size: float) -> bool:
    """Returns whether there are several groups."""
    groups = points.groupby(colouring.pooled(len(COLOURS))[points.index] if colouring else np.zeros(len(points)))
    for (level, rows), colour, marker in zip(groups, COLOURS, MARKERS, strict=False):
        x, y = rows.to_numpy().T
        axes.scatter(x, y, size, colour, marker=marker, linewidths=0, label=f" {shorten(str(level), 22)}", zorder=3)
    return groups.ngroups > 1

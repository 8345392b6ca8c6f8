"""A space of three dimensions: as a still figure, and as the data from which the HTML report turns and plays it."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from mpl_toolkits.mplot3d.art3d import Line3DCollection
from mpl_toolkits.mplot3d.proj3d import proj_transform

from earmark_analysis.report.description import Plot, Space
from earmark_analysis.report.labels import label_points
from earmark_analysis.report.previews import previews
from earmark_analysis.report.style import COLOURS, GREY, MARKERS, PALE
from earmark_analysis.report.wording import shorten

MAX_LABELLED = 60
"""With more points than this, names and the lines down to the floor would hide the space."""

AZIMUTH, ELEVATION = -58, 22


def still(space: Space) -> Plot:
    return Plot(space.name, space.caption, partial(_draw, space), size=(6.5, 5.4))


def scene(space: Space) -> dict[str, Any]:
    """What `space.js` reads."""
    points = _points(space)
    groups, members = _groups(space)
    sounds, note = previews(space.names, space.audio) if space.audio else ([], "")
    return {
        "labels": _labels(space, 60),
        "points": [[float(f"{value:.4g}") for value in point] for point in points],
        "axes": list(space.axes),
        "limits": _limits(points).tolist(),
        "view": [AZIMUTH, ELEVATION],
        "legend": space.legend,
        "groups": groups,
        "members": members.tolist(),
        "colours": COLOURS,
        "crowded": len(points) > MAX_LABELLED,
        "sounds": sounds,
        "audible": any(sounds),
        "note": note,
    }


def _points(space: Space) -> np.ndarray:
    points = np.asarray(space.coordinates, dtype=float)
    if points.shape != (len(space.names), 3) or not points.size or not np.isfinite(points).all():
        raise ValueError(f"The space “{space.name}” needs three finite coordinates for each name")
    return points


def _labels(space: Space, longest: int) -> list[str]:
    return [shorten(str(label), longest) for label in (space.names if space.labels is None else space.labels)]


def _groups(space: Space) -> tuple[list[str], np.ndarray]:
    """The groups' names and each point's place among them. Where colours run out, the smallest groups share one."""
    if space.groups is None:
        return [], np.zeros(len(space.names), dtype=int)
    sizes = Counter(str(group) or "not given" for group in space.groups)
    shown = sorted(name for name, _ in sizes.most_common(len(COLOURS) - (len(sizes) > len(COLOURS))))
    places = {name: place for place, name in enumerate(shown)}
    members = np.array([places.get(str(group) or "not given", len(shown)) for group in space.groups])
    others = [f"{len(sizes) - len(shown):,} others"] if len(sizes) > len(shown) else []
    return [shorten(name, 30) for name in shown] + others, members


def _limits(points: np.ndarray) -> np.ndarray:
    """The box around the points, as a low and a high end for each axis. No side is too thin to carry its ticks."""
    spans = np.ptp(points, axis=0)
    halves = 0.56 * np.maximum(spans, 0.4 * spans.max() or 1)
    middles = points.min(axis=0) + spans / 2
    return np.column_stack([middles - halves, middles + halves])


def _draw(space: Space, figure: Figure) -> None:
    points = _points(space)
    groups, members = _groups(space)
    limits = _limits(points)
    figure.set_layout_engine(None)
    axes: Any = figure.add_axes((0, 0.03, 0.96, 0.95), projection="3d", proj_type="ortho", computed_zorder=False)
    axes.view_init(ELEVATION, AZIMUTH)
    axes.set(xlim=limits[0], ylim=limits[1], zlim=limits[2])
    axes.set_box_aspect(np.ptp(limits, axis=1))
    for axis, title in zip((axes.xaxis, axes.yaxis, axes.zaxis), space.axes, strict=True):
        axis.set_label_text(shorten(title, 50))
        axis.set_major_locator(MaxNLocator(5))
        axis.set_pane_color((0.975, 0.98, 0.985))
        axis.pane.set_edgecolor(PALE)

    few = len(points) <= MAX_LABELLED
    marks = [
        axes.plot(
            *points[members == group].T,
            MARKERS[group],
            color=COLOURS[group],
            markersize=4.8 if few else 2.2,
            markeredgewidth=0,
            zorder=3,
        )[0]
        for group in range(members.max() + 1)
    ]
    if groups:
        key = {"alignment": "left", "handletextpad": 0.1, "markerscale": 1 if few else 2}
        figure.legend(marks, groups, title=shorten(space.legend, 40), loc="upper left", **key)
    if few:
        stems = [[(x, y, limits[2, 0]), (x, y, z)] for x, y, z in points]
        axes.add_collection(Line3DCollection(stems, colors=GREY, linewidths=0.4, alpha=0.7, zorder=2), autolim=False)
        across, up, _ = proj_transform(*points.T, axes.get_proj())
        label_points(axes, np.column_stack([across, up]), _labels(space, 24))

"""Names beside points, placed so that they cover neither each other nor a point."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from earmark_analysis.report.style import GREY

_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))
_GAPS = (4, 11, 20)  # points; beyond the first, a line leads to the name


def label_points(axes: Axes, points: ArrayLike, names: Sequence[str], size: float = 6.5) -> None:
    """Write `names` beside `points`, in data coordinates. Call it last: it needs the limits and the size of `axes`."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    axes.apply_aspect()
    points = np.asarray(points, dtype=float)
    centres = axes.transData.transform(points) * 72 / figure.dpi
    frame = axes.bbox.get_points() * 72 / figure.dpi
    taken = np.hstack([centres - 2.5, centres + 2.5])
    sides = np.tile(_SIDES, (len(_GAPS), 1))
    gaps = np.repeat(_GAPS, len(_SIDES))
    offsets = sides * (gaps / np.hypot(*sides.T))[:, None]
    for point, centre, name in zip(points, centres, names, strict=True):
        half = np.array([_width(name), 1.1]) * size / 2
        middles = centre + offsets + sides * half
        low, high = middles - half, middles + half
        shared = np.minimum(high[:, None], taken[:, 2:]) - np.maximum(low[:, None], taken[:, :2])
        outside = (frame[0] - low).clip(0) + (high - frame[1]).clip(0)
        best = np.argmin(shared.clip(0).prod(axis=2).sum(axis=1) + outside.sum(axis=1) * size + gaps / 4)
        taken = np.vstack([taken, [*low[best], *high[best]]])
        leader = {"arrowstyle": "-", "linewidth": 0.4, "color": GREY, "shrinkA": 0, "shrinkB": 2}
        axes.annotate(
            name,
            tuple(point),
            xytext=tuple(offsets[best]),
            textcoords="offset points",
            ha=("right", "center", "left")[sides[best, 0] + 1],
            va=("top", "center", "bottom")[sides[best, 1] + 1],
            fontsize=size,
            arrowprops=leader if gaps[best] > _GAPS[0] else None,
            annotation_clip=False,
            in_layout=False,
        )


def _width(name: str) -> float:
    """Roughly, in ems."""
    return sum(1 if unicodedata.east_asian_width(letter) in "WF" else 0.6 for letter in name)

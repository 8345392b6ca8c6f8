"""The density of clip means, and the cut that its dip proposes."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from earmark_analysis.stats.silverman import silverman_test, smallest_side

MIN_CLIPS = 6
_POINTS = 512


@dataclass(frozen=True)
class Density:
    """A density estimate on the grid `x`. Where there is none, `modes` is None and `note` says why."""

    x: np.ndarray = field(default_factory=lambda: np.empty(0))
    y: np.ndarray = field(default_factory=lambda: np.empty(0))
    bandwidth: float = math.nan
    widened: bool = False
    modes: int | None = None
    cut: float | None = None
    silverman_p: float = math.nan
    flat_p: float = math.nan
    note: str = ""


def density_of_means(clips: pd.DataFrame, *, step: float = 0.0, seed: int = 0) -> Density:
    """A Gaussian kernel density of the column `mean`, with Scott's bandwidth, SD · n^(−1/5), and a test of its modes.

    The cut is the deepest dip that leaves enough clips on each side. Means of `n` ratings on a scale with points `step`
    apart lie on a lattice, whose points are not modes. So the bandwidth is kept wide enough to bridge the lattice, and
    for the test each mean is spread towards its neighbours on the lattice. An even spread over its cell would give the
    density a flat top, which the test takes for several modes.
    """
    if len(clips) < MIN_CLIPS:
        return Density(note=f"it needs at least {MIN_CLIPS} clips")
    means, spacing = clips["mean"].to_numpy(), step / clips["n"].to_numpy()
    if np.ptp(means) <= 1e-9 * np.abs(means).max():
        return Density(note="all clips have the same mean")

    scott = float(means.std(ddof=1) * len(means) ** -0.2)
    bandwidth = max(scott, 0.6 * float(np.quantile(spacing, 0.9)))
    x = np.linspace(means.min() - 3 * bandwidth, means.max() + 3 * bandwidth, _POINTS)
    y = _density(means, bandwidth, x)

    dips = 1 + np.flatnonzero((y[1:-1] < y[:-2]) & (y[1:-1] <= y[2:]))
    below = np.searchsorted(np.sort(means), x[dips])
    dips = dips[np.minimum(below, len(means) - below) >= smallest_side(len(means))]
    cut = None
    if len(dips):
        deepest = max(dips, key=lambda dip: min(y[:dip].max(), y[dip:].max()) - y[dip])
        around = np.linspace(x[deepest - 1], x[deepest + 1], 201)
        cut = float(around[_density(means, bandwidth, around).argmin()])

    rng = np.random.default_rng(seed)
    p_values = silverman_test(means + spacing * rng.triangular(-1, 0, 1, len(means)), rng)
    return Density(x, y, bandwidth, bandwidth > scott, len(dips) + 1, cut, *p_values)


def _density(values: np.ndarray, bandwidth: float, x: np.ndarray) -> np.ndarray:
    points, weights = np.unique(values, return_counts=True)
    sums = np.array([weights @ np.exp(-0.5 * ((points - at) / bandwidth) ** 2) for at in x])
    return sums / (len(values) * bandwidth * math.sqrt(2 * math.pi))

"""How figures look: a plain journal style that colour-blind readers can follow."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
import pylopdf_fonts_zh_cn
from cycler import cycler
from matplotlib import font_manager

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")
"""Okabe and Ito's palette, with the most distinct colours first."""

MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
"""One for each colour, so that groups can be told apart in grey too."""

INK = "#222222"
GREY = "#8A8F98"
PALE = "#DDE1E6"

_SETTINGS: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", "Noto Sans SC"],
    "font.size": 8,
    "text.color": INK,
    "text.parse_math": False,  # labels are users' text, in which `$` is a dollar
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.titlesize": 8.5,
    "axes.labelcolor": INK,
    "axes.edgecolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": PALE,
    "grid.linewidth": 0.5,
    "xtick.color": INK,
    "ytick.color": INK,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "image.cmap": "cividis",
    "svg.fonttype": "path",  # the reader needs none of our fonts
    "svg.hashsalt": "earmark",  # the same figure gives the same file
}
_LOCK = threading.RLock()  # matplotlib's settings are global


@contextmanager
def figure_style() -> Iterator[None]:
    """Draw in the report's style, whatever the user's own matplotlib settings are."""
    with _LOCK, matplotlib.rc_context():
        _add_chinese_font()
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_SETTINGS)
        yield


@cache
def _add_chinese_font() -> None:
    font_manager.fontManager.addfont(pylopdf_fonts_zh_cn.sans_path())

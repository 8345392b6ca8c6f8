"""What a report says, apart from how it looks. Every string is plain text, never markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd
from numpy.typing import ArrayLike

from earmark_analysis.audio.sound import Sound

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Text:
    """A paragraph. A warning is set apart, so that it cannot be missed."""

    text: str
    warning: bool = False


@dataclass(frozen=True)
class Table:
    """A table as the reader sees it. Long ones are shortened, with a pointer to `source`, a key of `Report.tables`.

    `sounds`, from `previews`, give each row a player in the HTML.
    """

    caption: str
    rows: pd.DataFrame
    source: str = ""
    sounds: Sequence[str] = ()


@dataclass(frozen=True)
class Plot:
    """A figure, saved as `figures/<name>`. `draw` fills an empty figure of `size` inches, in the report's style."""

    name: str
    caption: str
    draw: Callable[[Figure], None]
    size: tuple[float, float] = (6.5, 3.2)


@dataclass(frozen=True)
class Space:
    """Named points in three dimensions. In HTML the space turns; in the PDF and as `figures/<name>` it stands still.

    `coordinates` has a row of three finite numbers for each of `names`, and all axes are drawn to one scale. `groups`
    gives each point's colour group, and `legend` is their title. `audio` gives a point's sound by its name, which the
    HTML then plays; a point for which it raises `InputError` is left silent. `labels` are shown in place of the names.
    """

    name: str
    caption: str
    names: Sequence[str]
    coordinates: ArrayLike
    axes: tuple[str, str, str] = ("Dimension 1", "Dimension 2", "Dimension 3")
    groups: Sequence[str] | None = None
    legend: str = ""
    audio: Callable[[str], Sound] | None = None
    labels: Sequence[str] | None = None


Block = Text | Table | Plot | Space


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]


@dataclass
class Report:
    """A whole report.

    `notice` is a banner above everything, such as that the listeners are simulated. `findings` open the report in
    plain sentences and `methods` closes it. `tables` become `tables/<key>.csv` and the sheets of the workbook.
    `record` holds what is needed to repeat the work: settings, seed, versions and the input's hash.
    """

    title: str
    notice: str = ""
    findings: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    record: dict[str, str] = field(default_factory=dict)

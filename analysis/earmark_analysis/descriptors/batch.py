"""The descriptors of many files, as a table."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from earmark_analysis.audio.decode import read_mono
from earmark_analysis.audio.limits import TooLittleSoundError
from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.descriptors.cache import Arrays, Cache, remembered
from earmark_analysis.descriptors.choices import Choices
from earmark_analysis.descriptors.parallel import in_order
from earmark_analysis.descriptors.rows import frame_rows, summary_rows
from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import naming
from earmark_analysis.progress import Progress, silent
from earmark_analysis.tables.write import csv_chunks

if TYPE_CHECKING:
    import pandas as pd

DIGITS = 7
"""Significant digits, which is what 32-bit floats hold."""


@dataclass(frozen=True)
class Source:
    """An audio file. `open` gives it as a seekable binary file, and is not called if the cache knows `sha256`.

    With an empty `sha256`, the file is hashed here.
    """

    name: str
    sha256: str
    open: Callable[[], BinaryIO]

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> Source:
        return cls(name or path.name, "", partial(_open, path))


@dataclass(frozen=True)
class Outcome:
    """What one file gave. Row i of `values` has `labels[i]` in front of it.

    A file with a `failure` has no rows. A `warning` says why rows are empty or missing. Both begin with the name.
    """

    name: str
    labels: list[tuple[str | float, ...]] = field(default_factory=list)
    values: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    failure: str = ""
    warning: str = ""

    def csv_lines(self) -> Iterator[str]:
        """The rows as CSV. One format for all of a row's numbers is five times faster than a CSV writer."""
        numbers = f",%.{DIGITS}g" * self.values.shape[1] + "\r\n"
        for labels, row in zip(self.labels, self.values, strict=True):
            (front,) = csv_chunks(labels, (), bom=False)  # type: ignore[arg-type]
            yield front.removesuffix("\r\n") + (numbers % tuple(row.tolist())).replace("nan", "")


@dataclass(frozen=True)
class Features:
    """The table, and by source name the sentences on files that could not be read or held too little sound.

    `table.attrs["method"]` says in words what was computed.
    """

    table: pd.DataFrame
    failures: dict[str, str]
    warnings: dict[str, str]


def describe_sources(
    sources: Sequence[Source],
    choices: Choices | None = None,
    *,
    frames: bool = False,
    cache: Cache | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Features:
    """One row for each source, or each of its segments, or with `frames` each frame. A bad file stops no other.

    Work is spread over `jobs` threads, by default one for each core. Frame series are not cached.
    """
    choices = choices or Choices()
    outcomes = describe_each(sources, choices, frames=frames, cache=cache, jobs=jobs, progress=progress)
    return gather(list(outcomes), choices, frames)


def describe_each(
    sources: Sequence[Source],
    choices: Choices,
    *,
    frames: bool = False,
    cache: Cache | None = None,
    jobs: int | None = None,
    processes: bool = False,
    progress: Progress = silent,
) -> Iterator[Outcome]:
    """As `describe_sources`, but file by file, so that no table is held."""
    header(choices, frames)  # settings that cannot work are refused before any file is read
    return in_order(
        partial(_outcome, choices, choices.descriptors(), frames, cache), sources, progress, jobs, processes
    )


def header(choices: Choices, frames: bool = False) -> list[str]:
    descriptors = choices.descriptors()
    labels = ["clip"] if choices.split == "none" else ["clip", "recording", "start", "end"]
    return [*labels, "time", *descriptors.series] if frames else [*labels, *descriptors.columns]


def gather(outcomes: Sequence[Outcome], choices: Choices, frames: bool = False) -> Features:
    import pandas as pd  # slow to import, and a command that only writes CSV does without

    names = header(choices, frames)
    width = len(choices.descriptors().series if frames else choices.descriptors().columns)
    values = np.concatenate([np.empty((0, width)), *(_rounded(each.values) for each in outcomes if each.labels)])
    labels = pd.DataFrame([row for each in outcomes for row in each.labels], columns=names[:-width])
    table = pd.concat([labels, pd.DataFrame(values, columns=names[-width:])], axis=1)
    table.attrs["method"] = choices.descriptors().in_words()
    failures = {each.name: each.failure for each in outcomes if each.failure}
    return Features(table, failures, {each.name: each.warning for each in outcomes if each.warning})


def _outcome(
    choices: Choices, descriptors: DescriptorSet, frames: bool, cache: Cache | None, source: Source
) -> Outcome:
    name, whole = source.name, choices.split == "none"

    def compute() -> Arrays:
        with source.open() as file:
            mono = read_mono(file, name)
        return (frame_rows if frames else summary_rows)(mono, choices, descriptors)

    try:
        if frames or cache is None:
            found = compute()
        else:
            split = choices.split, choices.slice_seconds if choices.split == "slices" else None
            found = remembered(cache, (source.sha256 or _sha256(source), "table", descriptors, split), compute)
    except TooLittleSoundError as error:
        if frames or not whole:
            return Outcome(name, warning=naming(name, error))
        return Outcome(name, [(name,)], np.full((1, len(descriptors.columns)), np.nan), warning=naming(name, error))
    except InputError as error:
        return Outcome(name, failure=naming(name, error))
    except OSError as error:
        return Outcome(name, failure=f"{name}: the file cannot be read ({error.strerror or error}). Check the path.")

    spans = found["spans"].round(6).tolist()
    labels: list[tuple[str | float, ...]]
    labels = [(name,)] if whole else [(f"{name}#{number}", name, *span) for number, span in enumerate(spans, start=1)]
    if frames:
        empty = len(spans) - len(np.unique(found["parts"]))
        labels = [(*labels[part], time) for part, time in zip(found["parts"], found["times"].tolist(), strict=True)]
    else:
        empty = int(np.isnan(found["values"]).all(axis=1).sum())
    warning = ""
    if not spans:
        warning = f"{name}: it is too short or too faint to split, so it has no rows. Describe it whole."
    elif empty:
        warning = f"{name}: {empty} of its {len(spans)} segments are silent or too short for this set."
    return Outcome(name, labels, found["values"], warning=warning)


def _open(path: Path) -> BinaryIO:
    return path.open("rb")


def _sha256(source: Source) -> str:
    with source.open() as file:
        digest = hashlib.sha256()
        while block := file.read(2**18):
            digest.update(block)
        return digest.hexdigest()


def _rounded(values: np.ndarray) -> np.ndarray:
    wide = values.astype(np.float64)
    scale = 10.0 ** (DIGITS - 1 - np.floor(np.log10(np.abs(wide) + 1e-15)))
    return np.rint(wide * scale) / scale

"""Methods that read one row of descriptors for each clip."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from earmark_analysis.descriptors.egemaps import Egemaps
from earmark_analysis.descriptors.mfcc import PRESETS
from earmark_analysis.descriptors.timbre import Timbre
from earmark_analysis.errors import InputError
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.inputs import Summary
from earmark_analysis.learning.learners.base import Learner, Rows, nested, part
from earmark_analysis.learning.learners.scaling import fit_scaling, scaled
from earmark_analysis.learning.methods.base import Method, Weights


class PaperSummary(Summary):
    """With its names marked, as the timbre set beside it has MFCCs of its own."""

    @property
    def columns(self) -> list[str]:
        return [f"paper_{name}" for name in super().columns]

    @cached_property
    def families(self) -> dict[str, list[int]]:
        return {f"paper_{name}": places for name, places in Summary(self.descriptors).families.items()}


POOLS = {
    "timbre": (Summary(Timbre()),),
    "timbre_mfcc": (Summary(Timbre()), PaperSummary(PRESETS["instrument"])),
    "egemaps": (Summary(Egemaps()),),
}
Pool = Annotated[
    Literal["timbre", "timbre_mfcc", "egemaps"],
    Field(
        title="Descriptors",
        description="What it chooses from: the timbre set, that with the instrument study's MFCCs, or eGeMAPS, "
        "which needs openSMILE.",
    ),
]
Trees = Annotated[int, Field(ge=10, le=2000, title="Trees", description="In the forest.")]
Units = Annotated[int, Field(ge=1, le=256, title="Hidden units", description="In the one hidden layer.")]


class TableMethod(Method):
    descriptors: Pool = "timbre"

    @property
    def inputs(self) -> tuple[Summary, ...]:
        return POOLS[self.descriptors]

    @property
    def packages(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("opensmile",) * (self.descriptors == "egemaps")

    @property
    def columns(self) -> list[str]:
        return [name for each in self.inputs for name in each.columns]

    def names(self, columns: Iterable[int]) -> list[str]:
        known = self.columns
        return [known[column] for column in columns]

    def check(self) -> None:
        if self.descriptors == "egemaps" and not find_spec("opensmile"):
            raise InputError(
                f"The method '{self.name}' reads eGeMAPS, which needs openSMILE, licensed for non-commercial use only. "
                "Install it with: pip install 'earmark[egemaps]'. Or do without it, by the setting descriptors=timbre."
            )

    def table(self, clips: Clips) -> np.ndarray:
        return np.hstack([clips.table(each) for each in self.inputs])

    def rows(self, data: Dataset) -> tuple[Rows, Weights]:
        """`data` as z-scores, with the scaling that it alone gave."""
        table = self.table(data.clips)
        scaling = fit_scaling(table)
        return Rows(scaled(scaling, table), data.labels, len(data.classes), data.groups), scaling

    def siblings[Sibling: TableMethod](
        self: Sibling, presets: Sequence[Sibling], settings: Iterable[str]
    ) -> list[Sibling]:
        """`presets` with this method in place of its own, and its values for the `settings` that all share."""
        shared = self.model_dump(include=set(settings))
        return [self if each.name == self.name else each.model_copy(update=shared) for each in presets]


def in_brief(names: Sequence[str], noun: str) -> str:
    """A few names in full, or their number and the first two."""
    if len(names) > 3:
        return f"{len(names)} {noun}s, led by {names[0]} and {names[1]}"
    return ", ".join(names) or f"no {noun}"


def on_columns(columns: Sequence[int] | np.ndarray, scaling: Weights, fitted: Weights) -> Weights:
    """A learner's weights, with all that takes a table to the columns that it was fitted to."""
    columns = np.asarray(columns, int)
    own = {key: array[columns] for key, array in scaling.items()}
    return {"columns": columns} | nested("scaling", own) | nested("learner", fitted)


def apply(learner: Learner, weights: Weights, table: np.ndarray) -> np.ndarray:
    """The output of what `on_columns` put together."""
    return learner.output(part("learner", weights), scaled(part("scaling", weights), table[:, weights["columns"]]))

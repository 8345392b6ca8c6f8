"""The guzheng study's method: a few descriptors, found by forward selection, in an entropy forest."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from earmark_analysis.learning.dataset import Clips, Training
from earmark_analysis.learning.learners import scaling
from earmark_analysis.learning.learners.base import Rows
from earmark_analysis.learning.learners.forest import Forest
from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.learning.tabular.base import Pool, TableMethod, Trees, apply, in_brief, on_columns
from earmark_analysis.learning.tabular.forward_search import REDUNDANT, Search, forward_search
from earmark_analysis.learning.tabular.out_of_bag import OutOfBag
from earmark_analysis.progress import Progress, silent, span

if TYPE_CHECKING:
    from earmark_analysis.learning.study import Evaluated, Study

MOST_SEARCHED = 1500
"""Clips. The forest itself is fitted to all."""


class ForwardSelection(TableMethod):
    paper = "Performed or synthesised guzheng"
    quick = False

    descriptors: Pool = "egemaps"
    pool: int = Field(
        default=16,
        ge=2,
        le=100,
        title="Pool size",
        description="The most descriptors above chance that are kept. Every pair of them is tried.",
    )
    most_descriptors: int = Field(
        default=10, ge=1, le=100, title="Most descriptors", description="The search stops sooner if it gains nothing."
    )
    trees: Trees = 100

    @property
    def name(self) -> str:
        return "forward_selection"

    @property
    def title(self) -> str:
        return "Forward selection with a forest"

    def in_words(self) -> str:
        return (
            f"{scaling.IN_WORDS} Forward selection scored each descriptor alone, and those whose balanced accuracy was "
            f"above chance formed a pool. Of more than {self.pool}, the most accurate were kept, passing over any that "
            f"correlated above {REDUNDANT} with one already kept. All pairs of the pool were tried, then the best two "
            "pairs with each other member, and then the best set with each other member, until the accuracy stopped "
            f"rising or there were {self.most_descriptors}. The classifier was a random forest of {self.trees} trees "
            "split by entropy. A candidate’s score was its out-of-bag accuracy, with whole groups drawn into each bag, "
            f"on at most {MOST_SEARCHED:,} clips; candidates that lagged were given fewer trees."
        )

    def search(self, rows: Rows, seed: int, progress: Progress = silent) -> tuple[Search, OutOfBag, np.ndarray]:
        """The search, its scorer, and the rows that it looked at."""
        searched = rows.sample(MOST_SEARCHED, seed)
        rows = rows.take(searched)
        scorer = OutOfBag(rows, self.trees, seed)
        return forward_search(rows, scorer.scores, self.pool, self.most_descriptors, progress), scorer, searched

    def fit(self, training: Training, seed: int, progress: Progress = silent) -> Weights:
        rows, scales = self.rows(training.dataset)
        columns = list(self.search(rows, seed, span(progress, 0, 0.95))[0].best.columns)
        return on_columns(columns, scales, self._forest.fit(rows.columns(columns), seed, span(progress, 0.95, 1)))

    def output(self, weights: Weights, clips: Clips, progress: Progress = silent) -> np.ndarray:
        return apply(self._forest, weights, self.table(clips))

    def chosen(self, weights: Weights) -> str:
        return in_brief(self.names(weights["columns"]), "descriptor")

    def study(self, evaluated: Evaluated, progress: Progress = silent) -> Study:
        from earmark_analysis.learning.tabular.forward_study import study

        return study(self, evaluated, progress)

    @property
    def _forest(self) -> Forest:
        return Forest(self.trees, "entropy")


PRESETS = (ForwardSelection(),)

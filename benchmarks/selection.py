"""The forward selection, beside the same search with scikit-learn's 5-fold, 100-tree forest for every candidate.

The peer's whole search is run, which takes minutes. Times are CPU seconds.
"""

import time
from collections.abc import Sequence
from statistics import mean

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

from benchmarks.common import Result
from earmark_analysis.learning.learners.base import Rows
from earmark_analysis.learning.methods.forward_selection import ForwardSelection
from earmark_analysis.learning.tabular.forward_search import Search, forward_search
from earmark_analysis.learning.tabular.out_of_bag import Tried
from earmark_analysis.progress import Progress

ROWS, COLUMNS = 1452, 88
"""The size of the guzheng study's table."""
NEW_ROWS = 20_000
SEEDS = 5
SHIFTS = np.array([1.4, 1.1, 0.9, 0.7, 0.5, 0, 0, 0, 0, 0, 0])
SPREADS = np.array([1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1])
"""How the second class differs in each hidden trait, in the first one's SDs."""
METHOD = ForwardSelection()
PEER = "scikit-learn, 5 folds of 100 trees"


def simulated(count: int, seed: int) -> Rows:
    """Two classes that overlap. Each trait shows in eight skewed columns, with more and more noise."""
    random = np.random.default_rng(seed)
    y = np.arange(count) % 2
    traits = random.normal(size=(count, len(SHIFTS))) * SPREADS ** y[:, None] + SHIFTS * y[:, None]
    copy, trait = np.divmod(np.arange(COLUMNS), len(SHIFTS))
    x = traits[:, trait] + random.normal(size=(count, COLUMNS)) * (0.3 + 0.3 * copy)
    return Rows(np.exp(x / 3), y, 2, np.arange(count))


def forest() -> RandomForestClassifier:
    return RandomForestClassifier(METHOD.trees, criterion="entropy", random_state=0)


def peer_search(rows: Rows) -> Search:
    def score(candidates: Sequence[tuple[int, ...]], progress: Progress) -> list[Tried]:
        accuracies = {each: cross_val_score(forest(), rows.x[:, each], rows.y, cv=5).mean() for each in candidates}
        tried = [Tried(each, accuracy, accuracy, METHOD.trees) for each, accuracy in accuracies.items()]
        return sorted(tried, key=lambda each: -each.accuracy)

    return forward_search(rows, score, METHOD.pool, METHOD.most_descriptors)


def new_error(search: Search, rows: Rows, new: Rows) -> float:
    """The percentage of `new` that a forest on the chosen columns gets wrong."""
    columns = search.best.columns
    return 100 * (1 - forest().fit(rows.x[:, columns], rows.y).score(new.x[:, columns], new.y))


def candidates(search: Search) -> int:
    return sum(map(len, search.steps))


def run() -> list[Result]:
    rows, new = simulated(ROWS, 0), simulated(NEW_ROWS, 1)
    start = time.process_time()
    ours = [METHOD.search(rows, seed)[0] for seed in range(SEEDS)]
    middle = time.process_time()
    peer = peer_search(rows)
    seconds, peer_seconds = (middle - start) / SEEDS, time.process_time() - middle

    errors = [new_error(each, rows, new) for each in ours]
    peer_error = new_error(peer, rows, new)
    return [
        Result(f"Forward selection on {ROWS:,} rows of {COLUMNS} columns", seconds, peer_seconds, PEER),
        Result("For each candidate", seconds / mean(map(candidates, ours)), peer_seconds / candidates(peer), PEER),
        Result(f"Errors on {NEW_ROWS:,} new rows, mean of {SEEDS} seeds", mean(errors), peer_error, PEER, "%"),
        Result("The same, worst seed", max(errors), peer_error, PEER, "%"),
        Result(
            "Errors by the search’s own best score",
            100 * (1 - mean(each.best.accuracy for each in ours)),
            100 * (1 - peer.best.accuracy),
            PEER,
            "%",
        ),
    ]

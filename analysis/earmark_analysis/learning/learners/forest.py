"""Random forests."""

from dataclasses import dataclass

import numpy as np

from earmark_analysis.learning.learners.base import Learner, Rows
from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.progress import Progress

TREES_AT_ONCE = 20


@dataclass(frozen=True)
class Forest(Learner):
    """Fully grown trees on bootstrap samples.

    For classes, a split tries the square root of the number of columns and is chosen by `criterion`. For values, it
    tries a third of them and is chosen by the squared error.
    """

    trees: int = 100
    criterion: str = "gini"
    smallest_leaf: int = 1

    def _fit(self, rows: Rows, seed: int, progress: Progress) -> Weights:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        forest = (
            RandomForestClassifier(criterion=self.criterion)
            if rows.classes
            else RandomForestRegressor(max_features=1 / 3)
        ).set_params(min_samples_leaf=self.smallest_leaf, random_state=seed, warm_start=True)
        for grown in range(0, self.trees, TREES_AT_ONCE):
            progress(grown / self.trees, "Growing a forest")
            forest.set_params(n_estimators=min(self.trees, grown + TREES_AT_ONCE)).fit(rows.x, rows.y)
        trees = [each.tree_ for each in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        children = np.concatenate([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
        leaf = children[:, 0] < 0
        # A leaf leads to itself, and its row of `values` is its rank among the leaves.
        children = np.where(leaf[:, None], np.arange(len(leaf))[:, None], children + np.repeat(roots, sizes)[:, None])
        return {
            "roots": roots.astype(np.int32),
            "children": children.astype(np.int32),
            "columns": np.where(leaf, 0, np.concatenate([tree.feature for tree in trees])).astype(np.int32),
            "thresholds": np.concatenate([tree.threshold for tree in trees]),
            "leaves": (leaf.cumsum() - 1).astype(np.int32),
            "values": np.concatenate([tree.value[:, 0] for tree in trees])[leaf].astype(np.float32),
        }

    def _output(self, weights: Weights, x: np.ndarray) -> np.ndarray:
        x = x.astype(np.float32)  # as scikit-learn compares them
        rows, nodes = np.arange(len(x))[:, None], np.tile(weights["roots"], (len(x), 1))
        for _ in weights["thresholds"]:
            right = x[rows, weights["columns"][nodes]] > weights["thresholds"][nodes]
            before, nodes = nodes, weights["children"][nodes, right.view(np.int8)]
            if np.array_equal(before, nodes):
                break
        mean = weights["values"][weights["leaves"][nodes]].mean(axis=1, dtype=float)
        return vote_evidence(mean, len(weights["roots"])) if "present" in weights else mean

    def _width(self, weights: Weights) -> int:
        return len(weights["roots"]) * weights["values"].shape[1]


def vote_evidence(shares: np.ndarray, trees: int) -> np.ndarray:
    """The logarithm of each class's share of the votes. Each is given half a vote more, so that none is ruled out."""
    return np.log(shares + 0.5 / trees)

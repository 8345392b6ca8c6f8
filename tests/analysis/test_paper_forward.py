"""The guzheng study's forward selection, and the out-of-bag score that makes it quick."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.ensemble import RandomForestClassifier

from earmark_analysis.learning.learners.base import Rows
from earmark_analysis.learning.tabular.forward_search import forward_search
from earmark_analysis.learning.tabular.out_of_bag import OutOfBag, Tried
from earmark_analysis.progress import silent
from tests.analysis.paper_data import TIMBRE, dataset, evaluated, noise, small


def overlapping(count):
    labels = np.arange(count) % 2
    return Rows(noise(count, columns=6) + labels[:, None] * [2, 1.5, 1, 0, 0, 0], labels, 2, np.arange(count))


def scripted(accuracies):
    """A scorer that gives 0.6 to any set that is not listed."""

    def score(candidates, progress):
        found = [(each, accuracies.get(tuple(sorted(each)), 0.6)) for each in candidates]
        return sorted((Tried(each, value, value, 1) for each, value in found), key=lambda each: -each.accuracy)

    return score


def test_the_search_is_the_papers():
    singles = {(0,): 0.7, (4,): 0.5, (5,): 0.4}
    larger = {(1, 2): 0.8, (0, 3): 0.75, (0, 1, 3): 0.9, (0, 1, 2, 3): 0.9}
    search = forward_search(overlapping(20), scripted(singles | larger), 10, 10)
    tried = [sorted(tuple(sorted(each.columns)) for each in step) for step in search.steps]
    assert search.pool == [0, 1, 2, 3]
    assert tried[1:] == [list(combinations(range(4), 2)), list(combinations(range(4), 3)), [(0, 1, 2, 3)]]
    assert search.best.columns == (0, 3, 1)  # from the second pair, and a fourth descriptor gains nothing
    assert len(forward_search(overlapping(20), scripted(singles | larger), 10, 2).best.columns) == 2


def test_a_full_pool_passes_over_near_copies():
    rows = overlapping(50)
    rows.x[:, 1] = -rows.x[:, 0]
    assert forward_search(rows, scripted({}), 3, 1).pool == [0, 2, 3]
    assert forward_search(rows, scripted({}), 6, 1).pool == list(range(6))


@pytest.mark.parametrize("columns", [(0,), (3,), (0, 1), (0, 2, 4)])
def test_the_score_is_that_of_scikit_learns_forest(columns):
    rows = overlapping(600)
    peer = RandomForestClassifier(100, criterion="entropy", oob_score=True, random_state=0)
    (tried,) = OutOfBag(rows, 100, 0).scores([columns], silent)
    assert tried.accuracy == pytest.approx(peer.fit(rows.x[:, columns], rows.y).oob_score_, abs=0.015)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(*(arrays(int, 12, elements=st.integers(0, most), fill=st.nothing()) for most in (7, 2, 3)))
def test_one_column_is_judged_by_the_nearest_value_in_another_group(values, labels, groups):
    groups[:2] = 0, 1
    votes = OutOfBag(Rows(values[:, None].astype(float), labels, 3, groups), 10, 0).votes((0,))
    for row, value in enumerate(values):
        others = groups != groups[row]
        nearest = min(values[others], key=lambda each: (abs(each - value), each))
        assert votes[row].tolist() == np.bincount(labels[others & (values == nearest)], minlength=3).tolist()


def test_a_clip_is_not_judged_by_its_own_group():
    groups = np.arange(300) // 3
    rows = Rows(noise(100)[groups], groups % 2, 2, groups)
    for columns in [(0,), (0, 1)]:
        assert OutOfBag(rows, 30, 0).scores([columns], silent)[0].accuracy < 0.65


def test_the_race_finds_the_best_pair_with_a_fraction_of_the_trees():
    tried = OutOfBag(overlapping(400), 100, 0).scores(list(combinations(range(6), 2)), silent)
    assert (tried[0].columns, tried[0].trees) == ((0, 1), 100)
    assert sum(each.trees for each in tried) < 0.4 * 100 * len(tried)


def test_the_best_pair_need_not_hold_the_best_single():
    labels, table = np.arange(200) % 2, noise(200, columns=3)
    table[:, 0] += 2 * labels
    table[:, 1] += 0.7 * labels
    table[:, 2] = table[:, 1] - 1.4 * labels + table[:, 2] / 10
    method = small("forward_selection", most_descriptors=2)
    found = evaluated(method, dataset(table, labels), folds=2)
    tables, names = method.study(found).tables, TIMBRE.columns
    assert tables["singles"]["descriptors"][0] == names[0]
    assert set(tables["pairs"]["descriptors"][0].split(" + ")) == set(names[1:3])
    assert set(found.weights["columns"]) == {1, 2}


def test_the_searchs_own_best_is_optimistic_and_stands_beside_the_held_out_figure():
    method = small("forward_selection")
    found = evaluated(method, dataset(noise(60, columns=100), np.arange(60) % 2))
    study = method.study(found)
    (own,) = study.results
    assert own.protocol.optimistic
    assert own.scores[0].value > 0.65 > found.held_out.scores[0].value
    assert all(f"{each.scores[0].value:.1%}" in study.findings[0] for each in (own, found.held_out))
    steps = study.tables["search_steps"]
    assert steps["descriptors"][steps["chosen"]].item() == " + ".join(method.names(found.weights["columns"]))

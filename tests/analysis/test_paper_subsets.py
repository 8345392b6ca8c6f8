"""The instrument study's subset for each class."""

import numpy as np
import pytest

from earmark_analysis.learning.learners.base import Rows
from earmark_analysis.learning.tabular.subset_search import minimal_subset, own_subsets
from tests.analysis.paper_data import TIMBRE, evaluated, marked, noise, one_blas_thread, small  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def subset(table, labels, groups=None, most=10):
    rows = Rows(table / table.std(axis=0), labels, 2, np.arange(len(table)) if groups is None else groups)
    return minimal_subset(rows, most, 0.002, 0)


def test_a_subset_has_what_is_needed_and_no_copy_of_it():
    table = noise(300)
    labels = ((table[:, 2] > -0.3) & (table[:, 7] > -0.3)).astype(int)
    table[:, 9] = 3 * table[:, 2]
    assert sorted(subset(table, labels)) in ([2, 7], [7, 9])
    assert len(subset(table, labels, most=1)) == 1


def test_a_class_that_lies_between_the_others_is_found():
    table = noise(300)
    assert subset(table, (np.abs(table[:, 4]) < 0.5).astype(int)) == [4]


def test_a_descriptor_that_only_names_the_group_is_not_the_first():
    groups = np.arange(240) // 20
    table = noise(240, columns=2)
    table[:, 0] = groups + table[:, 0] / 100
    table[:, 1] += 2 * (groups % 2)
    assert subset(table, groups % 2)[0] == 0
    assert subset(table, groups % 2, groups)[0] == 1


def test_a_remembered_search_is_not_given_for_other_labels():
    table, every = noise(80), np.arange(80)
    for column in (3, 5, 3):
        rows = Rows(table, (table[:, column] > 0).astype(int), 2, every)
        assert own_subsets(rows, 1, 0.002, 0) == [[column]] * 2


@pytest.mark.parametrize("common", [False, True])
def test_the_study_says_what_each_class_needs(common):
    method = small("subsets_knn", common=common)
    study = method.study(evaluated(method, marked(60, 3, shift=9)))
    needs = study.tables["class_needs"]
    assert needs["descriptors"].tolist() == TIMBRE.columns[:3]
    assert needs["recall"].tolist() == needs["precision"].tolist() == [1, 1, 1]
    assert study.tables["class_subsets"]["folds_selected"].tolist() == [3, 3, 3]
    assert [each.method.name for each in study.results] == [f"subsets_{key}" for key in ("mlp", "svm", "gmm", "knn")]
    assert [each.method.common for each in study.results] == [common] * 3 + [not common]
    assert "do not show that either is better" in study.findings[0]


def test_a_subset_for_each_class_wins_where_one_cannot_serve_all():
    method = small("subsets_knn", most_descriptors=1)
    assert "supports the instrument study’s claim" in method.study(evaluated(method, marked(60, 4), 2)).findings[0]

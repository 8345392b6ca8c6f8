"""The timbre study's screening, ranking and selection, its equation and its split."""

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.feature_selection import f_classif, f_regression, r_regression

from earmark_analysis.errors import InputError
from earmark_analysis.learning.tabular.ranking import rank
from tests.analysis.paper_data import TIMBRE, dataset, evaluated, marked, noise, one_blas_thread, small  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def ranked(data):
    method = small("forest")
    return rank(method.table(data.clips), method.rows(data)[0])


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_the_ranking_is_scikit_learns(classes):
    table, labels = noise(48), np.arange(48) % classes if classes else noise(48, 1)[:, 0]
    table[:, :3] += labels[:, None] * [0.4, -0.9, 0.6]
    ranking = ranked(dataset(table, labels))
    f, p = (f_classif if classes else f_regression)(table, labels)
    assert ranking.p[:12] == pytest.approx(p, rel=1e-4)
    assert ranking.order.tolist() == np.argsort(-f).tolist()
    assert set(ranking.selected(0.05, 100)) == set(np.flatnonzero(p < 0.05))
    assert ranking.selected(1, 2).tolist() == np.argsort(-f)[:2].tolist()
    assert ranking.selected(1e-99, 100).tolist() == [f.argmax()]
    if not classes:
        assert ranking.correlation[:12] == pytest.approx(r_regression(table, labels), abs=1e-6)


def test_screening_says_why():
    table = noise(100, columns=5)
    table[:51, 0], table[:50, 1], table[:91, 2], table[:90, 3] = np.nan, np.nan, 4, 4
    ranking = ranked(dataset(table, table[:, 4]))
    assert ranking.screened[:5].tolist() == ["mostly undefined", "", "nearly constant", "", ""]
    assert set(ranking.order) == {1, 3, 4}


@pytest.fixture(scope="module")
def rated():
    """Two descriptors in units of their own make the value, and clips come in pairs."""
    table = (noise(60) * np.geomspace(0.01, 1000, 12) + 5).astype(np.float32).astype(float)
    values = 2 + 100 * table[:, 0] - 0.002 * table[:, 11] + noise(60, 1)[:, 0] / 5
    method = small("stepwise", p_enter=0.001, p_remove=0.01)
    found = evaluated(method, dataset(table, values, np.arange(60) // 2))
    return table, found, method.study(found)


def test_the_equation_is_statsmodels_in_the_descriptors_own_units(rated):
    table, found, study = rated
    equation = study.tables["stepwise_equation"]
    assert equation["term"].tolist() == ["intercept", TIMBRE.columns[11], TIMBRE.columns[0]]
    terms, values = table[:, [11, 0]], found.data.labels
    fit = sm.OLS(values, sm.add_constant(terms)).fit()
    assert equation["coefficient"].tolist() == pytest.approx(fit.params, rel=1e-4)
    assert equation["beta"][1:].tolist() == pytest.approx(fit.params[1:] * terms.std(axis=0) / values.std(), rel=1e-4)


def test_four_learners_share_the_folds_and_one_split_of_a_fifth(rated):
    _, found, study = rated
    by_protocol = {"held_out": [], "paper_split": []}
    for result in study.results:
        by_protocol[result.protocol.name].append(result)
    assert [each.method.name for each in by_protocol["held_out"]] == ["svr", "mlp", "forest"]
    assert all(np.array_equal(each.folds, found.held_out.folds) for each in by_protocol["held_out"])
    assert [each.method.name for each in by_protocol["paper_split"]] == ["stepwise", "svr", "mlp", "forest"]
    (test,) = {tuple(each.rows) for each in by_protocol["paper_split"]}
    assert 10 <= len(test) <= 14
    assert set(np.bincount(found.data.groups[list(test)])) == {0, 2}


def test_the_table_of_descriptors_counts_the_folds(rated):
    table = rated[2].tables["descriptor_ranking"]
    assert len(table) == len(TIMBRE.columns) and table["rank"].count() == 12
    first = table.iloc[0]
    assert (first["descriptor"], first["selected"], first["folds_selected"]) == (TIMBRE.columns[11], True, 3)
    assert first["correlation"] < -0.7


def test_a_setting_that_is_given_is_not_tuned():
    method = small("svr", cost=2.5, gamma=0.7)
    assert method.chosen(method.fit(marked(30, 0).without(), 0)).endswith("with C = 2.5 and gamma = 0.7")
    assert "C was 2.5" in method.in_words()


def test_levels_that_would_cycle_are_refused():
    with pytest.raises(InputError, match="p_remove must be at least p_enter"):
        small("stepwise", p_enter=0.2)

"""The learners on tables, against scikit-learn's and statsmodels' own answers."""

import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
import statsmodels.api as sm
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.mixture import GaussianMixture
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from earmark_analysis.learning.learners import base
from earmark_analysis.learning.learners.base import Rows, nested, part
from earmark_analysis.learning.learners.forest import Forest
from earmark_analysis.learning.learners.mixture import Mixture
from earmark_analysis.learning.learners.neighbours import NEARNESS, Neighbours
from earmark_analysis.learning.learners.perceptron import Perceptron
from earmark_analysis.learning.learners.scaling import fit_scaling, scaled
from earmark_analysis.learning.learners.stepwise import Stepwise
from earmark_analysis.learning.learners.svm import Svm
from earmark_analysis.learning.learners.tuning import best_of, inner_folds
from earmark_analysis.learning.storage import pack_weights

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

NEW = np.random.default_rng(99).normal(size=(40, 4))
CLASSIFIERS = [Svm(), Perceptron(4, iterations=20), Forest(5), Neighbours(), Mixture()]
REGRESSORS = [Svm(), Perceptron(4, iterations=20), Forest(5), Stepwise()]
NETWORK = {"hidden_layer_sizes": (5,), "activation": "tanh", "solver": "lbfgs", "max_iter": 30, "random_state": 3}


def rows_of(classes, count=150, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(count, 4))
    y = (x[:, :classes] + rng.normal(size=(count, classes)) / 2).argmax(axis=1) if classes else 50 + 7 * np.sin(x[:, 0])
    return Rows(x, y, classes, np.arange(count))


def stored_output(learner, rows, x=NEW):
    return learner.output(safetensors.numpy.load(pack_weights(learner.fit(rows, 3))), x)


@pytest.mark.parametrize(
    ("learner", "peer"),
    [
        (Svm(3, 2, 0.2), SVR(C=3, gamma=0.5, epsilon=0.2)),
        (Perceptron(5, 0.5, 30), MLPRegressor(alpha=0.5, **NETWORK)),
        (
            Forest(30, smallest_leaf=2),
            RandomForestRegressor(30, max_features=1 / 3, min_samples_leaf=2, random_state=3),
        ),
    ],
)
def test_values_are_scikit_learns(learner, peer):
    rows = rows_of(0)
    mean, sd = rows.y.mean(), rows.y.std()
    expected = mean + sd * peer.fit(rows.x, (rows.y - mean) / sd).predict(NEW)
    assert stored_output(learner, rows)[:, 0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
def test_classes_are_scikit_learns(classes):
    rows = rows_of(classes)
    margins = stored_output(Svm(3, 2), rows)
    expected = OneVsRestClassifier(SVC(C=3, gamma=0.5)).fit(rows.x, rows.y).decision_function(NEW)
    assert (margins if classes > 2 else margins[:, 1] - margins[:, 0]) == pytest.approx(expected)

    expected = MLPClassifier(alpha=0.5, **NETWORK).fit(rows.x, rows.y).predict_proba(NEW)
    assert softmax(stored_output(Perceptron(5, 0.5, 30), rows), axis=1) == pytest.approx(expected)

    expected = RandomForestClassifier(30, criterion="entropy", random_state=3).fit(rows.x, rows.y).predict_proba(NEW)
    assert np.exp(stored_output(Forest(30, "entropy"), rows)) - 0.5 / 30 == pytest.approx(expected, abs=1e-6)

    expected = KNeighborsClassifier(7, weights="distance").fit(rows.x, rows.y).predict_proba(NEW)
    assert np.exp(stored_output(Neighbours(7), rows)) == pytest.approx(expected, abs=NEARNESS)


def test_mixtures_are_scikit_learns():
    rows = rows_of(3, 300)
    peer = GaussianMixture(2, reg_covar=0.1, init_params="k-means++", random_state=3)
    joint = [peer.fit(rows.x[rows.y == each]).score_samples(NEW) + np.log(np.mean(rows.y == each)) for each in range(3)]
    assert softmax(stored_output(Mixture(2, 0.1), rows), axis=1) == pytest.approx(softmax(joint, axis=0).T)


def stepwise_by_statsmodels(x, y):
    def p_values(terms):
        return sm.OLS(y, sm.add_constant(x[:, terms])).fit().pvalues[1:]

    terms, removed = [], 0
    while True:
        entering = {column: p_values([*terms, column])[-1] for column in range(x.shape[1]) if column not in terms}
        if terms and (held := p_values(terms)).max() > 0.1:
            terms.pop(held.argmax())
            removed += 1
        elif min(entering.values(), default=1) < 0.05:
            terms.append(min(entering, key=entering.get))
        else:
            return terms, removed


@pytest.mark.parametrize("seed", range(5))
def test_stepwise_enters_and_removes_as_statsmodels_p_values_say(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(120, 10)) + 3
    x[:, 0] = x[:, 1] + x[:, 2] + rng.normal(size=120) / 2  # the best alone, and useless beside its parts
    y = 5 + x[:, 1] + x[:, 2] + 0.2 * x[:, 3] + rng.normal(size=120) / 3
    terms, removed = stepwise_by_statsmodels(x, y)
    weights = Stepwise().fit(Rows(x, y, 0, np.arange(120)), 0)
    assert weights["terms"].tolist() == terms
    assert removed or 0 in terms
    assert Stepwise().output(weights, x)[:, 0] == pytest.approx(sm.OLS(y, sm.add_constant(x[:, terms])).fit().predict())


def test_stepwise_stops_at_an_exact_fit_and_passes_over_copies():
    x = np.random.default_rng(0).normal(size=(60, 8))
    x = np.column_stack([x, x, np.ones(60)])
    weights = Stepwise().fit(Rows(x, 2 * x[:, 1] - x[:, 4], 0, np.arange(60)), 0)
    assert (weights["terms"] % 8).tolist() == [1, 4]
    assert weights["slopes"] * weights["spread"] == pytest.approx([2, -1])


def test_scaling_is_scikit_learns_within_the_training_range():
    rng = np.random.default_rng(0)
    table = np.where(rng.random((51, 6)) < 0.2, np.nan, rng.uniform(3, 9, (51, 6)))
    expected = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit_transform(table)
    scaling = fit_scaling(table)
    assert scaled(scaling, table) == pytest.approx(expected)
    assert scaled(scaling, np.full((1, 6), 1e9))[0] == pytest.approx(expected.max(axis=0))


@pytest.mark.filterwarnings("error")
def test_constant_and_undefined_columns_scale_to_zero():
    table = np.tile(np.float32([0.1, np.nan, np.inf, 0]), (7, 1))
    assert not scaled(fit_scaling(table), np.vstack([table, [5, 5, 5, 5]])).any()


@pytest.mark.parametrize("learner", CLASSIFIERS)
@pytest.mark.parametrize("labels", [[3, 1], [2, 2], [0, 3, 3, 1]])
def test_only_unseen_classes_are_ruled_out(learner, labels):
    for x in (NEW[: len(labels)], np.zeros((len(labels), 4))):
        evidence = stored_output(learner, Rows(x, np.array(labels), 4, np.arange(len(labels))))
        assert (np.isfinite(evidence) == np.isin(range(4), labels)).all()
        assert not np.isnan(evidence).any()


@pytest.mark.parametrize("learner", REGRESSORS)
def test_values_from_next_to_nothing(learner):
    assert stored_output(learner, Rows(NEW[:3], np.full(3, 2.5), 0, np.arange(3))) == pytest.approx(2.5)
    assert stored_output(learner, Rows(NEW[:2, :0], np.array([1.0, 2.0]), 0, np.arange(2))) == pytest.approx(1.5)
    assert np.isfinite(stored_output(learner, Rows(NEW[:2], np.array([1.0, 2.0]), 0, np.arange(2)))).all()


@pytest.mark.parametrize("learner", CLASSIFIERS)
def test_a_rows_output_does_not_depend_on_the_others(learner, monkeypatch):
    weights = learner.fit(rows_of(3), 0)
    together = learner.output(weights, NEW)
    monkeypatch.setattr(base, "CELLS_AT_ONCE", 1)
    assert learner.output(weights, NEW) == pytest.approx(together)


def test_tuning_does_not_reward_remembering_a_group():
    rng = np.random.default_rng(0)
    groups = np.arange(240) // 4
    x = rng.normal(size=(60, 4))
    rows = Rows(x[groups], (x[:, 0] + rng.normal(size=60))[groups], 0, groups)
    smooth, remembering = Svm(1, 0.1), Svm(100, 100)
    assert best_of([remembering, smooth], rows, 0) == smooth
    assert best_of([smooth, remembering], Rows(rows.x, rows.y, 0, np.arange(240)), 0) == remembering
    assert inner_folds(rows.take(np.arange(4)), 0, 3) == []


def test_a_sample_keeps_small_classes():
    rows = Rows(np.zeros((1000, 1)), np.repeat([1, 0, 2], [995, 2, 3]), 3, np.arange(1000))
    assert np.bincount(rows.y[rows.sample(20, 0)]).tolist() == [2, 15, 3]
    assert rows.sample(5000, 0).tolist() == list(range(1000))


def test_nested_weights_come_apart():
    both = nested("1", {"a": np.ones(1)}) | nested("10", {"b": np.ones(1)})
    assert list(part("1", both)) == ["a"]


def test_output_needs_neither_scikit_learn_nor_scipy(tmp_path):
    lines = ["import sys, numpy, safetensors.numpy"]
    for learner, classes in [*((each, 3) for each in CLASSIFIERS), (Stepwise(), 0)]:
        file = tmp_path / type(learner).__name__
        file.write_bytes(pack_weights(learner.fit(rows_of(classes), 0)))
        lines.append(f"from {type(learner).__module__} import {file.name}")
        lines.append(f"{learner!r}.output(safetensors.numpy.load_file({str(file)!r}), numpy.ones((2, 4)))")
    lines.append("assert not {'sklearn', 'scipy'} & set(sys.modules)")
    subprocess.run([sys.executable, "-c", "\n".join(lines)], check=True)

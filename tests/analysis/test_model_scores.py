"""Scores of values, prediction intervals and a model's diagnosis: against SciPy and scikit-learn, and by simulation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import f1_score, r2_score, root_mean_squared_error

from earmark_analysis.descriptors.erb import Erb
from earmark_analysis.descriptors.mfcc import Mfcc
from earmark_analysis.descriptors.timbre import Timbre
from earmark_analysis.errors import InputError
from earmark_analysis.learning import diagnosis
from earmark_analysis.learning.calibration import fit_margin
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import HELD_OUT, evaluate
from earmark_analysis.learning.inputs import Frames, Summary
from earmark_analysis.learning.methods.base import Method
from earmark_analysis.learning.regression_scores import score_values
from earmark_analysis.learning.scores import score
from earmark_analysis.learning.splits import stratified_folds
from earmark_analysis.learning.study import Evaluated
from earmark_analysis.progress import silent

TABLE = Summary(Mfcc(coefficients=4))


class Ridge(Method):
    """The plainest method, so that what is tested is the evaluation."""

    regresses = True
    threaded = False

    name = property(lambda self: "ridge")
    title = property(lambda self: "Ridge")
    inputs = property(lambda self: (TABLE,))

    def in_words(self):
        return "Ridge regression."

    def fit(self, training, seed, progress=silent):
        data = training.dataset
        x, y = data.clips.table(TABLE), np.eye(len(data.classes))[data.labels] if data.classes else data.labels[:, None]
        z = x - x.mean(axis=0)
        slopes = np.linalg.solve(z.T @ z + np.eye(x.shape[1]), z.T @ y)
        return {"slopes": slopes, "offset": y.mean(axis=0) - x.mean(axis=0) @ slopes}

    def output(self, weights, clips, progress=silent):
        return clips.table(TABLE) @ weights["slopes"] + weights["offset"]


def planted(random, groups, size=1, slope=1.0):
    """The value follows the first descriptor. A group's clips share most of their descriptors and of their noise."""
    group = np.repeat(np.arange(groups), size)
    drawn = 0.9 * random.normal(size=(groups, 9))[group] + 0.44 * random.normal(size=(len(group), 9))
    return Dataset(Clips({TABLE: drawn[:, :8]}), slope * drawn[:, 0] + drawn[:, 8], (), group)


def evaluated(data, method=None):
    method, folds = method or Ridge(), stratified_folds(data.strata, data.groups, 0)
    rows = np.arange(len(data.labels))
    held_out = evaluate(method, data, folds, HELD_OUT, 0, keep=5)
    return Evaluated(method, data, list(map(str, rows)), rows, folds, held_out, method.fit(data.without(), 0), 0)


def test_scores_of_values_equal_scipys_and_scikit_learns():
    random = np.random.default_rng(0)
    truth = 1000 + random.normal(size=3000)
    predicted = truth + random.normal(size=3000)
    r, rmse, r2 = score_values(truth, predicted, np.full(3000, truth.mean()), np.arange(3000), cross_validated=False)
    expected = stats.pearsonr(truth, predicted)
    assert (r.value, r.chance) == (pytest.approx(expected.statistic), None)
    assert (r.low, r.high) == pytest.approx(tuple(expected.confidence_interval()), abs=0.002)
    assert (rmse.value, rmse.chance) == pytest.approx((root_mean_squared_error(truth, predicted), truth.std()))
    assert r2.value == pytest.approx(r2_score(truth, predicted))


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=12))
def test_any_predictions_get_finite_scores_inside_their_intervals(rows):
    truth, predicted, groups = np.array(rows).T
    classes = score(truth, predicted, groups, cross_validated=True)
    assert classes[2].value == pytest.approx(f1_score(truth, predicted, average="weighted"))
    values = score_values(truth * 1.0, predicted * 1.0, np.ones(len(rows)), groups, cross_validated=True)
    assert ("pearson_r" in [each.metric for each in values]) == (
        len(rows) > 2 and np.ptp(truth) * np.ptp(predicted) > 0
    )
    assert all(each.low is None or each.low <= each.value <= each.high for each in classes + values)


@pytest.mark.parametrize(("groups", "size", "slope"), [(30, 1, 0), (30, 1, 2), (12, 5, 2)])
def test_intervals_cover_the_stored_models_true_scores(groups, size, slope):
    random = np.random.default_rng(0)
    fresh, covered = planted(random, 3000, slope=slope), []
    for _ in range(120):
        found = evaluated(planted(random, groups, size, slope))
        predicted = Ridge().output(found.weights, fresh.clips)[:, 0]
        errors, guessing = predicted - fresh.labels, found.data.labels.mean() - fresh.labels
        truths = np.corrcoef(predicted, fresh.labels)[0, 1], np.sqrt(np.mean(errors**2))
        truths += (1 - np.mean(errors**2) / np.mean(guessing**2),)
        scores = [each.low <= true <= each.high for each, true in zip(found.held_out.scores, truths, strict=True)]
        covered.append(
            [*scores, np.mean(np.abs(errors) <= fit_margin(found.held_out.predicted - found.data.labels, groups))]
        )
    assert (np.mean(covered, axis=0) >= 0.91).all()  # two standard errors under 95%


def test_guessing_a_value_uses_the_training_folds_mean_only():
    found = evaluated(planted(np.random.default_rng(0), 20))
    values = found.data.labels
    errors = np.concatenate([values[test] - np.delete(values, test).mean() for test in found.folds])
    assert found.held_out.scores[1].chance == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_too_few_errors_give_no_prediction_interval():
    assert fit_margin(np.arange(18.0), 18) is None
    assert (fit_margin(-np.arange(19.0), 19), fit_margin(np.arange(1.0, 100), 99)) == (18, 95)


def test_importance_finds_the_planted_descriptor_and_its_share_of_the_variance():
    found = diagnosis.importance(evaluated(planted(np.random.default_rng(0), 600)), 1.0, silent)
    # The descriptor explains half the variance, and a wrong value adds as much again as a missing one.
    assert found["descriptor"].iloc[0] == "mfcc_0" and found["low"].iloc[0] < 1 < found["high"].iloc[0]
    assert found["importance"].iloc[1:].abs().max() < 0.05


def test_the_learning_curve_improves_to_the_held_out_score_and_never_trains_on_what_it_tests():
    data = planted(np.random.default_rng(0), 40, size=2, slope=2)
    for test in evaluated(data).folds:
        small, large = (set(data.groups[diagnosis._subset(data, test, share, 0)]) for share in diagnosis.SHARES)
        assert small < large and large.isdisjoint(data.groups[test])
    curve = diagnosis.learning_curve(evaluated(data), silent).query("metric == 'rmse'")
    assert curve["training_clips"].is_monotonic_increasing and curve["training_clips"].iloc[-1] == 64
    assert curve["value"].iloc[0] > curve["value"].iloc[-1] == pytest.approx(evaluated(data).held_out.scores[1].value)


def test_a_class_that_is_left_out_is_taken_for_its_planted_twin():
    labels = np.arange(200) % 4
    x = np.random.default_rng(0).normal(size=(200, 8)) + 6 * np.eye(8)[labels // 2] + 4 * np.eye(8)[labels + 2]
    unseen = diagnosis.unseen_classes(
        evaluated(Dataset(Clips({TABLE: x}), labels, tuple("abcd"), np.arange(200))), silent
    )
    assert unseen.argmax(axis=1).tolist() == [1, 0, 3, 2] and not unseen.diagonal().any()
    np.testing.assert_allclose(unseen.sum(axis=1), 1)


def test_fits_on_threads_equal_those_in_turn_and_pass_on_their_errors():
    class Threaded(Ridge):
        threaded = True

    class Refusing(Threaded):
        def fit(self, training, seed, progress=silent):
            raise InputError("no")

    data = planted(np.random.default_rng(0), 50)
    assert evaluated(data, Threaded()).held_out.scores == evaluated(data).held_out.scores
    with pytest.raises(InputError, match="no"):
        evaluated(data, Refusing())


@pytest.mark.parametrize("wanted", [Summary(Timbre()), Frames(Timbre()), Summary(Mfcc()), Summary(Erb())])
def test_each_column_is_in_one_family(wanted):
    assert sorted(place for own in wanted.families.values() for place in own) == list(range(len(wanted.columns)))
    assert 10 < len(wanted.families) < 100

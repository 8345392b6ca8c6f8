"""Splits, intervals, tests and probabilities: against SciPy and scikit-learn, and by seeded simulation."""

import numpy as np
import pingouin
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, f1_score

from earmark_analysis.errors import InputError
from earmark_analysis.learning.calibration import fit_sharpness, probabilities
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import HELD_OUT, evaluate
from earmark_analysis.learning.groups import check_groups, link_groups
from earmark_analysis.learning.methods.registry import METHODS
from earmark_analysis.learning.projections.components import compare_classes, label_shuffler
from earmark_analysis.learning.projections.moments import MFCC
from earmark_analysis.learning.scores import score
from earmark_analysis.learning.splits import leave_one_out, single_split, stratified_folds

LDA, PCA = METHODS["lda"], METHODS["pca"]


def simulated(random, groups, size=1, effect=0.0, classes=2):
    """`groups` recordings of one class each, cut into `size` similar clips."""
    group = np.repeat(np.arange(groups), size)
    labels = group % classes
    centres = random.normal(size=(groups, 14))[group] + effect / np.sqrt(2) * np.eye(14)[labels]
    frames = centres[:, None] + 0.5 * random.normal(size=(len(group), 4, 14))
    return Dataset(Clips({MFCC: list(frames)}), labels, tuple("abc"[:classes]), group)


def held_out(data):
    return evaluate(LDA, data, stratified_folds(data.labels, data.groups, 0), HELD_OUT, seed=0)


def test_a_mix_links_the_groups_of_both_its_recordings():
    assert link_groups([("a",), ("b",), (), ("a", "b"), ("c",), (), ("c",)]).tolist() == [0, 0, 1, 0, 2, 3, 2]


def test_too_few_groups_are_refused_plainly():
    with pytest.raises(InputError, match="all 4 clips are linked into one group"):
        check_groups(list("xxyy"), np.zeros(4, dtype=int))
    with pytest.raises(InputError, match="every clip of 'y' is in a single one"):
        check_groups(list("xxyy"), np.array([0, 1, 2, 2]))


def test_the_papers_split_has_the_papers_counts():
    labels = np.repeat([0, 1], [13, 18])
    tests = [single_split(labels, np.arange(31), 8 / 31, seed) for seed in range(5)]
    assert {tuple(np.bincount(labels[test])) for test in tests} == {(3, 5)}
    assert len({tuple(test) for test in tests}) == 5


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 9)), min_size=8, max_size=40), st.integers(0, 99))
def test_no_split_divides_a_group(clips, seed):
    labels, groups = (np.unique(column, return_inverse=True)[1] for column in zip(*clips, strict=True))
    assume(labels.max() > 0 and all(len(set(groups[labels == label])) > 1 for label in set(labels)))
    single = single_split(labels, groups, 8 / 31, seed)
    assert len(single) > 0 and set(np.delete(labels, single)) == set(labels)
    for tests in (stratified_folds(labels, groups, seed), leave_one_out(groups)):
        assert len(tests) > 1
        assert sorted(np.concatenate(tests)) == list(range(len(labels)))
        for test in [*tests, single]:
            assert set(groups[test]).isdisjoint(np.delete(groups, test))


@pytest.mark.parametrize("wrong", [0, 1, 4, 8])
def test_a_single_splits_scores_equal_scipys_and_scikit_learns(wrong):
    truth = np.repeat([0, 1], [3, 5])
    predicted = np.where(np.arange(8) < wrong, 1 - truth, truth)
    accuracy, balanced, f1 = score(truth, predicted, np.arange(8), cross_validated=False)
    assert (accuracy.low, accuracy.high) == pytest.approx(tuple(stats.binomtest(8 - wrong, 8).proportion_ci()))
    assert (accuracy.value, accuracy.chance, balanced.chance) == (1 - wrong / 8, 5 / 8, 0.5)
    assert balanced.value == pytest.approx(balanced_accuracy_score(truth, predicted))
    assert f1.value == pytest.approx(f1_score(truth, predicted, average="weighted"))


def test_the_cross_validated_interval_is_wilsons_on_half_the_clips():
    accuracy = score(np.zeros(40, dtype=int), (np.arange(40) < 6) * 1, np.arange(40), cross_validated=True)[0]
    expected = stats.binomtest(17, 20).proportion_ci(method="wilson")
    assert (accuracy.low, accuracy.high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("wrong", [0, 5])
def test_copies_do_not_narrow_an_interval(wrong):
    truth = np.arange(20) % 2
    columns = truth, np.where(np.arange(20) < wrong, 1 - truth, truth), np.arange(20)
    once = score(*columns, cross_validated=True)[0]
    copied = score(*(np.tile(column, 4) for column in columns), cross_validated=True)[0]
    assert once.low - 0.04 < copied.low <= once.low


def test_one_tested_group_has_no_interval():
    assert score(np.array([0, 1]), np.array([0, 1]), np.array([3, 3]), cross_validated=False)[0].interval == "undefined"


@pytest.mark.parametrize(("groups", "size", "effect"), [(31, 1, 0), (31, 1, 2), (31, 1, 4), (12, 5, 2)])
def test_intervals_cover_the_stored_models_true_accuracy(groups, size, effect):
    random = np.random.default_rng(0)
    fresh = simulated(random, 4000, effect=effect)
    covered = []
    for _ in range(200):
        data = simulated(random, groups, size, effect)
        true = np.mean(LDA.output(LDA.fit(data.without(), 0), fresh.clips).argmax(axis=1) == fresh.labels)
        covered.append([each.low <= true <= each.high for each in held_out(data).scores])
    assert (np.mean(covered, axis=0) >= 0.92).all()  # two standard errors under 95%


def test_noise_scores_at_chance_though_each_clip_has_a_near_copy():
    random = np.random.default_rng(0)
    accuracies = [held_out(simulated(random, 20, size=2)).scores[0].value for _ in range(100)]
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.04)


def run_tests(method, data, permutations=39):
    values = method.place(method.fit(data.without(), 0), data.clips)
    return compare_classes(method, data, values, seed=0, permutations=permutations)


def test_unsupervised_components_equal_pingouins_mann_whitney():
    data = simulated(np.random.default_rng(0), 31, effect=3)
    found = run_tests(PCA, data)
    for values, statistic, p in zip(found.values.T, found.statistics, found.p, strict=True):
        expected = pingouin.mwu(values[data.labels == 0], values[data.labels == 1]).iloc[0]
        assert (statistic, p) == pytest.approx((expected.iloc[0], expected.iloc[2]))


def test_permuting_copied_clips_by_group_gives_the_rank_tests_p_for_the_originals():
    data = simulated(np.random.default_rng(0), 30, effect=1, classes=3)
    permuted = run_tests(PCA, data.take(np.tile(np.arange(30), 3)), permutations=1999)
    assert permuted.p_from == "permutation"
    np.testing.assert_allclose(permuted.p, run_tests(PCA, data).p, atol=0.05)


@pytest.mark.parametrize(("method", "size"), [(LDA, 1), (LDA, 3), (PCA, 3)])
def test_component_tests_keep_their_level_on_noise(method, size):
    random = np.random.default_rng(1)
    p = np.array([run_tests(method, simulated(random, 30, size)).p[0] for _ in range(150)])
    assert np.mean(p <= 0.05) < 0.09
    assert p.mean() == pytest.approx(0.5, abs=0.08)


def test_the_lda_test_finds_a_planted_difference():
    assert run_tests(LDA, simulated(np.random.default_rng(0), 60, effect=3), permutations=199).p[0] == 1 / 200


def test_shuffling_keeps_each_groups_make_up():
    labels, groups = np.array([0, 0, 1, 1, 0, 1, 1, 0, 2]), np.array([7, 7, 1, 1, 4, 5, 4, 5, 5])
    draw = label_shuffler(labels, groups, np.random.default_rng(0))
    drawn = {tuple(draw()) for _ in range(300)}
    assert len(drawn) == 2 * 2 * 6
    for each in map(np.array, drawn):
        assert [sorted(each[groups == group]) for group in (4, 5)] == [[0, 1], [0, 1, 2]]
        assert each[0] == each[1] != each[2] == each[3]


@pytest.mark.parametrize(("effect", "classes"), [(0, 2), (2, 2), (4, 2), (2, 3)])
def test_confidence_matches_accuracy_on_new_clips(effect, classes):
    random = np.random.default_rng(0)
    data, fresh = (simulated(random, count, effect=effect, classes=classes) for count in (300, 4000))
    sharpness = fit_sharpness(held_out(data).output, data.labels, 300)
    evidence = LDA.output(LDA.fit(data.without(), 0), fresh.clips)
    shares = probabilities(evidence, sharpness)
    assert (shares.argmax(axis=1) == evidence.argmax(axis=1)).all()
    assert shares.max(axis=1).mean() == pytest.approx(np.mean(shares.argmax(axis=1) == fresh.labels), abs=0.05)


def test_a_few_perfect_predictions_do_not_give_certainty():
    evidence = np.tile([[0.0, -50], [-50, 0]], (4, 1))
    shares = probabilities(evidence, fit_sharpness(evidence, np.tile([0, 1], 4), 8))
    assert shares[0, 0] == pytest.approx(9 / 10, abs=1e-4)  # Laplace's rule of succession

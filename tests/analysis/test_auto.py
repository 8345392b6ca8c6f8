"""The default method's fit and choice, on descriptor tables with planted truths."""

from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from sklearn.kernel_ridge import KernelRidge
from threadpoolctl import threadpool_limits

from earmark_analysis.learning.auto import choice, ridge
from earmark_analysis.learning.auto.inputs import COPIES, EXTENT, FINE, TEXTURE, TONE
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import HELD_OUT, evaluate, predictions
from earmark_analysis.learning.methods.auto import Auto
from earmark_analysis.learning.splits import stratified_folds
from earmark_analysis.learning.storage import pack_weights

AUTO = Auto()
CLASSES = ("a", "b", "c")


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


def planted(labels, classes=CLASSES, within=None, seed=0):
    """Noise for every descriptor, with the labels added to the first quarter of the set `within`."""
    random, arrays = np.random.default_rng(seed), {}
    for each in AUTO.inputs:
        arrays[each] = random.normal(size=(len(labels), sum(map(len, each.families.values()))))
    if within:
        arrays[within][:, : arrays[within].shape[1] // 4] += 4 * labels[:, None]
    arrays[COPIES] = arrays[TONE][:, None] + random.normal(0, 0.3, (len(labels), 2, arrays[TONE].shape[1]))
    return Dataset(Clips(arrays), labels, classes, np.arange(len(labels)))


def fitted(data, held_out=()):
    return AUTO.fit(data.without(held_out), seed=0)


@pytest.mark.parametrize(
    ("within", "words"), [(TONE, "tone"), (TEXTURE, "texture"), (FINE, "fine spectra"), (EXTENT, "level and length")]
)
def test_it_finds_and_names_the_set_that_holds_the_classes(within, words):
    labels = np.arange(60) % 3
    weights = fitted(planted(labels, within=within))
    found = predictions(AUTO.output(weights, planted(labels, within=within, seed=1).clips))
    assert np.mean(found == labels) > 0.9
    assert words in AUTO.chosen(weights)
    assert (EXTENT in AUTO.inputs_of(weights)) == (within == EXTENT)
    assert COPIES not in AUTO.inputs_of(weights)


def test_the_candidate_that_carries_over_to_other_recordings_is_kept_where_it_does_as_well():
    labels = np.arange(60) % 3
    data = planted(labels, within=TONE)
    data.clips[FINE][:] += 9 * labels[:, None]  # as a room would
    assert AUTO.inputs_of(fitted(data)) == (TONE,)


def test_where_that_candidate_does_worse_it_still_joins_the_others_if_it_costs_nothing():
    labels = np.arange(60) % 3
    data = planted(labels)
    for each in (TONE, COPIES):
        data.clips[each].T[:30] += 0.5 * labels
    data.clips[FINE][:] += 9 * labels[:, None]
    said = AUTO.chosen(fitted(data))
    assert "fine spectra" in said
    assert "with altered copies" in said


def test_a_planted_value_comes_back_in_its_own_unit():
    values = np.linspace(-1, 1, 60)
    training, test = (replace(planted(values, (), TEXTURE, seed), labels=500 + 100 * values) for seed in (0, 1))
    assert np.abs(AUTO.output(fitted(training), test.clips)[:, 0] - test.labels).mean() < 10


@pytest.mark.parametrize("classes", [CLASSES, ()])
def test_held_out_clips_and_their_copies_leave_no_trace(classes):
    data = planted(np.arange(45) % 3, classes, TEXTURE)
    held_out, before = np.arange(36, 45), fitted(data.take(np.arange(36)))
    for table in data.clips.arrays.values():
        table[held_out] = 1e6
    data.labels[held_out] = 0
    np.testing.assert_equal(fitted(data, held_out), before)


def test_shuffled_labels_score_at_chance_with_every_clip_twice():
    data = planted(np.arange(90) % 3, within=TONE)
    data = replace(data, labels=np.random.default_rng(0).permutation(data.labels)).take(np.tile(np.arange(90), 2))
    result = evaluate(AUTO, data, stratified_folds(data.strata, data.groups, 0, most=3), HELD_OUT, 0)
    assert np.mean(result.predicted == data.labels) == pytest.approx(1 / 3, abs=0.13)


def test_inner_validation_is_not_fooled_by_what_a_group_shares():
    """Fine spectra name the group, and so its class. Only tone, which is weaker, holds for a new group."""
    groups = np.repeat(np.arange(15), 6)
    data = replace(planted(groups % 3), groups=groups)
    for each in (TONE, COPIES):
        data.clips[each].T[:30] += 0.8 * data.labels
    data.clips[FINE][:] += 5 * np.random.default_rng(1).normal(size=(15, data.clips[FINE].shape[1]))[groups]
    assert FINE in AUTO.inputs_of(fitted(replace(data, groups=np.arange(90))))
    assert FINE not in AUTO.inputs_of(fitted(data))


def test_inner_folds_keep_groups_whole_and_spread_the_classes():
    groups = np.repeat(np.arange(20) * 7, 3)
    folds = choice.inner_folds(groups % 2, groups, np.random.default_rng(0))
    assert not np.ptp(folds.reshape(20, 3), axis=1).any()
    assert np.bincount(2 * folds + groups % 2).tolist() == [6] * 10


@pytest.mark.parametrize("labels", [[0, 1], [1, 1, 1], [0, 1] * 3, [0, 1] * 8, [1] * 12, [0] + [1] * 14])
def test_few_clips_give_finite_evidence_for_the_classes_that_were_there(labels):
    data = planted(np.array(labels), within=TONE)
    data.clips[TONE][:, 0] = np.nan  # no pitch
    output = AUTO.output(fitted(data), planted(np.arange(3)).clips)
    assert (np.isfinite(output) == np.isin(range(3), labels)).all()
    assert not np.isnan(output).any()


@pytest.mark.parametrize("classes", [CLASSES, ()])
def test_clips_that_are_all_alike_give_finite_outputs(classes):
    data = replace(planted(np.arange(1)).take(np.zeros(15, int)), labels=np.arange(15) % 3, groups=np.arange(15))
    assert np.isfinite(AUTO.output(fitted(replace(data, classes=classes)), planted(np.arange(3)).clips)).all()


@pytest.mark.parametrize("within", [TONE, FINE])
def test_a_clip_gets_the_same_output_alone_and_from_stored_weights(within):
    data = planted(np.arange(30) % 3, within=within)
    weights = fitted(data)
    stored = safetensors.numpy.load(pack_weights(weights))
    alone = AUTO.output(stored, data.clips.take(np.array([7])))
    np.testing.assert_allclose(alone[0], AUTO.output(weights, data.clips)[7], atol=1e-6)


@pytest.mark.parametrize("gaussian", [True, False])
@pytest.mark.parametrize("repeats", [1, 2])
def test_ridge_equals_scikit_learns_also_with_fewer_centres_than_rows(gaussian, repeats):
    random = np.random.default_rng(0)
    centres, new = random.normal(0, 0.3, (2, 30, 40))
    points = np.tile(centres, (repeats, 1))
    targets, weights = random.normal(size=(len(points), 2)), random.uniform(0.5, 2, len(points))
    ours = ridge.kernel(new, centres, gaussian) @ ridge.solve(points, centres, gaussian, targets, weights, [0.1])[0]
    theirs = KernelRidge(0.1, kernel="rbf" if gaussian else "linear", gamma=1).fit(points, targets, weights)
    np.testing.assert_allclose(ours, theirs.predict(new), atol=1e-5)

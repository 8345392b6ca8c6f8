"""The projections against scikit-learn, on frames with planted classes."""

import numpy as np
import pytest
import safetensors.numpy
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import HELD_OUT, evaluate
from earmark_analysis.learning.methods.blend import PRESETS
from earmark_analysis.learning.projections.moments import MFCC
from earmark_analysis.learning.splits import leave_one_out
from earmark_analysis.learning.storage import pack_weights

METHODS = {method.name: method for method in PRESETS}
LINEAR = ["lda", "lda_z", "pca", "pca_z"]


def planted(classes, effect=2.0, clips=24):
    """Clips of unequal length, whose descriptors are correlated, unequal in scale and far from zero."""
    random = np.random.default_rng(classes)
    labels = np.arange(clips) % classes
    mixing = random.normal(size=(14, 14)) * np.geomspace(30, 1, 14)
    centres = random.normal(size=(clips, 14)) * 0.7 + effect * np.eye(14)[labels]
    frames = [(centre + random.normal(size=(random.integers(5, 30), 14))) @ mixing - 300 for centre in centres]
    return Dataset(Clips({MFCC: frames}), labels, tuple("abcd"[:classes]), np.arange(clips))


def reference(name, data):
    """scikit-learn's projection and classifier, fitted to the frames themselves."""
    frames, labels = np.concatenate(data.clips[MFCC]), np.repeat(data.labels, list(map(len, data.clips[MFCC])))
    projection = PCA(0.95, svd_solver="full") if name.startswith("pca") else LinearDiscriminantAnalysis(solver="eigen")
    pipeline = make_pipeline(StandardScaler(with_std=name.endswith("_z")), projection).fit(frames, labels)
    return pipeline, NearestCentroid().fit(pipeline.transform(frames), labels)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("name", LINEAR)
def test_clip_centroids_equal_scikit_learns(name, classes):
    data = planted(classes)
    pipeline, _ = reference(name, data)
    expected = np.array([pipeline.transform(frames).mean(axis=0) for frames in data.clips[MFCC]])
    ours = METHODS[name].place(METHODS[name].fit(data.without(), seed=0), data.clips)
    np.testing.assert_allclose(ours * np.sign(ours[0] * expected[0]), expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("name", LINEAR)
def test_leave_one_out_by_subtraction_equals_refitting_scikit_learn(name):
    data = planted(3, effect=1.0)
    expected = []
    for row, frames in enumerate(data.clips[MFCC]):
        pipeline, nearest = reference(name, data.without([row]).dataset)
        expected.append(nearest.predict(pipeline.transform(frames).mean(axis=0, keepdims=True))[0])
    assert evaluate(METHODS[name], data, leave_one_out(data.groups), HELD_OUT, 0).predicted.tolist() == expected
    assert expected != data.labels.tolist()  # the errors are compared too


@pytest.mark.parametrize("name", METHODS)
def test_held_out_clips_leave_no_trace_in_the_weights(name):
    data = planted(2, clips=10)
    frames = [each * 3 + 50 if row < 2 else each for row, each in enumerate(data.clips[MFCC])]
    other = Dataset(Clips({MFCC: frames}), np.append([1, 1], data.labels[2:]), data.classes, data.groups)
    first, second = (METHODS[name].fit(each.without([0, 1]), seed=0) for each in (data, other))
    # t-SNE's descent magnifies rounding, so there the frames that it maps are compared and not the map.
    for key in first.keys() - ({"map", "centroids"} if "map" in first else set()):
        np.testing.assert_allclose(first[key], second[key], atol=1e-5)


def test_tsne_finds_planted_classes_and_places_a_clip_alike_alone_and_after_storing():
    data, test, method = planted(3, effect=12), np.arange(6), METHODS["tsne_z"]
    weights = method.fit(data.without(test), seed=0)
    together = method.place(weights, data.clips.take(test))
    assert together.shape == (6, 3)
    assert method.nearness(weights, together).argmax(axis=1).tolist() == data.labels[test].tolist()
    stored = safetensors.numpy.load(pack_weights(weights))
    np.testing.assert_allclose(method.place(stored, data.clips.take(test[4:5])), together[4:5], atol=1e-3)


@pytest.mark.parametrize("name", METHODS)
def test_a_few_frames_with_constant_descriptors_give_no_nan(name):
    frames = [np.append(label * 9 + row / 100, np.full(13, -40.0))[None] for row, label in enumerate([0, 1] * 3)]
    data = Dataset(Clips({MFCC: frames}), np.array([0, 1] * 3), ("a", "b"), np.arange(6))
    evidence = METHODS[name].output(METHODS[name].fit(data.without([0, 1]), seed=0), data.clips)
    assert np.isfinite(evidence).all()
    assert evidence.argmax(axis=1).tolist() == data.labels.tolist()


@pytest.mark.parametrize("name", ["lda", "pca", "tsne"])
def test_a_class_missing_from_training_is_never_predicted(name):
    data = planted(3, clips=9)
    weights = METHODS[name].fit(data.without(np.flatnonzero(data.labels == 1)), seed=0)
    assert set(METHODS[name].output(weights, data.clips).argmax(axis=1)) == {0, 2}

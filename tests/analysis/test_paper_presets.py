"""What every method on a descriptor table must do."""

import subprocess
import sys
from concurrent.futures import CancelledError
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from matplotlib.figure import Figure

from earmark_analysis.errors import InputError
from earmark_analysis.learning.methods.registry import METHODS
from earmark_analysis.learning.storage import pack_weights
from earmark_analysis.learning.tabular import base
from earmark_analysis.report.description import Plot
from tests.analysis.paper_data import TIMBRE, dataset, evaluated, held_out, marked, noise, one_blas_thread, small  # noqa: F401

TABULAR = [name for name, method in METHODS.items() if isinstance(method, base.TableMethod)]
CLASSIFIERS = [name for name in TABULAR if METHODS[name].classifies]
TASKS = [(name, 3) for name in CLASSIFIERS] + [(name, 0) for name in TABULAR if METHODS[name].regresses]
FAMILIES = [("stepwise", 0), ("forest", 2), ("forward_selection", 2), ("subsets_knn", 2)]
every_task = pytest.mark.parametrize(("name", "classes"), TASKS)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::sklearn.exceptions.ConvergenceWarning")


@every_task
def test_a_stored_model_finds_the_planted_truth_in_new_clips(name, classes):
    method, new = small(name), marked(60, classes, seed=1)
    weights = method.fit(marked(90, classes).without(), 0)
    output = method.output(safetensors.numpy.load(pack_weights(weights)), new.clips)
    assert np.array_equal(output, method.output(weights, new.clips))
    assert method.output(weights, new.clips.take([7]))[0] == pytest.approx(output[7])
    if classes:
        assert np.mean(output.argmax(axis=1) == new.labels) > 0.9
    else:
        assert np.mean(np.square(output[:, 0] - new.labels)) < 0.1


@every_task
def test_held_out_clips_leave_no_trace(name, classes):
    method, data, test = small(name), marked(45, classes, shift=1.5), np.arange(0, 45, 4)
    table, labels = data.clips.table(TIMBRE), data.labels.copy()
    table[test], labels[test] = 1000 * table[test] + 7, labels[test[::-1]]
    plain, altered = (method.fit(each.without(test), 0) for each in (data, dataset(table, labels)))
    assert pack_weights(plain) == pack_weights(altered)


@every_task
def test_shuffled_labels_score_at_chance_with_every_clip_twice(name, classes):
    labels = np.random.default_rng(1).permutation(60)
    twice = np.arange(120) // 2
    data = dataset(noise(60, columns=100)[twice], (labels % 2 if classes else labels / 10)[twice], twice)
    predicted = held_out(small(name), data)[1].predicted
    if classes:
        assert np.mean(predicted == data.labels) < 0.5 + 2.5 * np.sqrt(0.25 / 60)
    else:
        assert np.corrcoef(predicted, data.labels)[0, 1] < 2.5 / np.sqrt(60)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_class_that_training_lacked_is_ruled_out(name):
    method, data = small(name), marked(18, 3)
    for absent in ([1], [0, 2]):
        weights = method.fit(data.without(np.flatnonzero(np.isin(data.labels, absent))), 0)
        output = method.output(weights, data.clips)
        assert (output[:, absent] == -np.inf).all()
        assert np.isfinite(np.delete(output, absent, axis=1)).all()


@every_task
@settings(max_examples=6, deadline=None, derandomize=True, database=None)
@given(
    table=arrays(float, (8, 3), elements=st.sampled_from([0, 1, -2.5, 1e-30, 1e30, np.nan, np.inf])),
    groups=arrays(int, 8, elements=st.sampled_from([3, 10, 11])),
    trained=st.integers(2, 7),
)
def test_any_table_gives_finite_output(name, classes, table, groups, trained):
    method, data = small(name), dataset(table, np.arange(8) % 2 if classes else np.arange(8.0), groups)
    weights = method.fit(data.without(range(trained, 8)), 0)
    assert np.isfinite(method.output(weights, data.clips)).all()
    assert method.chosen(weights)


@every_task
def test_a_descriptors_unit_changes_nothing(name, classes):
    method, data = small(name), marked(30, classes, shift=2)
    rescaled = dataset(data.clips.table(TIMBRE)[:, :12] * 4.0 ** np.arange(-6, 6), data.labels)
    plain, other = (method.output(method.fit(each.without(), 0), each.clips) for each in (data, rescaled))
    assert other == pytest.approx(plain)


@pytest.mark.parametrize(("name", "classes"), FAMILIES)
@pytest.mark.parametrize("blank", [False, True])
def test_the_study_of_the_fewest_clips(name, classes, blank):
    method, data = small(name), marked(6 if classes else 10, classes)
    if blank:
        data = replace(data, clips=dataset(np.full((len(data.labels), 3), np.nan), data.labels).clips)
    study = method.study(evaluated(method, data, folds=2))
    assert study.results and study.tables
    for block in (block for section in study.sections for block in section.blocks):
        if isinstance(block, Plot):
            block.draw(Figure(layout="constrained"))


@every_task
def test_a_fit_reports_its_progress_and_can_be_cancelled(name, classes):
    method, data, shares = small(name), marked(30, classes, seed=5), []
    method.fit(data.without(), 0, lambda done, step: shares.append(done))
    assert len(shares) > 1 and shares == sorted(shares) and 0 <= shares[0] <= shares[-1] <= 1

    def cancel(done, step):
        raise CancelledError

    with pytest.raises(CancelledError):
        method.fit(data.without(), 0, cancel)


def test_predicting_needs_neither_scikit_learn_nor_scipy(tmp_path):
    for name, classes in dict(TASKS).items():
        (tmp_path / name).write_bytes(pack_weights(small(name).fit(marked(12, classes).without(), 0)))
    script = """
import pathlib, sys
sys.modules.update(sklearn=None, scipy=None)
import numpy, safetensors.numpy
from earmark_analysis.learning.dataset import Clips
from earmark_analysis.learning.methods.registry import method_named
for file in pathlib.Path(sys.argv[1]).iterdir():
    method = method_named(file.name, {"descriptors": "timbre_mfcc"})
    clips = Clips({each: [numpy.ones(len(each.columns))] for each in method.inputs})
    method.output(safetensors.numpy.load_file(file), clips)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)


def test_without_opensmile_the_message_names_the_way_round(monkeypatch):
    monkeypatch.setattr(base, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="descriptors=timbre"):
        METHODS["forward_selection"].check()
    small("forward_selection").check()


def test_every_column_has_a_name_of_its_own():
    columns = METHODS["subsets_svm"].columns
    assert len(set(columns)) == len(columns)
    timbre, mfcc = METHODS["subsets_svm"].inputs
    assert all(name.startswith("paper_") for name in mfcc.families) and not set(mfcc.families) & set(timbre.families)

"""The focal loss, the compact network and the LSTM."""

import functools
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
import torch

from earmark_analysis.audio.limits import TooLittleSoundError
from earmark_analysis.audio.mono import Mono
from earmark_analysis.errors import InputError
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import HELD_OUT, evaluate
from earmark_analysis.learning.methods.lstm import LONGEST_SEQUENCE
from earmark_analysis.learning.methods.registry import METHODS, method_named
from earmark_analysis.learning.model import load_model
from earmark_analysis.learning.networks.inputs import MOST_SLICES, FineSlices, MelSlices
from earmark_analysis.learning.networks.loss import class_weights, focal_loss
from earmark_analysis.learning.splits import stratified_folds
from earmark_analysis.learning.study import Evaluated
from earmark_analysis.learning.train import train
from tests.analysis import network_data
from tests.analysis.network_data import note, one_thread, read  # noqa: F401
from tests.analysis.signals import RATE
from tests.analysis.test_train import TONE, tone, tones

QUICK = {
    "compact": method_named("compact", {"batch_size": 32}),
    "lstm": method_named("lstm", {"descriptors": "mfcc", "epochs": 40}),
    "lstm_frames": method_named("lstm_frames", {"descriptors": "mfcc", "epochs": 20}),
}
planted = functools.cache(network_data.planted)
each_network = pytest.mark.parametrize("method", QUICK.values(), ids=QUICK)


def held_out(method, data, folds=2):
    return evaluate(method, data, stratified_folds(data.strata, data.groups, 0, folds), HELD_OUT, 0, keep=1)


def test_class_weights_are_the_papers():
    # Its Table 2 counts a tenth of the slices from which its equation 6 came.
    weights = class_weights(np.array([73, 338, 336, 198, 131, 134, 232]))
    np.testing.assert_allclose(weights, [0.3182, 0.0673, 0.0663, 0.1128, 0.1605, 0.1618, 0.1131], atol=0.016)
    np.testing.assert_allclose(class_weights(np.array([10, 0, 30])), [0.75, 0, 0.25])


def test_the_focal_loss_is_equation_3_and_at_gamma_0_a_weighted_cross_entropy():
    random = np.random.default_rng(0)
    logits, truth = torch.tensor(random.normal(size=(30, 3))), torch.tensor(random.integers(3, size=30))
    weights = torch.tensor(class_weights(np.bincount(truth)))
    expected = torch.nn.functional.cross_entropy(logits, truth, weights)
    torch.testing.assert_close(focal_loss(logits, truth, weights, 0), expected)
    p, alpha = logits.softmax(1)[range(30), truth], weights[truth]
    equation = -(alpha * (1 - p) ** 2 * p.log()).sum()
    torch.testing.assert_close(focal_loss(logits, truth, weights, 2), equation / alpha.sum())


def test_a_certain_slice_has_a_finite_gradient():
    logits = torch.tensor([[200.0, 0.0]], requires_grad=True)
    focal_loss(logits, torch.tensor([0]), torch.ones(2), 0.5).backward()
    assert logits.grad.isfinite().all()


def test_a_rare_class_counts_as_much_as_a_common_one():
    method, labels = method_named("compact", {"epochs": 60}), (np.arange(40) < 4).astype(int)
    alike = Dataset(
        Clips({method.input: [np.zeros((1, 1, method.input.bands))] * 40}), labels, ("common", "rare"), np.arange(40)
    )
    assert np.ptp(method.output(method.fit(alike.without(), 0), alike.clips)[0]) < 0.5  # unweighted: log 9 = 2.2


@pytest.mark.parametrize("slices", [MelSlices(), FineSlices()], ids=["mel", "fine"])
def test_slices_show_a_tone_in_its_band_and_are_bounded_in_number(slices):
    def sine(duration):
        return slices.read(Mono(np.sin(2 * np.pi * 1000 / RATE * np.arange(duration * RATE)).astype(np.float32), RATE))

    band = sine(1.01).mean(axis=(0, 1)).argmax()
    assert slices.edges[band] < 1000 < slices.edges[band + 2]
    assert [len(sine(each)) for each in (0.02, 1.01, 40)] == [1, round(0.8 / slices.step_s) + 1, MOST_SLICES]
    with pytest.raises(TooLittleSoundError):
        slices.read(Mono(np.zeros(RATE, np.float32), RATE))


@each_network
def test_a_planted_class_is_found_and_only_the_sound_counts(method):
    result = held_out(method, planted(method, 60))
    assert result.scores[0].value > 0.9
    network_data.assert_only_the_sound_counts(method, result.weights[0])


@each_network
def test_a_planted_value_is_found_in_its_own_unit(method):
    brightness = np.linspace(0, 1, 60)
    data = Dataset(
        read(method, map(note, brightness, range(60), strict=True)), 500 + 100 * brightness, (), np.arange(60)
    )
    assert {score.metric: score.value for score in held_out(method, data).scores}["r_squared"] > 0.4


@each_network
def test_shuffled_labels_score_at_chance(method):
    data = planted(method, 60)
    shuffled = replace(data, labels=np.random.default_rng(0).permutation(data.labels))
    assert 0.3 < held_out(method, shuffled).scores[0].value < 0.7


@each_network
def test_held_out_clips_leave_no_trace_and_torchs_generator_is_kept(method):
    before = torch.get_rng_state()
    network_data.assert_held_out_clips_leave_no_trace(method.model_copy(update={"epochs": 2}), planted(method))
    network_data.assert_progress_can_cancel(method, planted(method), after=3)
    assert torch.equal(torch.get_rng_state(), before)


@each_network
def test_a_class_that_training_lacked_is_never_predicted(method):
    data = planted(method)
    output = method.output(method.fit(data.take(np.array([1, 3])).without(), 0), data.clips)
    assert np.isneginf(output[:, 0]).all()
    assert np.isfinite(output[:, 1]).all()


def test_the_frame_lstm_hears_the_order_of_a_clip():
    method, labels = method_named("lstm_frames", {"descriptors": "mfcc", "epochs": 40}), np.arange(24) % 2
    halves = [[note(bright, seed, 0.2).samples for bright in (label, 1 - label)] for seed, label in enumerate(labels)]
    clips = read(method, (Mono(np.concatenate(each), RATE) for each in halves))
    result = held_out(method, Dataset(clips, labels, ("rising", "falling"), np.arange(24)))
    assert result.scores[0].value > 0.9
    long = np.resize(clips[method.input][0], (50 * LONGEST_SEQUENCE, len(method.input.columns)))
    assert np.isfinite(method.output(result.weights[0], Clips({method.input: [long]}))).all()


@pytest.mark.skipif(not find_spec("opensmile"), reason="the extra egemaps is not installed")
def test_the_lstm_preset_is_the_papers_with_its_split():
    method = METHODS["lstm"]
    assert (method.layers, method.units, method.learning_rate, method.epochs) == (2, 100, 0.001, 100)
    data = planted(method, 20)
    weights = method.fit(data.without(), 0)
    assert weights["network.lstm.weight_ih_l0"].shape == (400, 88)
    network_data.assert_only_the_sound_counts(method, weights)
    (split,) = method.study(Evaluated(method, data, [], data.groups, [], None, weights, 0)).results
    assert (split.protocol.name, len(split.rows), split.scores[0].value) == ("paper_split", 6, 1)


def test_training_that_diverges_says_so(monkeypatch):
    monkeypatch.setattr("earmark_analysis.learning.networks.fitting.Schedule.rate", lambda self, done: 1e30)
    with pytest.raises(InputError, match="diverged"):
        QUICK["compact"].fit(planted(QUICK["compact"]).without(), 0)


def test_a_stored_model_predicts_and_its_report_calls_random_slices_optimistic(tmp_path):
    train(tones(12), tmp_path, target=TONE, method="compact")
    scores = pd.read_csv(tmp_path / "tables/scores.csv").fillna("").query("metric == 'accuracy'")
    assert dict(zip(scores["protocol"], scores["note"], strict=True)) == {"held_out": "", "random_slices": "optimistic"}
    model = load_model(tmp_path)
    assert [model.predict(tone(label, 100)).predicted for label in ("bright", "dull")] == ["bright", "dull"]


def test_listing_and_checking_the_methods_does_not_import_torch():
    code = """
import contextlib, sys
from earmark_analysis.learning.methods.registry import METHODS
for name in ("compact", "backbone"):
    with contextlib.suppress(ValueError):
        METHODS[name].check(), METHODS[name].in_words()
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)

"""ImageNet backbones: where their weights come from, both ways to train them, and their comparison."""

import re
import threading
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch

from earmark_analysis.errors import InputError
from earmark_analysis.learning.catalogue import is_local
from earmark_analysis.learning.evaluation import HELD_OUT, evaluate
from earmark_analysis.learning.learners.base import part
from earmark_analysis.learning.methods.registry import METHODS, method_named
from earmark_analysis.learning.networks.architectures import ARCHITECTURES
from earmark_analysis.learning.study import Evaluated
from earmark_analysis.progress import silent
from tests.analysis import network_data
from tests.analysis.network_data import one_thread  # noqa: F401

timm = pytest.importorskip("timm", reason="the extra backbones is not installed")

import torchvision  # noqa: E402

from earmark_analysis.learning.networks.downloads import downloaded  # noqa: E402
from earmark_analysis.learning.networks.pretrained import layout, pretrained  # noqa: E402
from earmark_analysis.learning.networks.transfer import Transferred  # noqa: E402

each_mode = pytest.mark.parametrize("name", ["backbone", "backbone_probe"])


@pytest.fixture(scope="module")
def data():
    return network_data.planted(METHODS["backbone"], 16)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Of random weights, in both kinds of file."""
    folder = tmp_path_factory.mktemp("weights")
    torch.manual_seed(0)
    torch.save(torchvision.models.squeezenet1_1().state_dict(), folder / "squeezenet1_1.pth")
    safetensors.torch.save_file(torchvision.models.mnasnet1_0().state_dict(), folder / "mnasnet1_0.safetensors")
    return folder


@pytest.fixture(scope="module")
def imagenet():
    try:
        return downloaded("mobilenet_v2", silent)
    except InputError as error:
        pytest.skip(str(error))


def small(name, weights="", **settings):
    usual = {"architecture": "squeezenet1_1", "weights": str(weights), "pixels": 64, "epochs": 1, "probe_epochs": 5}
    return method_named(name, usual | settings)


@each_mode
def test_real_weights_find_a_planted_class_and_only_fine_tuning_changes_them(name, data, imagenet):
    method = method_named(name, {"pixels": 64, "epochs": 5, "batch_size": 8})
    result = evaluate(method, data, [np.arange(8)], HELD_OUT, 0, keep=1)
    assert result.scores[0].value == 1
    given, body = safetensors.torch.load_file(imagenet), part("network.body", result.weights[0])
    unchanged = [np.array_equal(array, given[key]) for key, array in body.items()]
    assert all(unchanged) if name == "backbone_probe" else not any(unchanged)
    network_data.assert_only_the_sound_counts(method, result.weights[0])


@each_mode
def test_held_out_clips_leave_no_trace(name, data, folder):
    network_data.assert_held_out_clips_leave_no_trace(small(name, folder), data)


def test_a_step_can_be_cancelled_on_its_way_back(data, folder):
    network_data.assert_progress_can_cancel(small("backbone", folder), data, after=40)  # of 25 convolutions


def test_a_fitted_model_needs_neither_the_file_nor_a_hub(data, folder, monkeypatch):
    weights = small("backbone", folder).fit(data.without(), 0)
    monkeypatch.delattr("earmark_analysis.learning.networks.downloads.downloaded")
    assert np.isfinite(small("backbone", folder / "gone").output(weights, data.clips)).all()


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_every_architecture_takes_its_libraries_weights_and_gives_its_features(name):
    architecture = ARCHITECTURES[name]
    with torch.device("meta"):
        networks = [torchvision.models.get_model(name), *map(timm.create_model, filter(None, [architecture.timm]))]
        body = [layout(name, network.state_dict())[0] for network in networks][-1]()
        assert Transferred(body, architecture.features, 7, 224).eval()(torch.empty(2, 18, 128)).shape == (2, 7)


def test_torchvisions_old_densenet_names_are_read(tmp_path):
    state = torchvision.models.densenet201().state_dict()
    old = {re.sub(r"(layer\d+\.[a-z]+)([12])", r"\1.\2", key): each for key, each in state.items() if each.ndim}
    torch.save(old, tmp_path / "old.pth")
    key = "features.denseblock4.denselayer32.conv2.weight"
    assert key not in old
    assert torch.equal(pretrained("densenet201", tmp_path / "old.pth").state_dict()[key], state[key])


def test_the_study_compares_both_modes_of_each_architecture(data, folder):
    method, folds = small("backbone", folder, compare="mnasnet1_0, squeezenet1_1"), [np.arange(8)]
    held_out, steps = evaluate(method, data, folds, HELD_OUT, 0, keep=1), []
    evaluated = Evaluated(method, data, [], data.groups, folds, held_out, held_out.weights[0], 0)
    study = method.study(evaluated, lambda done, step: steps.append(done))
    table = study.tables["networks"].set_index("method")
    names = [f"{mode}_{name}" for name in ("squeezenet1_1", "mnasnet1_0") for mode in ("backbone", "backbone_probe")]
    assert table.index.tolist() == names
    assert table["megabytes"].round().tolist() == [3, 3, 13, 13]
    assert (table[["accuracy", "weighted_f1", "seconds_per_fit"]] > 0).all(axis=None)
    assert [result.protocol.optimistic for result in study.results] == [False, False, False, True]
    assert steps == sorted(steps)
    assert small("backbone_probe", both_modes=False).variants == []


class Touch:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_wrong_file_is_refused_and_no_code_in_it_runs(data, folder, tmp_path):
    good = torch.load(folder / "squeezenet1_1.pth")
    (tmp_path / "text").write_text("not weights")
    (tmp_path / "cut").write_bytes((folder / "mnasnet1_0.safetensors").read_bytes()[:100_000])
    torch.save({"weight": Touch(tmp_path / "ran")}, tmp_path / "code")
    torch.save(dict(list(good.items())[1:]), tmp_path / "part")
    torch.save(good | {f"deeper.{at}": torch.zeros(1) for at in range(3)}, tmp_path / "deeper")
    torch.save(good | {"features.0.bias": torch.full([64], torch.nan)}, tmp_path / "nan")
    for files, message in [
        (["text", "cut", "code"], "cannot be read as weights"),
        (["part", "deeper", folder / "mnasnet1_0.safetensors"], "does not hold the weights of SqueezeNet 1.1"),
        (["nan"], "is damaged"),
    ]:
        for file in files:
            with pytest.raises(InputError, match=message):
                small("backbone", tmp_path / file).fit(data.without(), 0)
    assert not (tmp_path / "ran").exists()


def test_a_missing_file_or_extra_is_refused_before_any_work(folder, monkeypatch):
    assert is_local(type(METHODS["backbone"]).model_fields["weights"])
    with pytest.raises(InputError, match="no such file or folder"):
        small("backbone", folder / "gone").check()
    with pytest.raises(InputError, match="no weights for alexnet"):
        small("backbone", folder, compare=["alexnet"]).check()
    monkeypatch.setattr("earmark_analysis.learning.networks.architectures.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'earmark\[backbones\]'"):
        METHODS["backbone_probe"].check()


@pytest.fixture
def hubs(monkeypatch, tmp_path):
    """Call it with what both hubs' clients are to do. Their caches are empty."""
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    return lambda client: [
        monkeypatch.setattr(name, client)
        for name in ("huggingface_hub.hf_hub_download", "torch.hub.download_url_to_file")
    ]


@pytest.mark.parametrize("other", ["resnet18", "alexnet"])
def test_an_unreachable_hub_shows_before_training_even_for_a_compared_network(other, data, folder, hubs):
    def unreachable(*_, **__):
        raise ConnectionError

    hubs(unreachable)
    with pytest.raises(InputError, match=f"{ARCHITECTURES[other].title} could not be downloaded.*weights=FILE"):
        small("backbone", folder / "squeezenet1_1.pth", compare=[other]).fit(data.without(), 0)


def test_pytorchs_hub_is_asked_once_and_for_a_file_with_the_right_hash(hubs):
    asked = []
    hubs(lambda url, file, hash_prefix, progress: asked.append((url, hash_prefix, Path(file).touch())))
    assert downloaded("squeezenet1_1", silent) == downloaded("squeezenet1_1", silent)
    assert asked == [(torchvision.models.SqueezeNet1_1_Weights.IMAGENET1K_V1.url, "b8a52dc0", None)]


def test_a_download_that_hangs_can_be_cancelled(hubs):
    def cancel(done, step):
        raise TimeoutError(step)

    over = threading.Event()
    hubs(lambda *_: over.wait(10))
    with pytest.raises(TimeoutError, match="Downloading ResNet-18"):
        downloaded("resnet18", cancel)
    over.set()

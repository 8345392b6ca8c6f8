"""What a published page's server side takes, refuses and forgets."""

import io
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import av
import numpy as np
import pytest
from django.conf import settings
from django.test import Client

from earmark_analysis.audio.mono import MOST_IN_MEMORY
from earmark_results import stored
from earmark_results.models import TrainedModel
from earmark_results.published import recordings, turns
from earmark_studies import storage
from earmark_studies.models import Run
from tests.research.trained import NOTICE, RATE, noise, phrase, pluck, store, trained, wav

MEDIA_RECORDERS = {
    "Chromium": ("webm", "libopus", {"live": "1"}),
    "Firefox": ("ogg", "libopus", {}),
    "Safari": ("mp4", "aac", {"movflags": "empty_moov+default_base_moof", "frag_duration": "500000"}),
}


@pytest.fixture
def model(transactional_db):
    model = store(trained())
    model.publish()
    return model


def send(model, data, **more):
    return Client(enforce_csrf_checks=True).post(f"{model.page_path}predict/", data, "application/octet-stream", **more)


def streamed(samples, container, codec, options, rate=RATE):
    """Written to a pipe, so no header holds the length."""
    file = io.BytesIO()
    with av.open(SimpleNamespace(write=file.write), "w", container, options) as output:
        track = output.add_stream(codec, rate, layout="mono", bit_rate=192_000)
        frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "flt", "mono")
        frame.sample_rate = rate
        output.mux(track.encode(frame) + track.encode(None))
    return file.getvalue()


def test_the_page_shows_the_notice_and_nothing_private(model):
    page, answer = Client().get(model.page_path), send(model, wav(pluck(0.3)))
    assert NOTICE in page.text and "left out of training" in page.text
    assert answer.json()["whole"]["label"] == "dull"
    for response in (page, answer):
        assert "secret" not in response.text.lower() and "report" not in response.text and "<b>" not in page.text
        assert not response.cookies and "no-store" in response["Cache-Control"]
    assert page["Content-Security-Policy"].startswith("default-src 'none'")


@pytest.mark.parametrize("browser_name", MEDIA_RECORDERS)
def test_the_forms_that_browsers_record_in(model, browser_name):
    notes = send(model, streamed(phrase("bright", "bright"), *MEDIA_RECORDERS[browser_name])).json()["notes"]
    assert [note["label"] for note in notes] == ["bright", "bright"]


def test_silence_and_noise_get_no_score(model):
    for samples, reason in ((np.zeros(RATE), "silent"), (noise(3), "noise")):
        whole = send(model, wav(samples)).json()["whole"]
        assert reason in whole["refusal"]
        assert (whole["label"], whole["probabilities"], whole["expected"]) == (None, {}, {})


def test_a_recording_is_kept_nowhere(model, tmp_path, monkeypatch, caplog, capfd):
    """It is larger than what Django holds in memory, and is also sent as a form and cut short."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    send(model, wav(pluck(0.3)))
    recording = wav(np.tile(np.r_[pluck(0.9), noise(7) / 100][:, None], 4))
    assert len(recording) > settings.FILE_UPLOAD_MAX_MEMORY_SIZE

    def everything():
        return {
            path: path.read_bytes() for top in (settings.HOME, tmp_path) for path in top.rglob("*") if path.is_file()
        }

    before = everything()
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))  # so that even a passing file would fail
        assert send(model, recording).json()["whole"]["label"] == "bright"
        assert send(model, recording[:-999]).json()["code"] == "unreadable"
        form = Client(enforce_csrf_checks=True).post(f"{model.page_path}predict/", {"file": io.BytesIO(recording)})
        assert form.status_code in (200, 400)
    changed = [path for path, data in everything().items() if before.get(path) != data]
    assert [path for path in changed if not path.name.endswith("-shm")] == []  # readers mark SQLite's index
    assert (caplog.text, *capfd.readouterr(), Run.objects.count()) == ("", "", "", 1)
    assert (recordings.MOST_SECONDS + 1) * recordings.HIGHEST_RATE < MOST_IN_MEMORY


def test_limits(model):
    hour = streamed(np.zeros(3600 * 4000, np.float32), "flac", "flac", {}, 4000)
    began = time.process_time()
    assert len(hour) < 10**6 and send(model, hour).json()["code"] == "too_long"
    assert time.process_time() - began < 0.5
    assert send(model, wav(np.zeros(31 * 8000), 8000)).status_code == 413
    assert send(model, wav(np.zeros(30 * 8000), 8000)).status_code == 200
    assert send(model, bytes(recordings.MOST_MEGABYTES * 10**6 + 1)).json()["code"] == "too_large"
    for data in (b"text", wav(pluck(0.3), 384_000), wav(np.tile(pluck(0.3)[:, None], 9))):
        assert send(model, data).json()["code"] == "unreadable"
    assert send(model, b"text", CONTENT_LENGTH="").status_code == 411


def test_strangers_wait_when_their_places_are_taken(model, caplog):
    with ExitStack() as taken:
        for _ in range(turns.PLACES):
            taken.enter_context(turns.place())
        busy = send(model, wav(pluck(0.3)))
        assert (busy.status_code, busy["Retry-After"], caplog.text) == (503, "2", "")
    assert send(model, wav(pluck(0.3))).status_code == 200


def test_an_upload_that_stalls_gives_up_its_place(model, monkeypatch):
    over = threading.Event()
    stalled = SimpleNamespace(read=lambda size: over.wait() and b"", readline=None)
    with monkeypatch.context() as patch:
        patch.setattr(recordings, "SECONDS_TO_ARRIVE", 0.05)
        answers = [send(model, b"text", **{"wsgi.input": stalled}) for _ in range(turns.PLACES + 1)]
    over.set()
    assert {answer.status_code for answer in answers} == {408}


def test_a_few_models_stay_loaded(model, monkeypatch):
    loads, load, other = [], stored.load, store(trained())
    other.publish()
    monkeypatch.setattr(stored, "load", lambda row: loads.append(row) or load(row))
    monkeypatch.setattr(turns, "_loaded", {})
    monkeypatch.setattr(turns, "MOST_WEIGHT_BYTES", 1)
    for each in (model, model, other, model):
        assert send(each, wav(pluck(0.3))).status_code == 200
    assert loads == [model, other, model]


def test_a_damaged_model_tells_the_public_no_path(model, monkeypatch):
    monkeypatch.setattr(turns, "_loaded", {})
    storage.delete([f"{model.run.folder}/weights.safetensors"])
    answer = send(model, wav(pluck(0.3)))
    assert answer.json()["code"] == "broken" and str(Path(settings.HOME)) not in answer.text


@pytest.mark.parametrize("end", [TrainedModel.unpublish, lambda row: row.run.delete()], ids=["withdrawn", "deleted"])
def test_a_loaded_model_stops_at_once(model, end):
    assert send(model, wav(pluck(0.3))).status_code == 200
    end(TrainedModel.objects.get())
    assert send(model, wav(pluck(0.3))).json()["code"] == "gone"
    assert Client().get(model.page_path).status_code == 404

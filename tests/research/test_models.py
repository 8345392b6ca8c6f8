"""Using stored models in the admin and through the API."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from earmark_analysis.audio.sound import Sound
from earmark_analysis.learning.model import load_model
from earmark_results.models import TrainedModel
from earmark_results.stored import OUTDATED
from earmark_studies import storage
from earmark_studies.models import Project, Run, Upload
from tests.research.test_access import member
from tests.research.trained import RATE, SLOPES, WORTH, noise, phrase, pluck, store, trained, wav

LIST = "/admin/earmark_results/trainedmodel/"


@pytest.fixture
def model(researcher):
    return store(trained())


def files(**contents):
    return [SimpleUploadedFile(f"{name}.wav", data) for name, data in contents.items()]


def table(run, name):
    return pd.read_csv(io.BytesIO(storage.read_file(f"{run.folder}/{name}.csv")))


def unpacked(response, folder):
    zipfile.ZipFile(io.BytesIO(response.getvalue())).extractall(folder)
    return folder


def test_files_get_probabilities_worth_a_reason_and_a_timeline(researcher, model):
    sent = files(one=wav(pluck(0.9)), tune=wav(phrase("dull", "bright", "dull")), hiss=wav(noise()), bad=b"no")
    researcher.press(model, "predict/", files=[*sent, *files(quiet=wav(np.zeros(RATE)))], notes="on")
    run = researcher.work()
    whole = table(run, "predictions").set_index("clip")
    assert whole["predicted"].tolist() == ["bright", "dull", "can't tell", "can't tell"]
    shares = whole.loc["one.wav", [f"p_{label}" for label in SLOPES]].to_numpy()
    assert whole.loc["one.wav", "expected_price"] == pytest.approx(shares @ list(WORTH["price"].values()))
    notes = table(run, "timeline").query("clip == 'tune.wav'")
    assert notes["predicted"].tolist() == ["dull", "bright", "dull"]
    assert notes["start"].tolist() == pytest.approx([0, 0.5, 1], abs=0.05)
    page = researcher.read(model)
    for words in ("more like noise", "It is silent.", "bad.wav: ", "<note-timeline", "&lt;b&gt;warm", "It chose "):
        assert words in page
    assert "<b>warm" not in page
    assert not Upload.objects.exists()


def test_a_model_of_values_gives_an_interval_and_has_no_prices(researcher):
    model = store(trained(values=True))
    researcher.press(model, "predict/", files=files(one=wav(pluck(0.6, 310))))
    row = table(researcher.work(), "predictions").iloc[0]
    assert row["low"] < row["predicted"] < row["high"]
    assert row["predicted"] == pytest.approx(0.6, abs=0.1)
    page = researcher.read(model)
    assert f"{row['predicted']:.3f}" in page and "Qualities and prices" not in page
    assert "Only a model of classes" in researcher.read(model, "worth/")
    assert "RMSE" in researcher.client.get(LIST).text


def test_changed_prices_reach_the_download_and_the_page_and_mark_the_report(researcher, model, tmp_path):
    model.publish()
    assert OUTDATED not in researcher.submit(model, "worth/")
    at = model.card["classes"].index("bright")
    assert OUTDATED in researcher.submit(model, "worth/", {f"price.{at}": "1e6"})

    copy = load_model(unpacked(researcher.client.get(researcher.url(model, "download/")), tmp_path))
    assert copy.card.worth["price"]["bright"] == 1e6 and OUTDATED in copy.card.warnings
    assert (tmp_path / "report.html").exists()
    public = Client().post(f"{model.page_path}predict/", wav(pluck(0.9)), "audio/wav").json()
    assert public["whole"]["expected"] == pytest.approx(copy.predict(Sound(pluck(0.9), RATE)).expected, rel=0.01)
    assert public["whole"]["expected"]["price"] > 5e5

    assert OUTDATED not in researcher.submit(model, "worth/", {f"price.{at}": "40000"})
    researcher.submit(model, "worth/", {f"price.{at}": "" for at in range(3)})
    assert list(TrainedModel.objects.get().card["worth"]) == ["quality"]


@pytest.mark.parametrize(
    ("typed", "message"),
    [("", "There is no price for"), ("dear", "must be a number"), ("nan", "There is no price"), ("-1", "cannot be -1")],
)
def test_a_bad_price_is_refused_and_the_rest_stays_typed(researcher, model, typed, message):
    page = researcher.submit(model, "worth/", {"price.0": typed, "quality.1": "7.25"})
    assert message in page and 'value="7.25"' in page
    assert TrainedModel.objects.get().card["worth"] == WORTH


def test_models_are_compared_and_a_deleted_one_takes_its_comparisons(researcher, model):
    twin, stranger = store(trained()), store(trained(), Project.objects.create(name="Other"))

    def compare(*models):
        return researcher.client.post(LIST, {"models": [each.pk for each in models]}, follow=True).text

    assert "Choose 2 to" in compare(model, model)
    assert "different projects" in compare(model, stranger)
    compare(model, twin)
    run = researcher.work()
    assert {"report.html", "report.pdf", "tables.xlsx", "report.zip"} <= set(run.files), run.summary
    page = researcher.client.get(LIST).text
    assert "Open the comparison" in page and model.read_card().evaluation.scores[0].interval in page
    assert member(Project.default(), "viewer").post(LIST, {"models": [model.pk, twin.pk]}).status_code == 404

    researcher.press(stranger, "delete/")
    assert Run.objects.filter(job="compare").exists()
    researcher.press(twin, "delete/")
    assert not Run.objects.filter(job="compare").exists()


def test_the_admin_publishes_and_a_withdrawn_link_never_returns(researcher, model):
    page = researcher.submit(model, "publish/", {"heading.en": "How good?"})
    first = TrainedModel.objects.get().page_path
    assert f"http://testserver{first}" in page and "How good?" in Client().get(first).text
    assert first in researcher.submit(model, "publish/")
    researcher.press(model, "unpublish/")
    assert first not in researcher.submit(model, "publish/")
    assert Client().get(first).status_code == 404


def test_the_api_from_listing_to_withdrawing(researcher, model, tmp_path):
    api, json_type = researcher.client, "application/json"
    (listed,) = api.get("/api/v1/models/").json()["models"]
    url = listed["url"]
    assert (listed["target"], listed["score"]["metric"], listed["page"]) == ("maker", "accuracy", None)

    changed = api.patch(f"{url}worth/", {"price": None}, json_type).json()
    assert changed["card"]["worth"] == {"quality": WORTH["quality"]}
    assert json.loads((unpacked(api.get(changed["download"]), tmp_path) / "card.json").read_text()) == changed["card"]

    asked = api.post(f"{url}predict/", {"files": files(tune=wav(phrase("bright", "dull"))), "notes": "true"})
    assert asked.status_code == 202
    researcher.work()
    (found,) = json.loads(api.get(api.get(asked.json()["url"]).json()["files"]["predictions.json"]).getvalue())
    assert [note["label"] for note in found["notes"]] == ["bright", "dull"]
    assert list(found["whole"]["expected"]) == ["quality"]

    both = {"models": [model.pk, store(trained()).pk]}
    assert api.post("/api/v1/models/compare/", both, json_type).status_code == 202

    link = api.post(f"{url}publish/", {"currency": "EUR"}, json_type).json()["page"]
    assert api.post(f"{url}publish/", {}, json_type).json()["page"] == link
    assert "EUR" in Client().get(link).text
    assert api.delete(f"{url}publish/").status_code == 204
    assert Client().get(link).status_code == 404
    assert "/api/v1/models/{id}/predict/" in api.get("/api/v1/schema/").text


def test_the_api_refuses_bad_requests_viewers_and_outsiders(researcher, model):
    url, json_type = f"/api/v1/models/{model.pk}/", "application/json"
    for body in ({"cost": {}}, {"price": {"dull": 1}}, {"price": WORTH["price"] | {"other": 1}}, {"price": 3}, []):
        assert researcher.client.patch(f"{url}worth/", body, json_type).json()["code"] == "invalid"
    assert researcher.client.post(f"{url}predict/", {}).json()["code"] == "invalid"

    viewer, outsider = member(Project.default(), "viewer"), member(Project.objects.create(name="Other"), "editor")
    assert outsider.get("/api/v1/models/").json() == {"models": []}
    for page in (url, f"{url}download/"):
        assert [client.get(page).status_code for client in (viewer, outsider, Client())] == [200, 404, 401]
    for client in (viewer, outsider):
        refused = [
            client.post(f"{url}predict/", {"files": files(one=b"")}),
            client.patch(f"{url}worth/", {}, json_type),
            client.post(f"{url}publish/", {}, json_type),
            client.delete(f"{url}publish/"),
            client.post("/api/v1/models/compare/", {"models": [model.pk]}, json_type),
        ]
        assert {response.status_code for response in refused} == {404}

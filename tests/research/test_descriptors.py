"""Audio descriptors through the admin and the API."""

import base64

import pytest
from django.test import Client

from earmark_results.jobs import describing
from earmark_studies import storage
from earmark_studies.models import Run
from earmark_studies.runs.execute import execute
from tests.research.test_results import listen, piloted, table


def pitch_column(found):
    return next(name for name in found if name.startswith(("f0", "pitch", "fundamental")))


def test_a_set_is_described_once_and_then_from_the_cache(researcher, clips, monkeypatch):
    researcher.submit(clips, "descriptors/", {"attribute": "instrument"})
    first = table(researcher.work(), "tables/descriptors")
    assert list(first[pitch_column(first)]) == pytest.approx(list(range(300, 540, 20)), rel=0.01)
    assert "Download the descriptor table" in researcher.read(clips)

    read = storage.open_file
    monkeypatch.setattr(storage, "open_file", lambda name: pytest.fail(name) if "originals" in name else read(name))
    researcher.submit(clips, "descriptors/")
    assert table(researcher.work(), "tables/descriptors").equals(first)


def test_a_free_worker_takes_a_share_and_none_is_left_behind(researcher, clips, monkeypatch):
    monkeypatch.setattr(describing, "SMALLEST_SHARE", 4)
    researcher.submit(clips, "descriptors/", {"set": "mfcc", "mfcc_coefficients": "5"})
    run, helped = Run.objects.first(), []

    def another_worker(done, step):
        if not helped:
            share = Run.objects.filter(job="describe_share").last()
            execute(share.pk)
            helped.append(Run.objects.get(pk=share.pk).summary)

    execute(run.pk, another_worker)
    assert helped == ["4 clips described."]
    assert len(table(Run.objects.get(pk=run.pk), "tables/descriptors")) == 12
    assert not Run.objects.filter(job="describe_share").exists()


def test_descriptors_are_correlated_with_a_studys_ratings(researcher, clips):
    study = researcher.create(clips)
    researcher.press(study, "status/", status="open")
    for _ in range(2):
        listen(study, lambda number: min(10, number))
    base = f"parts/{study.parts.get().pk}/"
    researcher.press(study, base + "report/")
    researcher.work()
    researcher.submit(study, base + "descriptors/")
    run = researcher.work()
    pitch = pitch_column(table(run, "tables/descriptors"))
    correlations = table(run, next(name[:-4] for name in run.files if "tables/" in name and "correl" in name))
    assert correlations.set_index("descriptor").at[pitch, "r"] > 0.99


def test_a_description_beside_simulated_ratings_gives_way_to_real_answers(researcher, clips):
    study, _ = piloted(researcher, clips, "blend")
    base = f"parts/{study.parts.get().pk}/"
    researcher.submit(study, base + "descriptors/")
    assert "(simulated listeners)" in researcher.read(study)
    researcher.press(Run.objects.first(), "cancel/")
    researcher.press(study, "status/", status="open")
    listen(study, lambda number: number % 10)
    researcher.press(study, base + "report/")
    researcher.work()
    assert "Describe the audio of" not in researcher.read(study)


def test_the_api_gives_the_table_to_a_researcher_only(researcher, clips):
    url = f"/api/v1/clip-sets/{clips.pk}/descriptors/"
    assert Client().post(url, {}, "application/json").status_code == 401
    script = Client(headers={"Authorization": "Basic " + base64.b64encode(b"admin:password").decode()})
    refused = script.post(url, {"sett": "erb"}, "application/json")
    assert refused.status_code == 400 and "Did you mean “set”?" in refused.json()["detail"]
    started = script.post(url, {"set": "erb"}, "application/json").json()
    researcher.work()
    file = script.get(started["url"]).json()["files"]["tables/descriptors.csv"]
    lines = script.get(file).getvalue().decode().splitlines()
    assert (len(lines), lines[0].count(",")) == (13, 77)
    assert Client().get(file).status_code == 401


def test_a_setting_of_another_set_is_refused_and_a_changed_set_is_noticed(researcher, clips):
    assert "applies only to the MFCC set" in researcher.submit(clips, "descriptors/", {"mfcc_bands": "20"})
    researcher.submit(clips, "descriptors/", {"set": "erb"})
    researcher.work()
    assert "out of date" not in researcher.read(clips)
    assert "out of date" in researcher.press(clips, "remove/", clips=[clips.clips.first().pk])

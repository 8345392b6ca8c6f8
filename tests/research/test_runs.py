"""A run is done once, or says why not, whatever happens to messages and workers."""

from datetime import timedelta

import pytest
from django.utils import timezone

from earmark_studies.models import Run, Stimulus
from earmark_studies.runs import recovery
from earmark_studies.runs.execute import execute
from earmark_studies.storage import WholeFileStorage


@pytest.fixture
def waiting(researcher, clips):
    researcher.client.post("/admin/earmark_studies/study/add/", {"title": "S", "clips": clips.pk, "preset": "blend"})
    return Run.objects.get(state="queued")


def fall_silent(run, **facts):
    Run.objects.filter(pk=run.pk).update(state="running", touched_at=timezone.now() - timedelta(minutes=1), **facts)


def test_a_message_that_comes_twice_does_the_work_once(waiting):
    execute(waiting.pk)
    made = list(Stimulus.objects.values())
    execute(waiting.pk)
    assert len(made) == 12 and list(Stimulus.objects.values()) == made
    assert "numpy" in Run.objects.get(pk=waiting.pk).versions


def test_a_run_that_is_cancelled_while_it_works_leaves_nothing_and_can_be_asked_for_again(researcher, waiting):
    execute(waiting.pk, lambda done, step: done > 0.5 and researcher.press(waiting, "cancel/"))
    assert not Stimulus.objects.exists()
    assert "Cancelled." in researcher.read(waiting.study)
    researcher.press(waiting.study, "prepare/")
    assert researcher.work().state == "done"


def test_a_silent_run_is_queued_again_but_not_for_ever(researcher, waiting):
    fall_silent(waiting, attempt=1)
    recovery.recover()
    assert Run.objects.get(pk=waiting.pk).state == "queued"
    fall_silent(waiting, attempt=recovery.MAX_ATTEMPTS)
    recovery.recover()
    assert "The worker stopped 3 times" in researcher.read(waiting.study)


def test_a_full_disk_is_named(researcher, waiting, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(WholeFileStorage, "_save", full)
    monkeypatch.setattr(WholeFileStorage, "exists", lambda *_: False)
    execute(waiting.pk)
    assert "No space left on device" in researcher.read(waiting.study)

"""Every page of a row, as a viewer, an outsider and nobody."""

import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.test import Client

from earmark_results.models import ImportedTable, TrainedModel
from earmark_studies.admin.base import ScopedAdmin
from earmark_studies.models import Clip, Membership, Project, Run, Study
from tests.research.trained import store, trained


@pytest.fixture
def pages(researcher, clips):
    study = researcher.create(clips, title="Secret title")
    run = study.runs.get()
    table = ImportedTable.objects.create(project=study.project, name="Secret table")
    model = store(trained())
    rows = {type(row): row for row in (study, clips, run, table, model)}
    values = {"clip": clips.clips.first().pk, "part": study.parts.get().pk, "kind": "rating"}
    values["number"] = values["part"]
    return [
        researcher.url(rows[model], re.sub(r"<\w+:(\w+)>", lambda found: str(values.get(found[1], 1)), route))
        for model, its_admin in admin.site._registry.items()
        if isinstance(its_admin, ScopedAdmin)
        for route in ["change/", "delete/", "history/", *(page.route for page in its_admin.pages)]
    ]


def member(project, role):
    user = User.objects.create(username=role, is_staff=True)
    Membership.objects.create(project=project, user=user, role=role)
    client = Client()
    client.force_login(user)
    return client


def everything():
    return [list(model.objects.values()) for model in (Study, Clip, Run, ImportedTable, TrainedModel)]


def test_an_outsider_finds_nothing(pages):
    outsider, before = member(Project.objects.create(name="Other"), "editor"), everything()
    for url in pages:
        for response in (outsider.get(url, follow=True), outsider.post(url, follow=True)):
            assert response.status_code == 404 or url.endswith("history/"), url
            assert b"Secret" not in response.content
    for url in {"/admin/", *("/".join(url.split("/")[:4]) + end for url in pages for end in ("/", "/add/"))}:
        assert b"Secret" not in outsider.get(url, follow=True).content
    assert outsider.get("/admin/earmark_studies/project/").status_code == 403
    assert outsider.get("/admin/auth/user/").status_code == 403
    assert everything() == before


def test_a_viewer_sees_and_changes_nothing(pages):
    viewer, before = member(Project.default(), "viewer"), everything()
    for url in pages:
        if url.endswith("change/"):
            assert viewer.get(url).status_code == 200
        elif not url.endswith("history/"):
            assert viewer.get(url).status_code < 500
            assert viewer.post(url, {"status": "open"}).status_code in (403, 404), url
    assert viewer.get("/admin/earmark_studies/study/add/").status_code == 403
    assert everything() == before


def test_without_a_login_every_page_asks_for_one(pages):
    for url in pages:
        assert Client().get(url).url.startswith("/admin/login/")

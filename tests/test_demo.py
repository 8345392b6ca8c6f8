"""`earmark demo`, with its real workers."""

import io
import json
import re
import sqlite3
from collections import Counter
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import requests

from earmark_studies.kinds import all_kinds
from tests.server import Installation, wait_for

BLEND = "study_id = (SELECT id FROM earmark_studies_study WHERE slug = 'demo-blend')"


def rows(demo, query):
    with closing(sqlite3.connect(demo.home / "earmark.sqlite3", timeout=60)) as database, database:
        return database.execute(query).fetchall()


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo, killed once while a worker trains its model, and started again."""
    demo = Installation(tmp_path_factory.mktemp("demo"))
    try:
        demo.start("demo")
        training = "SELECT 1 FROM earmark_studies_run WHERE job = 'train' AND state = 'running'"
        wait_for(lambda: rows(demo, training), 120, "training to start")
        demo.kill()
        demo.log.unlink()
        demo.start("demo")
        wait_for(lambda: "demo studies are open" in demo.log.read_text(), 400, "the studies")
        # The first model stands for them all. The others have passed their checks by being queued.
        rows(demo, f"UPDATE earmark_studies_run SET state = 'cancelled' WHERE job = 'train' AND NOT {BLEND}")
        active = "SELECT 1 FROM earmark_studies_run WHERE state IN ('queued', 'running')"
        wait_for(lambda: not rows(demo, active), 600, "the reports")
        yield demo
    finally:
        demo.kill()


@pytest.fixture
def admin(demo):
    printed = dict(re.findall(r"^(Admin|Username|Password): (\S+)$", demo.log.read_text(), re.MULTILINE))
    session = requests.Session()
    login = session.get(printed["Admin"]).url
    form = {"username": printed["Username"], "password": printed["Password"]}
    assert (
        "Demo: violin blend" in session.post(login, form | {"csrfmiddlewaretoken": session.cookies["csrftoken"]}).text
    )
    return session


def table(demo, admin, slug, name):
    study = f"(SELECT id FROM earmark_studies_study WHERE slug = '{slug}')"
    run = rows(demo, f"SELECT id FROM earmark_studies_run WHERE job = 'report' AND study_id = {study}")[0][0]
    return pd.read_csv(io.BytesIO(admin.get(f"{demo.url}/admin/earmark_studies/run/{run}/files/{name}.csv").content))


def test_the_printed_link_starts_the_blend_study(demo):
    key = re.search(r"Listener link: \S+/s/(\w+)/", demo.log.read_text())[1]
    session = requests.post(f"{demo.url}/api/v1/listen/{key}/sessions/", json={}).json()
    assert (len(session["trials"]), session["parts"][0]["plays"]) == (50, 3)


def test_every_kind_has_a_study_and_every_run_succeeds_though_a_worker_was_killed(demo):
    assert {kind for (kind,) in rows(demo, "SELECT kind FROM earmark_studies_part")} == set(all_kinds())
    assert rows(demo, "SELECT title, summary FROM earmark_studies_run WHERE state = 'failed'") == []
    assert rows(demo, f"SELECT state, attempt FROM earmark_studies_run WHERE job = 'train' AND {BLEND}") == [
        ("done", 2)
    ]
    reported = "SELECT DISTINCT study_id FROM earmark_studies_run WHERE job = 'report' AND state = 'done'"
    assert len(rows(demo, reported)) == len(rows(demo, "SELECT id FROM earmark_studies_study")) == 8
    assert "Traceback" not in demo.log.read_text()


def test_each_papers_model_is_asked_for_once(demo):
    asked = [json.loads(row) for (row,) in rows(demo, "SELECT settings FROM earmark_studies_run WHERE job = 'train'")]
    methods = Counter(settings["method"] for settings in asked)
    assert methods == {"lda": 1, "svr": 5, "forward_selection": 1, "lstm": 1, "subsets_svm": 1, "compact": 1}
    assert [settings["method"] for settings in asked if "invented" in str(settings["page"])] == ["compact"]


def test_simulated_listeners_are_marked_everywhere(demo, admin):
    assert demo.answers("demo-blend") == []
    assert {row["simulated"] for row in demo.answers("demo-blend", "--simulated")} == {"True"}
    for (run,) in rows(demo, "SELECT id FROM earmark_studies_run WHERE job IN ('report', 'train') AND state = 'done'"):
        assert "are simulated" in admin.get(f"{demo.url}/admin/earmark_studies/run/{run}/files/report.html").text


@pytest.mark.parametrize("slug", ["demo-blend", "demo-timbre-pairs", "demo-piano"])
def test_reports_recover_what_was_planted(demo, admin, slug):
    planted = table(demo, admin, slug, "input/clips").set_index("clip")
    for question, means in table(demo, admin, slug, "tables/clips").groupby("question"):
        assert np.corrcoef(means["mean"], planted.loc[means["clip"], f"simulated_{question}"])[0, 1] > 0.95

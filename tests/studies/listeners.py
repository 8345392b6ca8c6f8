"""Listeners who use the API, in this process or over HTTP, and parts of every kind for them to take."""

import json

import requests
from django.test import Client

from earmark_studies.answer_table import AnswerTable
from earmark_studies.models import Stimulus
from tests.sounds import rating

ORIGIN = {"name": "origin", "options": ["real", "synthetic"]}
PARTS = {
    "rating": rating(),
    "categories": {"kind": "categories", "questions": [{"name": "bright"}]},
    "choice": {"kind": "choice", "questions": [ORIGIN]},
    "terms": {"kind": "terms", "terms": ["dark", "bright", "warm"]},
    "matching": {"kind": "matching"},
    "questionnaire": {"kind": "questionnaire", "ready": ["training"]},
}
COMMENT = {"kind": "questionnaire", "questions": [{"name": "comment", "type": "text"}]}
_CLIENT = Client()


def call(method, path, body=None, token=None, url=None):
    """A body that is text or bytes is sent as it is."""
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    data = body if isinstance(body, str | bytes) else json.dumps(body or {})
    if url:
        headers["Content-Type"] = "application/json"
        return requests.request(method, url + path, data=data, headers=headers, timeout=60)
    return _CLIENT.generic(method, path, data, "application/json", headers=headers)


def start(study, url=None, **body):
    """`study` is a study or its key."""
    return call("POST", f"/api/v1/listen/{getattr(study, 'key', study)}/sessions/", body, url=url)


class Visitor:
    def __init__(self, study, url=None, started=None, **body):
        response = started or start(study, url, **body)
        assert response.status_code == 201, response.content
        self.url, self.state = url, response.json()
        self.token, self.trials = self.state["token"], self.state["trials"]

    def call(self, method, path="/api/v1/session/", body=None):
        return call(method, path, body, self.token, self.url)

    def reload(self):
        self.state = self.call("GET").json()
        self.trials = self.state["trials"]
        return self.state

    def put(self, trial, body):
        return self.call("PUT", f"/api/v1/trials/{trial['id']}/answer/", body)

    def answer(self, trial, answers=None, **more):
        return self.put(trial, {"answers": answers or self.valid(trial), **more})

    def valid(self, trial):
        """Answers made from nothing but what the API says."""
        part = next(part for part in self.state["parts"] if part["id"] == trial["part"])
        if part["kind"] == "matching":
            return {part["name"]: trial["start"]}
        if part["kind"] == "terms":
            return {part["name"]: [term["value"] for term in part["terms"][:2]]}
        asked = [q for q in part["questions"] if trial.get("question") in (None, q["name"])]
        return {
            q["name"]: q["options"][0]["value"] if q.get("options") else "x" if q.get("type") == "text" else q["max"]
            for q in asked
        }

    def finish(self, count=None, **more):
        """Answer the first `count` of the trials in hand, or all of them."""
        for trial in [trial for trial in self.trials if not trial["answered"]][:count]:
            response = self.answer(trial, **more)
            assert response.status_code == 201, response.content
        return self

    def clips(self):
        """The stimulus that each trial plays first, which only the server knows."""
        keys = [trial["audio"][0].split("/")[-1].split(".")[0] for trial in self.trials if trial["audio"]]
        found = Stimulus.objects.in_bulk(keys, field_name="key")
        return [found[key] for key in keys]

    def names(self):
        return [clip.name for clip in self.clips()]


def rows(study, **options):
    table = AnswerTable(study, **options)
    return [dict(zip(table.header, row, strict=True)) for row in table.rows()]

"""The listener's API: what it stores, and what it refuses."""

import io
import json

import numpy as np
import pytest
import soundfile
from django.db import connection

from earmark_studies import editing
from earmark_studies.models import Answer, Session, Tally
from tests.sounds import BLEND, rating, tone
from tests.studies.listeners import COMMENT, ORIGIN, PARTS, Visitor, call, rows, start


def everything():
    return [list(model.objects.values()) for model in (Answer, Session, Tally)]


def test_a_minimal_study_has_nothing_that_was_not_asked_for(make):
    study = make()
    visitor = Visitor(study)
    assert sorted(visitor.names()) == [f"clip{number}.wav" for number in range(6)]
    part = visitor.state["parts"][0]
    assert (part["plays"], part["practice"], part["familiarisation"], part["blocks"]) == (None, 0, [], 1)
    for value, trial in enumerate(visitor.trials):
        assert visitor.reload()["completion_code"] is None
        assert visitor.put(trial, {"answers": {"blend": value}}).status_code == 201
    assert len(visitor.reload()["completion_code"]) == 8
    assert [(row["clip"], row["value"], row["trial"]) for row in rows(study)] == [
        (name, at, at + 1) for at, name in enumerate(visitor.names())
    ]


def test_the_same_answer_again_changes_nothing_and_another_is_refused(make):
    visitor = Visitor(make(rating(trials=3)))
    trial = visitor.trials[0]
    assert visitor.answer(trial, {"blend": 7}).status_code == 201
    before = everything()
    assert visitor.answer(trial, {"blend": 7.0}, response_ms=5).status_code == 200
    assert visitor.answer(trial, {"blend": 6}).status_code == 409
    assert everything() == before


def test_a_reload_continues_in_the_same_order(make):
    study = make()
    visitor = Visitor(study).finish(2)
    order = [(trial["id"], trial["audio"]) for trial in visitor.trials]
    visitor.reload()
    assert [(trial["id"], trial["audio"]) for trial in visitor.trials] == order
    assert [trial["answered"] for trial in visitor.trials] == [True] * 2 + [False] * 4
    visitor.finish(1)
    assert [row["trial"] for row in rows(study)] == [1, 2, 3]


NEVER = ["NaN", "Infinity", "-Infinity", "1e999", "9" * 400, "9" * 5000, "true", "false", "null", "{}", '{"a": 1}']
NEVER += ['"\\u0000"', '"\\ud800"', "[" * 5000 + "]" * 5000, "[[]]", "[null]", "[1]"]
NUMBERS = ['"7"', '""', "[]", "-1000", "1000"]
FORM = [{"name": "age", "min": 0, "max": 120}, {"name": "plays", "type": "several_options", "options": ["a", "b"]}]


@pytest.mark.parametrize(
    ("part", "question", "also"),
    [
        (PARTS["rating"], "blend", [*NUMBERS, "6.5", "11", "-1", "10.001"]),
        (PARTS["categories"], "bright", [*NUMBERS, "0", "10", "2.5"]),
        (PARTS["matching"], "gain", [*NUMBERS, "0.25"]),
        (PARTS["choice"], "origin", ['"Real"', '"real "', '["real"]', "0", '""']),
        (PARTS["terms"], "terms", ['"dark"', '["dark", "dark"]', '["dull"]', '["dark|bright"]', "1"]),
        (PARTS["questionnaire"], "training", ['"much"', '["none"]', '""', "[]"]),
        (COMMENT, "comment", ["1", '""', json.dumps("x" * 10_001)]),
        ({"kind": "questionnaire", "questions": FORM[:1]}, "age", NUMBERS),
        ({"kind": "questionnaire", "questions": FORM[1:]}, "plays", ['"a"', "[]", '["a", "a"]', '["c"]']),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_values_are_refused_and_change_nothing(make, part, question, also):
    visitor = Visitor(make(part))
    before = everything()
    for value in NEVER + also:
        response = visitor.put(visitor.trials[0], f'{{"answers": {{"{question}": {value}}}}}')
        assert (response.status_code, response.json()["code"]) == (400, "invalid"), value[:20]
    assert everything() == before


def test_invalid_bodies_are_refused_and_change_nothing(make):
    visitor = Visitor(make(rating(trials=3)))
    before = everything()
    bodies = ["", "7", "[]", "null", "{", "blend=7", b"\xff\xfe\x00", '{"blend": 7}', '{"answers": [7]}']
    bodies += ['{"answers": {}}', '{"answers": {"blend": 7, "other": 1}}', '{"answers": {"Blend": 7}}']
    facts = {
        "plays": ["-1", '"3"', "true", "1.5", "[1, 1]", "[]", "9" * 20],
        "response_ms": ["-1", "NaN", '"5"', "true", "[]"],
        "sample_rate": ["-1", "9" * 20, '"44100"'],
    }
    bodies += [f'{{"answers": {{"blend": 7}}, "{key}": {value}}}' for key in facts for value in facts[key]]
    for body in bodies:
        assert visitor.put(visitor.trials[0], body).status_code == 400, body
    assert visitor.put(visitor.trials[0], {"answers": {"blend": 7}, "padding": "x" * 3_000_000}).status_code == 413
    assert everything() == before


def test_invalid_starts_are_refused(make):
    study = make()
    for body in ("[]", "{", {"consent": "no"}, {"language": 5}, {"invitation": "\0"}, {"preview": ["x"]}):
        assert call("POST", f"/api/v1/listen/{study.key}/sessions/", body).status_code == 400
    assert start("nosuchkey").json()["code"] == "no_study"
    assert not Session.objects.exists()


def test_only_a_trials_own_listener_may_answer_it(make):
    study = make()
    one, other, stranger = Visitor(study), Visitor(study), Visitor(make())
    before, trial = everything(), one.trials[0]
    path, body = f"/api/v1/trials/{trial['id']}/answer/", {"answers": {"blend": 7}}
    assert [visitor.put(trial, body).status_code for visitor in (other, stranger)] == [404, 404]
    assert [call("PUT", path, body, token).status_code for token in (None, "wrong", "\0", "ü", " ")] == [401] * 5
    for number in (0, trial["id"] + 6, trial["id"] + 200, trial["id"] + 10**30):
        assert one.put({"id": number}, body).status_code == 404
    assert everything() == before


def test_plays_are_demanded_only_where_the_part_sets_them(make):
    study = make(rating(plays=3))
    visitor = Visitor(study)
    for too_few in ({}, {"plays": 2}, {"plays": [0]}):
        assert visitor.answer(visitor.trials[0], **too_few).status_code == 400
    assert visitor.answer(visitor.trials[0], plays=3).status_code == 201
    assert visitor.answer(visitor.trials[1], plays=[5]).status_code == 201
    assert [row["plays"] for row in rows(study)] == [3, 5]


def test_a_fast_answer_is_flagged_and_stored(make):
    study = make(rating(plays=2, gap=60), seconds=1)
    visitor = Visitor(study)
    for trial, timing in zip(visitor.trials, [{"response_ms": 300}, {"response_ms": 62_000.4}, {}], strict=False):
        assert visitor.answer(trial, plays=2, sample_rate=48_000, **timing).status_code == 201
    found = [(row["too_fast"], row["response_ms"], row["sample_rate"]) for row in rows(study)]
    assert found == [(True, 300, 48_000), (False, 62_000, 48_000), (True, None, 48_000)]


def test_the_top_of_a_slider_is_accepted_as_a_browser_computes_it(make):
    study = make(rating(questions=[BLEND | {"max": 0.3, "step": 0.1}]))
    visitor = Visitor(study)
    assert visitor.answer(visitor.trials[0], {"blend": 3 * 0.1}).status_code == 201
    assert rows(study)[0]["value"] == 0.3


@pytest.mark.parametrize("table", [Answer, Tally])
def test_failing_storage_gives_no_acknowledgement(make, table):
    visitor = Visitor(make(rating(trials=3)))
    before = everything()
    with connection.cursor() as cursor:
        name = table._meta.db_table
        cursor.execute(f"ALTER TABLE {name} RENAME TO away")
        try:
            assert visitor.answer(visitor.trials[0]).status_code == 503
        finally:
            cursor.execute(f"ALTER TABLE away RENAME TO {name}")
    assert everything() == before
    assert visitor.answer(visitor.trials[0]).status_code == 201


def test_500_trials_come_in_pages_and_are_all_stored(make):
    terms = {"kind": "categories", "layout": "one_term_per_block", "questions": [f"t{n}" for n in range(10)]}
    study = make(COMMENT, terms | {"block_size": 7}, count=50)
    visitor = Visitor(study)
    assert visitor.answer(visitor.trials[0], {"comment": "a&b+c%"}).status_code == 201
    visitor.reload()
    sizes, heard = [], []
    while True:
        sizes.append(len(visitor.trials))
        heard += zip(visitor.names(), (t["question"] for t in visitor.trials if t["audio"]), strict=True)
        visitor.finish()
        if not visitor.state["next"]:
            break
        visitor.state = visitor.call("GET", visitor.state["next"]).json()
        visitor.trials = visitor.state["trials"]
    stored = rows(study)
    assert sizes == [200, 200, 101]
    assert stored[0]["value"] == "a&b+c%"
    assert [(row["clip"], row["question"]) for row in stored[1:]] == heard
    assert len(set(heard)) == 500
    assert [row["block"] for row in stored[1:]] == [1 + 8 * turn + at // 7 for turn in range(10) for at in range(50)]
    assert visitor.reload()["finished"]


def test_a_closed_study_admits_nobody_and_still_takes_answers(make):
    study = make()
    visitor = Visitor(study)
    editing.set_status(study, "closed")
    assert start(study).json()["code"] == "closed"
    visitor.finish()
    assert len(rows(study)) == 6


def test_nothing_tells_a_clips_name_tags_or_truth(make, tmp_path):
    folder = tmp_path / "secret_folder"
    folder.mkdir()
    for number in range(4):
        with soundfile.SoundFile(folder / f"fake_0{number}.wav", "w", 44_100, 1) as file:
            file.title, file.comment = "secret title", "secret comment"
            file.write(soundfile.read(tone(tmp_path / "tone.wav", 300 + number))[0])
    table = "".join(f"fake_0{number}.wav,{ORIGIN['options'][number % 2]},secret{number}\n" for number in range(4))
    (folder / "clips.csv").write_text("clip,truth,condition\n" + table)
    study = make(*(part for kind, part in PARTS.items() if kind != "questionnaire"), clips=str(folder))
    visitor = Visitor(study)
    responses = [call("GET", study.listener_path), visitor.call("GET"), visitor.answer(visitor.trials[0])]
    responses += [visitor.put(trial, {"answers": {"no": 1}}) for trial in visitor.trials]
    sounds = [call("GET", url) for trial in visitor.trials for url in trial["audio"]]
    for response in responses + sounds:
        seen = (str(response.headers) + response.content.decode("latin-1")).lower()
        assert not any(word in seen for word in ("secret", "fake", "truth", "set-cookie"))
    assert "real" not in json.dumps(visitor.trials)
    assert not any(sound.has_header("ETag") or sound.has_header("Last-Modified") for sound in sounds)
    assert all(np.any(soundfile.read(io.BytesIO(sound.content))[0]) for sound in sounds)


def test_the_schema_describes_the_listeners_calls(site, admin_client):
    paths = admin_client.get("/api/v1/schema/?format=json").json()["paths"]
    assert {"/api/v1/listen/{key}/sessions/", "/api/v1/trials/{trial}/answer/", "/api/v1/session/"} <= set(paths)

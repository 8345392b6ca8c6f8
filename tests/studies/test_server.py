"""The commands and the API of a real server."""

import csv
import io
import subprocess
import threading
from contextlib import suppress

import requests

from tests.server import EARMARK, Installation, wait_for
from tests.sounds import study_file, tones
from tests.studies import crowd
from tests.studies.listeners import Visitor

TYPED = """\
title: Violin blend
slug: typed
status: open          # draft, open or closed
clips: audio/
parts:
  - kind: rating
    questions:
      - {name: blend, prompt: "How well do the two violins blend?", min: 0, max: 10}
    plays: 3
    block_size: 10
    trials: 20
    allocation: even
    cut: 6.5
"""


def test_from_a_typed_file_to_the_answer_table(server, tmp_path):
    tones(tmp_path / "audio", 25, 0.05)
    (tmp_path / "study.yaml").write_text(TYPED)
    link = server.run("study", "import", tmp_path / "study.yaml").stdout.splitlines()[-1]
    key = link.removeprefix(f"{server.url}/s/").removesuffix("/")
    assert requests.get(link).status_code == 200

    started = requests.post(f"{server.url}/api/v1/listen/{key}/sessions/", json={})
    token, trials = started.json()["token"], started.json()["trials"]
    assert (started.status_code, len(trials), dict(started.cookies)) == (201, 20, {})
    assert requests.get(server.url + trials[0]["audio"][0]).content.startswith(b"fLaC")
    stored = requests.put(
        f"{server.url}/api/v1/trials/{trials[0]['id']}/answer/",
        json={"answers": {"blend": 7}, "plays": 3},
        headers={"Authorization": f"Bearer {token}"},
    )
    assert stored.status_code == 201
    [row] = server.answers("typed")
    assert list(row)[:4] == ["listener", "clip", "question", "value"]
    assert (row["listener"], row["question"], row["value"], row["plays"]) == ("L001", "blend", "7", "3")


def test_bad_input_ends_with_a_status_and_a_message(server, tmp_path):
    (tmp_path / "bad.yaml").write_text(TYPED.replace("plays:", "palys:"))
    done = server.run("study", "import", tmp_path / "bad.yaml", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "bad.yaml, part 1: “palys” is not a known key. Did you mean “plays”?" in done.stderr
    done = server.run("answers", "nothing", check=False)
    assert done.returncode == 1 and "There is no study “nothing”" in done.stderr


def test_a_crowd_takes_a_study(server, tmp_path):
    assert len(crowd.take_a_study(server, tmp_path)) == 64


def test_any_text_is_one_cell_in_any_locale_and_never_a_formula(server, tmp_path):
    texts = ['a,"b"\nc', "ü 音", "שלום", "a&b+c%", " spaces\r\n", "=1+1", "@SUM(A1)", "-2+3"]
    part = {"kind": "questionnaire", "questions": [f"q{number}" for number in range(len(texts))]}
    visitor = Visitor(server.import_study(study_file(tmp_path, "texts", part)), server.url)
    assert visitor.answer(visitor.trials[0], dict(zip(part["questions"], texts, strict=True))).ok

    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "latin-1"}
    piped = server.run("answers", "texts", **locale).stdout
    values = [row["value"] for row in csv.DictReader(io.StringIO(piped, newline=""))]
    assert values == texts[:5] + [f"'{text}" for text in texts[5:]]
    with (tmp_path / "answers.csv").open("wb") as file:
        subprocess.run([EARMARK, "answers", "texts"], env=server.environment | locale, stdout=file, check=True)
    assert piped.startswith("listener,")
    assert (tmp_path / "answers.csv").read_bytes() == piped.encode("utf-8-sig")


def test_a_killed_server_loses_no_acknowledged_answer(tmp_path):
    site = Installation(tmp_path / "home")
    tones(tmp_path / "audio", 60, 0.05)
    key = site.import_study(study_file(tmp_path, "killed"))
    acknowledged = []

    def listen(visitor):
        with suppress(requests.RequestException):
            for trial in visitor.trials:
                if visitor.answer(trial, {"blend": trial["position"] % 11}).ok:
                    acknowledged.append((visitor, trial))

    try:
        site.start()
        visitors = [Visitor(key, site.url) for _ in range(4)]
        threads = [threading.Thread(target=listen, args=[visitor]) for visitor in visitors]
        for thread in threads:
            thread.start()
        wait_for(lambda: len(acknowledged) >= 20)
        site.kill()
        for thread in threads:
            thread.join()
        site.start()
        states = {visitor: visitor.reload() for visitor in visitors}
        assert all(states[visitor]["trials"][trial["position"]]["answered"] for visitor, trial in acknowledged)
        crowd.together(listen, visitors)
    finally:
        site.kill()
    stored = [(row["listener"], int(row["trial"]), int(row["value"])) for row in site.answers("killed")]
    assert stored == [(f"L00{number}", at + 1, at % 11) for number in (1, 2, 3, 4) for at in range(60)]

"""The study server: storing an answer, starting a session, importing a study and writing its answers out."""

import json
import socket
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from benchmarks.common import Result, timed, usage
from tests.server import EARMARK, Installation, free_port, wait_for
from tests.sounds import rating, study_file, tone

Call = tuple[str, str, dict[str, Any], str]
"""The method, the path, the body and the token."""

CLIENTS = 8
ROUNDS = 5
ANSWER = {"answers": {"blend": 7}, "plays": [1], "response_ms": 5200, "sample_rate": 44_100}
BARE = "bare Django and DRF view"


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        site = Installation(folder / "home")
        keys = _studies(site, folder)
        results = [_importing(site, folder)]
        with _serving(site, "earmark.wsgi") as ours, _serving(site, "benchmarks._bare_view") as bare:
            results += _starting(ours, keys)
            results += _storing(ours, bare, keys)
        return results + _writing_out(site)


class Server:
    def __init__(self, port: int, process: psutil.Process) -> None:
        self.port, self.process = port, process

    def send(self, calls: Sequence[Call], clients: int = 1) -> list[bytes]:
        """Each client keeps its connection open, as a browser does."""

        def client(mine: Sequence[Call]) -> list[bytes]:
            replies = []
            with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
                for method, path, body, token in mine:
                    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
                    connection.request(method, path, json.dumps(body).encode(), headers)
                    response = connection.getresponse()
                    replies.append(response.read())
                    assert response.status == 201, replies[-1]
            return replies

        with ThreadPoolExecutor(clients) as pool:
            return [reply for part in pool.map(client, (calls[n::clients] for n in range(clients))) for reply in part]

    def cpu_ms(self, calls: Sequence[Call], clients: int = 1) -> float:
        """The server's CPU time for each call."""
        family = [self.process, *self.process.children(recursive=True)]
        before = sum(sum(process.cpu_times()[:2]) for process in family)
        self.send(calls, clients)
        return 1000 * (sum(sum(process.cpu_times()[:2]) for process in family) - before) / len(calls)


@contextmanager
def _serving(site: Installation, module: str) -> Iterator[Server]:
    port = free_port()
    options = f"--interface wsgi --no-ws --blocking-threads 4 --backlog 4096 --log-level error --port {port}"
    command = [sys.executable, "-m", "granian", *options.split(), f"{module}:application"]
    with subprocess.Popen(command, env=site.environment, cwd=Path(__file__).parents[1]) as process:
        try:
            wait_for(lambda: _listens(port), what=module)
            yield Server(port, psutil.Process(process.pid))
        finally:
            process.terminate()


def _listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        return bool(connection.recv(1))
    return False


def _studies(site: Installation, folder: Path) -> dict[tuple[int, bool], str]:
    """Keys by the number of clips and by whether each listener gets a subset."""
    keys = {}
    for count in (50, 5_000):
        for number in range(count):
            tone(folder / f"{count}" / f"recording_{number:04}_take_1.wav", 440, 0.05, 8_000)
        for subset in (False, True):
            part = rating(trials=40 if subset else None, block_size=10)
            keys[count, subset] = site.import_study(study_file(folder, f"s{count}{subset:d}", part, clips=f"{count}"))
    return keys


def _start(key: str) -> Call:
    return "POST", f"/api/v1/listen/{key}/sessions/", {}, ""


def _alternately(jobs: Sequence[Callable[[], float]]) -> list[float]:
    """The median of each, taking turns so that a busy moment falls on all alike."""
    return [median(figures) for figures in zip(*([job() for job in jobs] for _ in range(ROUNDS)), strict=True)]


def _starting(ours: Server, keys: dict[tuple[int, bool], str]) -> list[Result]:
    results = []
    ours.send([_start(keys[50, False])])
    cold = 1000 * timed(lambda: ours.send([_start(keys[5_000, False])]))
    for subset, name in ((False, "all of 5,000 clips"), (True, "40 of 5,000 clips")):
        ours.send([_start(keys[count, subset]) for count in (5_000, 50)])
        many, few = _alternately([lambda k=keys[n, subset]: ours.cpu_ms([_start(k)] * 50) for n in (5_000, 50)])
        results.append(Result(f"Start a session with {name}, server CPU", many, few, "Earmark with 50 clips", "ms"))
    results.append(Result("Start the first session with 5,000 clips", cold, None, "", "ms"))
    crowd = timed(lambda: ours.send([_start(keys[5_000, True])] * 2_000, CLIENTS))
    return [*results, Result("Start 2,000 sessions with 40 of 5,000 clips", crowd, 60, "the target")]


def _storing(ours: Server, bare: Server, keys: dict[tuple[int, bool], str]) -> list[Result]:
    def answers(key: str, sessions: int) -> list[Call]:
        states = map(json.loads, ours.send([_start(key)] * sessions))
        return [("PUT", f"/api/v1/trials/{t['id']}/answer/", ANSWER, s["token"]) for s in states for t in s["trials"]]

    whole, subset, peer = _alternately(
        [
            lambda: ours.cpu_ms(answers(keys[5_000, False], 3), CLIENTS),
            lambda: ours.cpu_ms(answers(keys[5_000, True], 15), CLIENTS),
            lambda: bare.cpu_ms([("PUT", "/api/v1/trials/1/answer/", ANSWER, "bare")] * 600, CLIENTS),
        ]
    )
    return [
        Result("Store an answer, server CPU", whole, peer, BARE, "ms"),
        Result("Store an answer in a random subset, server CPU", subset, peer, BARE, "ms"),
    ]


def _importing(site: Installation, folder: Path) -> Result:
    for number in range(500):
        tone(folder / "audio" / f"{number}.wav", 200 + number, 4)
    path = study_file(folder, "imported")
    return Result("Import a study of 500 clips of 4 s", timed(lambda: site.import_study(path)), None, "")


def _writing_out(site: Installation) -> list[Result]:
    def measured(count: int) -> tuple[float, float]:
        _fill(site.home / "earmark.sqlite3", count)
        table = site.home / "answers.csv"
        used = usage([EARMARK, "answers", "s50000"], site.home, site.environment, table)
        with table.open("rb") as lines:
            assert sum(1 for _ in lines) == count + 1
        return used

    (_, small), (seconds, large) = measured(50_000), measured(500_000)
    return [
        Result("Write 500,000 answers as CSV, CPU", seconds, None, ""),
        Result("Peak memory while doing that", large, small, "Earmark with 50,000 answers", "MB"),
    ]


def _fill(database: Path, count: int) -> None:
    """Copy stored answers to later positions in their sessions until the study has `count`."""
    ours = "part_id = (SELECT p.id FROM earmark_studies_part p JOIN earmark_studies_study s ON s.id = p.study_id"
    ours += " WHERE slug = 's50000')"
    with closing(sqlite3.connect(database)) as connection, connection:
        names = [row[1] for row in connection.execute("PRAGMA table_info(earmark_studies_answer)")]
        same = ", ".join(f'"{name}"' for name in names if name not in ("id", "position"))
        while True:
            sizes = f"SELECT count(*), max(position) + 1 FROM earmark_studies_answer WHERE {ours}"
            have, shift = connection.execute(sizes).fetchone()
            if have == count:
                return
            copies = f"SELECT position + {shift}, {same} FROM earmark_studies_answer WHERE {ours} LIMIT {count - have}"
            connection.execute(f"INSERT INTO earmark_studies_answer (position, {same}) {copies}")

"""A real installation, used as people use it: through the `earmark` command and over HTTP."""

import csv
import io
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import requests

EARMARK = str(Path(sys.executable).with_name("earmark"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=60, what="the condition", pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}"
        time.sleep(pause)
    return result


class Installation:
    def __init__(self, home, **environment):
        self.home, self.port, self.process = home, free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {key: value for key, value in os.environ.items() if not key.startswith("DJANGO_")}
        self.environment |= {"EARMARK_HOME": str(home), **environment}
        home.mkdir(parents=True, exist_ok=True)
        self.log = home / "server.log"

    def run(self, *arguments, check=True, **environment):
        command = [EARMARK, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment | environment, capture_output=True)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert not check or done.returncode == 0, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def start(self, command="serve"):
        with self.log.open("ab") as log:
            arguments = [EARMARK, command, "--port", str(self.port)]
            self.process = subprocess.Popen(arguments, env=self.environment, stdout=log, stderr=log)
        wait_for(self._ready, 180, "the server")
        return self

    def _ready(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/healthz").ok

    def kill(self):
        """End the server and its workers without warning."""
        if self.process and self.process.poll() is None:
            parent = psutil.Process(self.process.pid)
            family = [parent, *parent.children(recursive=True)]
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()
            wait_for(lambda: not any(map(_alive, family)), what="the server to end")

    def import_study(self, file):
        """Returns the study's key."""
        return self.run("study", "import", file).stdout.splitlines()[-1].split("/")[-2]

    def answers(self, slug, *options):
        return list(csv.DictReader(io.StringIO(self.run("answers", slug, *options).stdout, newline="")))

    def add_administrator(self, name, password):
        arguments = ("manage", "createsuperuser", "--noinput", "--username", name, "--email", "")
        self.run(*arguments, DJANGO_SUPERUSER_PASSWORD=password)


def _alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One running server with its workers, shared by the tests. Each gives its studies slugs of their own."""
    installation = Installation(tmp_path_factory.mktemp("server"))
    try:
        yield installation.start()
    finally:
        installation.kill()

"""Real PostgreSQL and Redis servers on loopback, each in a folder of its own, for the length of a `with` block."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest
import redis

from tests.server import free_port, wait_for


def _program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name), reverse=True)
    found = shutil.which(name, path=os.pathsep.join([*map(str, debian), os.environ["PATH"]]))
    return found or pytest.skip(f"{name} is not installed")


@contextmanager
def _running(command, folder, answers, **options):
    log = Path(folder, "log")
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as process:

        def ready():
            assert process.poll() is None, log.read_text()
            with suppress(psycopg.OperationalError, redis.ConnectionError):
                return answers()

        try:
            wait_for(ready, what=command[0])
            yield
        finally:
            process.send_signal(signal.SIGINT)  # PostgreSQL's SIGTERM would wait for its clients


@contextmanager
def postgresql():
    """Gives a DATABASE_URL."""
    initdb, postgres, port = _program("initdb"), _program("postgres"), free_port()
    url = f"postgresql://earmark@127.0.0.1:{port}/postgres"

    def answers():
        with psycopg.connect(url):
            return True

    with tempfile.TemporaryDirectory(prefix="earmark-postgresql-") as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(folder, "postgres")
            options["user"] = "postgres"
        create = [initdb, "-D", "data", "-U", "earmark", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **options)
        serve = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        with _running(serve, folder, answers, **options):
            yield url


@contextmanager
def redis_server():
    """Gives a REDIS_URL."""
    port = free_port()
    command = [_program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with (
        tempfile.TemporaryDirectory(prefix="earmark-redis-") as folder,
        redis.Redis("127.0.0.1", port) as client,
        _running(command, folder, client.ping, cwd=folder),
    ):
        yield f"redis://127.0.0.1:{port}/0"

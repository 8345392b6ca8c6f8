"""Runs the web server and one worker per queue, starts again any that dies, and leaves none behind."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection, HTTPException

import psutil

from earmark.home import address, remember_address
from earmark_analysis.errors import InputError

GRACE_SECONDS = 3
# Listeners come first, then whoever waits for audio or a report.
NICENESS = {"web": 0, "audio": 2, "reports": 2, "training": 5}


def require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise InputError(f"Cannot serve on {host}, port {port}: {error.strerror}. Try --host or --port.") from None


def serve(host: str, port: int, ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `ready` is called with the server's address once it answers."""
    from earmark_studies.runs.jobs import QUEUES

    local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    name = socket.gethostname() if local != host else f"[{host}]" if ":" in host else host
    remember_address(f"http://{name}:{port}")
    web = f"granian --interface wsgi --no-ws --blocking-threads 4 --backlog 4096 --log-level error --port {port}"
    worker = "celery -A earmark.celery -q worker --pool solo --without-mingle --without-gossip --without-heartbeat"
    commands = {"web": [*web.split(), "--host", host, "earmark.wsgi:application"]}
    commands |= {queue: [*worker.split(), "--queues", queue, "--hostname", f"{queue}@%h"] for queue in QUEUES}

    stop = threading.Event()
    for number in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, number) and signal.getsignal(getattr(signal, number)) != signal.SIG_IGN:
            signal.signal(getattr(signal, number), lambda *_: stop.set())

    children = {role: _start(role, command) for role, command in commands.items()}
    try:
        while not stop.wait(0.05) and not _answers(local, port):
            if children["web"].poll() is not None:
                raise InputError("The web server did not start. Its own message is above.")
        if not stop.is_set():
            ready(address())
        while not stop.wait(1):
            for role, child in children.items():
                if child.poll() is not None:
                    print(f"The {role} process stopped, and is started again.", file=sys.stderr)
                    children[role] = _start(role, commands[role])
    finally:
        _end(list(children.values()))


def _start(role: str, command: list[str]) -> subprocess.Popen[bytes]:
    # -P keeps the working folder, and any `celery.py` or `platform/` in it, off the import path.
    python = [sys.executable, "-P", "-W", "ignore:You're running the worker with superuser"]
    child = subprocess.Popen([*python, "-m", "earmark.tethered", *command], stdin=subprocess.PIPE)
    if hasattr(os, "setpriority"):
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, child.pid, os.nice(0) + NICENESS[role])
    return child


def _answers(host: str, port: int) -> bool:
    connection = HTTPConnection(host, port, timeout=5)
    try:
        connection.request("GET", "/healthz", headers={"Host": "localhost"})
        return connection.getresponse().status == 200
    except OSError, HTTPException:
        return False
    finally:
        connection.close()


def _end(children: list[subprocess.Popen[bytes]]) -> None:
    family: list[psutil.Process] = []
    for child in children:
        with suppress(psutil.NoSuchProcess):
            family += [psutil.Process(child.pid), *psutil.Process(child.pid).children(recursive=True)]
        child.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    while time.monotonic() < deadline and any(child.poll() is None for child in children):
        time.sleep(0.05)
    for process in family:  # an interrupted run is queued again at the next start
        with suppress(psutil.NoSuchProcess):
            process.kill()
    for child in children:
        child.wait()

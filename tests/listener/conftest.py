import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.listener.driving import Listener
from tests.listener.studies import write_all

ROOT = Path(__file__).parents[2]


class Site:
    """The test studies on a running server. Its database is read directly, which is far quicker than a command."""

    def __init__(self, server):
        self.server = server

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.server.home / "earmark.sqlite3", timeout=60)) as database, database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(statement, values)]

    def study(self, name):
        return self.sql("SELECT * FROM earmark_studies_study WHERE slug = ?", f"page-{name}")[0]

    def link(self, name):
        return f"{self.server.url}/s/{self.study(name)['key']}/"

    def sessions(self, name):
        return self.sql("SELECT * FROM earmark_studies_session WHERE study_id = ? ORDER BY id", self.study(name)["id"])

    def answers(self, name, session=-1):
        """The rows of one of the study's sessions, by default the latest, in the order of its trials."""
        rows = "SELECT * FROM earmark_studies_answer WHERE session_id = ? ORDER BY position, id"
        return self.sql(rows, self.sessions(name)[session]["id"])

    def values(self, name, session=-1):
        return [row["text"] if row["number"] is None else row["number"] for row in self.answers(name, session)]

    def shell(self, code):
        return self.server.run("manage", "shell", "-v0", "-c", code).stdout.strip()


@pytest.fixture(scope="session")
def site(server, tmp_path_factory):
    command = [sys.executable, "-m", "tests.listener.studies", *write_all(tmp_path_factory.mktemp("page"))]
    done = subprocess.run(command, cwd=ROOT, env=server.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return Site(server)


@pytest.fixture
def visit(browser, site):
    """`visit(name)` opens a study in a new browser profile. An uncaught error in its page fails the test."""
    with ExitStack() as stack:
        yield lambda name=None, **options: stack.enter_context(Listener(browser, name and site.link(name), **options))

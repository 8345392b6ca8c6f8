import os

import pytest

from tests.browser import browser  # noqa: F401
from tests.server import server  # noqa: F401


def pytest_sessionfinish(session):
    """With EARMARK_NO_SKIPS set, as in CI, a skipped test fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("EARMARK_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

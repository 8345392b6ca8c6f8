import os

import pytest

from tests.browser import browser, browser_arguments  # noqa: F401
from tests.server import server  # noqa: F401


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Long files start first, so that no process is left alone with one at the end."""
    longest = ("test_blend_study.py", "test_demo.py", "test_postgresql.py", "test_server.py")
    items.sort(key=lambda item: (item.path.name not in longest, item.path.parent.name != "listener"))


def pytest_sessionfinish(session):
    """With EARMARK_NO_SKIPS set, as in CI, a skipped test fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("EARMARK_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

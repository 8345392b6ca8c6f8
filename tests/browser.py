"""Real browsers. `python -m tests.browser` gets Chromium where it is missing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

LAB_HOST = "lab.test"
"""A name for this machine that browsers do not treat as secure, like a server on a lab's plain-HTTP network."""

_ARGUMENTS = [f"--host-resolver-rules=MAP {LAB_HOST} 127.0.0.1", "--disable-quic", "--no-proxy-server"]


def find_chromium(playwright):
    on_path = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    own = playwright.chromium.executable_path
    return next(filter(None, on_path), own if Path(own).exists() else None)


def launch_chromium(playwright, arguments=()):
    return playwright.chromium.launch(executable_path=find_chromium(playwright), args=[*_ARGUMENTS, *arguments])


@pytest.fixture(scope="module")
def browser_arguments():
    return []


@pytest.fixture(scope="module")
def browser(browser_arguments):
    # Playwright keeps an event loop in this thread, which Django mistakes for asynchronous code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        if not find_chromium(playwright):
            pytest.skip("Chromium is not installed")
        chromium = launch_chromium(playwright, browser_arguments)
        yield chromium
        chromium.close()


if __name__ == "__main__":
    with sync_playwright() as playwright:
        missing = not find_chromium(playwright)
    if missing and hasattr(os, "geteuid") and os.geteuid() == 0 and shutil.which("apt-get"):
        subprocess.run("apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium", shell=True)
    elif missing:
        subprocess.run([sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"])

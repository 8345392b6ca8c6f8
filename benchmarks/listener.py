"""What a listener waits for, in Chromium with a cold cache, at 10 Mbit/s and 40 ms, on 4 s clips."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import requests
import soundfile
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.common import Result
from tests.browser import launch_chromium
from tests.listener.driving import HURRY
from tests.server import Installation
from tests.sounds import study_file

SIZES = (50, 500, 5_000)
ROUNDS = 7
NETWORK = {"offline": False, "latency": 40, "downloadThroughput": 10e6 / 8, "uploadThroughput": 10e6 / 8}

# Preparing 5,000 clips would take minutes, so the larger studies list ten prepared files under further names and URLs.
GROW = """
from earmark_studies.models import randoms
for study in Study.objects.all():
    made = list(Stimulus.objects.filter(part__study=study).values("part_id", "clip_id", "sha256", "duration"))
    size = int(study.slug.removeprefix("clips-"))
    Stimulus.objects.bulk_create(Stimulus(name=f"more{n}", **made[n % len(made)]) for n in range(size - len(made)))
    Study.objects.filter(pk=study.pk).update(revision=randoms.key())
"""
PLAYABLE = """window.finished = new Promise((resolve) => {
    new MutationObserver(() => document.querySelector(".play:enabled") && resolve(performance.now()))
        .observe(document, {subtree: true, childList: true, attributes: true});
})"""
FETCHED = "window.finished = fetch('{}').then((reply) => reply.arrayBuffer()).then(() => performance.now())"
FASTER = """{{
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function () {{
        if (!this.loop) this.playbackRate.value = {};
        start.call(this);
    }};
}}"""


def run() -> list[Result]:
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        server = Installation(Path(scratch, "home"))
        keys = _studies(server, Path(scratch))
        try:
            server.start()
            links = {size: f"{server.url}/s/{key}/" for size, key in keys.items()}
            browser = launch_chromium(playwright)
            return [
                *_first_clip(browser, server, keys),
                _next_clip(browser, links[500]),
                _memory(browser, links[500]),
                _javascript(server, links[50]),
            ]
        finally:
            server.kill()


def _studies(server: Installation, folder: Path) -> dict[int, str]:
    (folder / "audio").mkdir()
    random, time = np.random.default_rng(0), np.arange(4 * 44_100) / 44_100
    for number in range(10):
        note = sum(np.sin(2 * np.pi * partial * (220 + 20 * number) * time) / partial for partial in range(1, 20))
        soundfile.write(folder / "audio" / f"{number}.wav", 0.1 * note + random.normal(0, 3e-4, len(time)), 44_100)
    keys = {size: server.import_study(study_file(folder, f"clips-{size}")) for size in SIZES}
    server.run("manage", "shell", "-c", GROW)
    return keys


@contextmanager
def _tab(browser: Browser, url: str, script: str, *, throttled: bool = True) -> Iterator[Page]:
    with browser.new_context() as context:
        context.add_init_script(f"if (location.host) {{ {script} }}")
        page = context.new_page()
        if throttled:
            tools = context.new_cdp_session(page)
            tools.send("Network.enable")
            tools.send("Network.emulateNetworkConditions", NETWORK)
        page.wait_for_timeout(700)  # a new window is busy with itself at first
        page.goto(url, wait_until="commit")
        yield page


def _first_clip(browser: Browser, server: Installation, keys: dict[int, str]) -> list[Result]:
    def seconds(url: str, script: str) -> float:
        with _tab(browser, server.url + url, script) as page:
            return page.evaluate("finished") / 1000

    started = [requests.post(f"{server.url}/api/v1/listen/{key}/sessions/", json={}).json() for key in keys.values()]
    clip = started[0]["trials"][0]["audio"][0]
    rounds = [
        [seconds("/healthz", FETCHED.format(clip)), *(seconds(f"/s/{key}/", PLAYABLE) for key in keys.values())]
        for _ in range(ROUNDS)
    ]
    floor, *ours = map(median, zip(*rounds, strict=True))
    peer = f"fetching an empty page and that clip ({len(requests.get(server.url + clip).content) / 1000:.0f} kB)"
    return [Result(f"First clip playable, {n:,} clips", one, floor, peer) for n, one in zip(keys, ours, strict=True)]


def _next_clip(browser: Browser, link: str) -> Result:
    """Clips play eight times too fast, which leaves the page less time to get ready than a listener would."""
    with _tab(browser, link, FASTER.format(8) + HURRY) as page:
        page.wait_for_load_state()
        return Result("Next clip playable", median(page.evaluate("hurry(15)")), 1000 / 60, "one frame at 60 Hz", "ms")


def _memory(browser: Browser, link: str) -> Result:
    def megabytes() -> float:
        page.request_gc()
        page.wait_for_timeout(1000)
        listed = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
        tab = max((process for process in listed if process["type"] == "renderer"), key=lambda one: one["cpuTime"])
        return psutil.Process(tab["id"]).memory_info().rss / 1e6

    with _tab(browser, link, FASTER.format(400) + HURRY, throttled=False) as page:
        page.wait_for_load_state()
        page.evaluate("hurry(10)")
        early = megabytes()
        page.evaluate("hurry(489)")
        return Result("Tab memory at the 500th clip", megabytes(), early, "the same tab after ten clips", "MB")


def _javascript(server: Installation, link: str) -> Result:
    paths = set(re.findall(r'"(/listen/[^"]+\.js)"', requests.get(link).text))
    size = sum(int(requests.get(server.url + path).headers["Content-Length"]) for path in paths)
    return Result("JavaScript of a rating study, gzipped", size / 1000, None, "", "kB")

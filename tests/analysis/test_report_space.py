"""The 3D space of a report, in a real browser."""

import base64
import io

import numpy as np
import pytest
import soundfile

from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError
from earmark_analysis.report import previews
from earmark_analysis.report.description import Report, Section, Space
from earmark_analysis.report.render import write_report

NAMES = ["low", "high", "</script><b>二胡", "lost"]
POINTS = [[-1, -1, -1], [1, 1, 1], [0, 0, 0], [1, -1, 0]]  # the third lies in the middle of the view
PITCHES = {"low": 220, "high": 880, NAMES[2]: 440}
SANDBOX = "sandbox allow-scripts; default-src data: 'unsafe-inline'"
SPY = """window.played = [];
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () { return play.call(this).then(() => played.push(this.src)); };"""


def tone(name):
    if name not in PITCHES:
        raise InputError(f"{name} has no file.")
    return Sound(0.3 * np.sin(2 * np.pi * PITCHES[name] * np.arange(3 * 44_100) / 44_100), 44_100)


def decoded(text):
    return soundfile.read(io.BytesIO(base64.b64decode(text.rpartition(",")[2])))


def last_pitch(page, count):
    page.wait_for_selector("button:text('Stop')")
    played = page.evaluate("played")
    assert len(played) == count
    samples, rate = decoded(played[-1])
    return round(np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("space")
    space = Space("space", "Timbres", NAMES, POINTS, groups=["a", "a", "_b", ""], legend="family", audio=tone)
    write_report(Report("A space", sections=[Section("Space", [space])]), folder)
    return folder


@pytest.fixture
def page(folder, browser):
    """The report as the server shows it: sandboxed, with no origin."""
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.add_init_script(SPY)
    page.route(
        "**/*", lambda route: route.fulfill(path=folder / "report.html", headers={"Content-Security-Policy": SANDBOX})
    )
    page.goto("http://localhost/report.html")
    page.wait_for_selector(".space > canvas")
    yield page
    page.close()
    assert errors == []


def picture(page):
    return page.evaluate("""async () => {
        for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
        return document.querySelector(".space > canvas").toDataURL();
    }""")


def test_it_turns_by_pointer_and_by_keyboard(page):
    start, canvas = picture(page), page.locator(".space > canvas")
    canvas.press("ArrowLeft")
    assert picture(page) != start
    canvas.press("ArrowRight")
    assert picture(page) == start
    canvas.drag_to(canvas, source_position={"x": 30, "y": 30}, target_position={"x": 130, "y": 60})
    assert picture(page) != start
    page.click("text=Reset the view")
    assert picture(page) == start
    assert page.evaluate("played") == []


def test_a_point_plays_its_own_clip(page):
    page.click(".space > canvas")
    assert last_pitch(page, 1) == 440
    assert page.inner_text("output").startswith(NAMES[2])
    page.select_option("select", index=1)
    page.wait_for_selector("button:text('Play')")
    page.press(".space > canvas", "Enter")
    assert last_pitch(page, 2) == 880
    page.select_option("select", index=3)
    assert page.is_disabled(".play")
    assert "No sound could be read for “lost”" in page.inner_text(".space .note")
    assert page.locator(".key li").all_inner_texts() == ["family:", "_b", "a", "not given"]


def test_without_scripts_and_in_print_the_still_figure_shows(folder, browser, page):
    assert not page.is_visible("figure img")
    page.emulate_media(media="print")
    assert page.is_visible("figure img")
    plain = browser.new_page(java_script_enabled=False)
    plain.goto((folder / "report.html").as_uri())
    assert plain.is_visible("figure img") and not plain.is_visible(".space")


def test_the_sound_stays_within_its_budget(monkeypatch):
    monkeypatch.setattr(previews, "TOTAL_SECONDS", 6)
    sounds, note = previews.previews(["low"] * 9, tone)
    assert "only the first 6 clips" in note
    assert sum(map(len, sounds)) < 8_000_000 / 100
    assert len(decoded(sounds[0])[0]) / previews.RATE == pytest.approx(1, abs=0.1)

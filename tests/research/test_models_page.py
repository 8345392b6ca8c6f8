"""A published page on a phone-sized Chromium, whose microphone plays a file."""

from contextlib import ExitStack

import numpy as np
import pytest
from playwright.sync_api import expect

from earmark_results.published import turns
from tests.browser import LAB_HOST
from tests.listener.test_accessibility import AUDIT, AXE
from tests.research.trained import NOTICE, RATE, noise, phrase, store, trained, wav

SPY = """const ask = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);
if (ask) navigator.mediaDevices.getUserMedia = async (wanted) => (window.stream = await ask(wanted));"""


@pytest.fixture(scope="module")
def browser_arguments(tmp_path_factory):
    heard = tmp_path_factory.mktemp("microphone") / "heard.wav"
    heard.write_bytes(wav(np.r_[np.zeros(RATE // 2), phrase("bright", "bright", "bright")]))
    fakes = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    return [*fakes, f"--use-file-for-fake-audio-capture={heard}%noloop"]


@pytest.fixture
def visit(browser, live_server, transactional_db):
    """Fails the test on an error in the page, a cookie, or a request to another host."""
    opened, errors, asked = [], [], []

    def visit(model, host="localhost", **options):
        model.publish()
        origin = live_server.url.replace("localhost", host)
        context = browser.new_context(viewport={"width": 360, "height": 740}, **options)
        context.add_init_script(SPY + (AXE.read_text() if AXE.exists() else ""))
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        page.on("request", lambda request: request.url.startswith(origin) or asked.append(request.url))
        opened.append(context)
        page.goto(origin + model.page_path)
        return page

    expect.set_options(timeout=30_000)
    yield visit
    expect.set_options(timeout=None)
    for context in opened:
        assert context.cookies() == []
        context.close()
    assert errors == asked == []


def audit(page):
    if AXE.exists():
        assert page.evaluate(AUDIT) == []


def upload(page, data):
    page.locator("[type=file]").set_input_files({"name": "take.wav", "mimeType": "audio/wav", "buffer": data})


def test_recording_by_keyboard_gives_quality_price_probabilities_and_a_timeline(visit):
    model = store(trained())
    model.page = {"heading": "<i>How good?</i>", "currency": "EUR"}
    model.save()
    page = visit(model)
    expect(page.locator("h1")).to_have_text("<i>How good?</i>")
    expect(page.get_by_text(NOTICE)).to_be_visible()
    page.get_by_role("button", name="Record").press("Enter")
    expect(page.get_by_role("button", name="Stop")).to_be_focused()
    heard = page.evaluate("stream.getAudioTracks()[0].getSettings()")
    assert [heard[name] for name in ("echoCancellation", "noiseSuppression", "autoGainControl")] == [False] * 3
    expect(page.locator(".meter")).to_have_text("0:02")
    page.keyboard.press("Enter")

    expect(page.get_by_role("heading", name="Result")).to_be_focused()
    assert page.evaluate("stream.getAudioTracks()[0].readyState") == "ended"
    quality, price, label = page.locator(".figure").all_inner_texts()
    assert (float(quality) > 3.5, price.endswith(" EUR"), label) == (True, True, "bright")
    expect(page.locator(".shares")).to_contain_text("<b>warm</b>")
    expect(page.locator("note-timeline .lane-name").first).to_have_text("bright")
    page.get_by_text("As a table").click()
    audit(page)


def test_plain_http_takes_uploads_in_chinese_and_a_value_has_its_interval(visit):
    page = visit(store(trained(values=True)), LAB_HOST, locale="zh-CN", color_scheme="dark")
    expect(page.locator(".banner")).to_contain_text("HTTPS")
    expect(page.locator(".record")).to_have_count(0)
    upload(page, wav(phrase("dull", "bright")))
    expect(page.locator(".answer .card").first).to_contain_text("95% 区间")
    expect(page.locator("note-timeline .value")).to_have_count(2)
    audit(page)
    page.get_by_role("button", name="English").click()
    expect(page.locator(".answer .card").first).to_contain_text("95% interval")


def test_noise_a_busy_server_a_bad_file_and_a_withdrawal_are_each_explained(visit):
    model = store(trained())
    page = visit(model)
    with ExitStack() as taken:
        for _ in range(turns.PLACES):
            taken.enter_context(turns.place())
        upload(page, wav(noise()))
        expect(page.get_by_role("status")).to_contain_text("busy")
    expect(page.locator(".answer h2")).to_have_text("Can’t tell")
    expect(page.locator(".answer")).to_contain_text("move closer")
    expect(page.locator(".figure")).to_have_count(0)

    upload(page, b"text")
    expect(page.get_by_role("alert")).to_contain_text("could not be read")
    model.unpublish()
    upload(page, wav(noise()))
    expect(page.get_by_role("alert")).to_contain_text("withdrawn")

"""What the admin's own scripts do, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.server import wait_for
from tests.sounds import tones


@pytest.fixture
def page(browser, live_server, researcher):
    context = browser.new_context(base_url=live_server.url)
    session = researcher.client.cookies["sessionid"].value
    context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    page, errors = context.new_page(), []
    page.on("pageerror", errors.append)
    yield page
    context.close()
    assert errors == []


def visit(page, url):
    page.goto(url, wait_until="networkidle")


def test_choosing_a_file_changes_no_other_input(page, researcher, clips, tmp_path):
    visit(page, researcher.url(clips, "make/table/"))
    page.get_by_label("Table").set_input_files(tmp_path / "audio" / "clips.csv")
    expect(page.get_by_label("Name")).to_have_value("Set, mixes")


def test_a_dropped_folder_goes_in_and_ticks_outlast_the_update(page, researcher, clips, tmp_path):
    visit(page, researcher.url(clips))
    page.get_by_label("Tick clip3.wav").check()
    zone = page.locator("[data-upload][data-ready]")
    zone.scroll_into_view_if_needed()
    box, browser_itself = zone.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tones(tmp_path / "more", 2))], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser_itself.send(
            "Input.dispatchDragEvent", {"type": step, "x": box["x"] + 9, "y": box["y"] + 9, "data": data}
        )
    wait_for(page.get_by_text("Waiting for a worker").is_visible)
    assert researcher.work().summary.startswith("2 clips added")
    page.get_by_label("Tick more/clip1.wav").wait_for()
    expect(page.get_by_label("Tick clip3.wav")).to_be_checked()


def test_a_text_that_listeners_would_get_in_an_unused_language_is_in_sight(page, researcher, clips):
    visit(page, researcher.url(researcher.create(clips, "timbre_terms"), "texts/"))
    page.get_by_label("中文", exact=True).uncheck()
    expect(page.get_by_label("Instructions (中文)")).to_be_hidden()
    page.get_by_label("Instructions", exact=True).clear()
    expect(page.get_by_label("Instructions (中文)")).to_be_visible()

"""Whatever happens to the network, the tab or the server, each answer arrives once, and thanks come only then."""

import pytest
from playwright.sync_api import expect

from tests.listener.conftest import Site
from tests.listener.driving import Listener
from tests.server import Installation, wait_for
from tests.sounds import study_file, tones

ANSWER = "**/answer/"
NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('', 'SecurityError') }})"
FILL_STORAGE = """() => {
    for (let size = 1 << 22, n = 0; size >= 1; ) {
        try { localStorage.setItem(`filler${n++}`, "x".repeat(size)) } catch { size >>= 1 }
    }
}"""


def is_still_saving(listener, notice="cannot be reached"):
    expect(listener.page.locator("#connection")).to_contain_text(notice)
    listener.sees("Saving your answers…")
    assert "thank" not in listener.page.inner_text("body").lower()
    assert not listener.page.locator(".code").count()


def test_offline_for_the_rest_of_a_block(visit, site):
    listener, fetched = visit(), set()
    listener.page.on("requestfinished", lambda request: "/audio/" in request.url and fetched.add(request.url))
    listener.open(site.link("blocks")).rate(0)
    wait_for(lambda: listener.heading() and len(fetched) == 12 and site.values("blocks"))
    listener.context.set_offline(True)
    for value in range(1, 8):
        listener.rate(value)
    listener.sees("Take a break")
    expect(listener.page.locator("#connection")).to_contain_text("kept on this device until then: 7")
    assert site.values("blocks") == [0]

    listener.context.set_offline(False)
    listener.take(lambda trial: 10)
    assert site.values("blocks") == [*range(8), 10, 10, 10, 10]
    expect(listener.page.locator("#connection")).to_be_empty()


def test_reload_and_second_tab_continue_one_session(visit, site):
    before = len(site.sessions("plain"))
    listener = visit("plain")
    listener.rate(1)
    listener.rate(2)
    listener.page.reload()
    listener.sees("Trial 3 of 4")
    first, listener.page = listener.page, listener.context.new_page()
    listener.open(site.link("plain")).rate(3)
    listener.page = first
    listener.sees("Trial 4 of 4")  # it follows the other tab
    listener.take(lambda trial: 4)
    assert site.values("plain") == [1, 2, 3, 4]
    assert len({row["stimulus_id"] for row in site.answers("plain")}) == 4
    assert len(site.sessions("plain")) == before + 1


def test_a_closed_tab_leaves_its_answers_for_the_next(visit, site):
    listener = visit("plain")
    listener.page.route(ANSWER, lambda route: route.abort())
    for value in (9, 8, 7, 6):
        listener.rate(value)
    is_still_saving(listener)
    listener.page.reload()
    is_still_saving(listener)
    assert site.values("plain") == []
    listener.context.set_offline(True)  # nothing slips out as the tab closes
    listener.page.close()
    listener.context.set_offline(False)

    listener.page = listener.context.new_page()
    listener.open(site.link("plain")).sees("Thank you")
    assert site.values("plain") == [9, 8, 7, 6]
    assert listener.page.evaluate("Object.keys(localStorage).filter((key) => key.includes('answer'))") == []


def test_no_code_while_the_last_answer_is_on_its_way(visit, site):
    listener, held = visit("plain"), []
    for value in (1, 2, 3):
        listener.rate(value)
    wait_for(lambda: len(site.values("plain")) == 3)
    listener.page.route(ANSWER, lambda route: held.append(route))
    listener.rate(4)
    wait_for(lambda: listener.page.title() and held)
    is_still_saving(listener, "")
    held[-1].continue_()
    listener.sees("Thank you")
    assert listener.take() == site.sessions("plain")[-1]["completion_code"][:8].upper()


def test_a_lost_acknowledgement_stores_nothing_twice(visit, site):
    listener, seen = visit("plain"), set()

    def lose_the_first_reply(route):
        if route.request.url in seen:
            return route.continue_()
        seen.add(route.request.url)
        assert route.fetch(url=route.request.url.replace("lab.test", "127.0.0.1")).status == 201
        return route.abort()

    listener.page.route(ANSWER, lose_the_first_reply)
    listener.take(lambda trial: trial.number)
    assert site.values("plain") == [1, 2, 3, 4]
    assert site.sessions("plain")[-1]["answered"] == 4


@pytest.mark.parametrize(("status", "notice"), [(200, "cannot be reached"), (403, "HTTP 403"), (502, "HTTP 502")])
def test_a_page_from_a_proxy_is_no_acknowledgement(visit, site, status, notice):
    listener = visit("terms")
    listener.page.route(ANSWER, lambda route: route.fulfill(status=status, content_type="text/html", body="Log in"))
    listener.listen()
    listener.page.get_by_label("Warm").check()
    listener.go_on()
    is_still_saving(listener, notice)
    listener.page.unroute(ANSWER)
    listener.sees("Thank you")
    assert site.values("terms") == ["warm"]


@pytest.mark.parametrize("storage", ["off", "full"])
def test_without_local_storage_a_reload_still_loses_nothing(visit, site, storage):
    listener = visit("plain", script=NO_STORAGE if storage == "off" else None)
    listener.rate(1)
    wait_for(lambda: site.values("plain"))
    if storage == "full":
        listener.page.evaluate(FILL_STORAGE)
    listener.page.route(ANSWER, lambda route: route.abort())
    listener.rate(2)
    listener.rate(3)
    expect(listener.page.locator("#connection")).to_contain_text("Do not close this tab")
    warnings = []
    listener.page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    listener.page.reload()
    listener.sees("Trial 4 of 4")
    assert warnings == ["beforeunload"]
    listener.page.unroute(ANSWER)
    listener.take(lambda trial: 4)
    assert site.values("plain") == [1, 2, 3, 4]


def test_a_refused_answer_is_shown_and_asked_again(visit, site):
    listener = visit("plain")
    listener.page.route(ANSWER, lambda route: route.continue_(post_data='{"answers": {"blend": 11}}'), times=1)
    listener.rate(1)
    expect(listener.page.get_by_role("alert")).to_contain_text("takes a number from 0 to 10")
    listener.sees("Trial 1 of 4")
    listener.take(lambda trial: trial.number + 4)
    assert site.values("plain") == [5, 6, 7, 8]
    expect(listener.page.get_by_role("alert")).to_be_empty()


def test_a_session_that_the_server_has_lost_keeps_its_answer_and_says_so(visit):
    listener = visit("plain")
    listener.page.route(ANSWER, lambda route: route.continue_(headers={"Authorization": "Bearer gone"}))
    listener.rate(6)
    listener.sees("The server does not know this session")
    assert '"blend":6' in listener.page.evaluate("Object.values(localStorage).join()")
    listener.button("Start again").click()
    listener.sees("Trial 1 of 4")
    expect(listener.page.get_by_role("alert")).to_contain_text("an earlier session")


def test_a_failing_database_and_a_killed_server(browser, tmp_path):
    server = Installation(tmp_path / "home")
    site = Site(server)
    tones(tmp_path / "audio", 4, 0.05)
    server.import_study(study_file(tmp_path, "page-own"))
    try:
        server.start()
        with Listener(browser) as listener:
            fetched = []
            listener.page.on("requestfinished", lambda request: "/audio/" in request.url and fetched.append(request))
            listener.open(site.link("own"))
            site.sql("CREATE TRIGGER full BEFORE INSERT ON earmark_studies_answer BEGIN SELECT RAISE(ABORT, ''); END")
            listener.rate(1)
            expect(listener.page.locator("#connection")).to_contain_text("HTTP 503")
            assert site.values("own") == []
            site.sql("DROP TRIGGER full")
            wait_for(lambda: listener.heading() and len(fetched) == 4 and site.values("own"))

            listener.rate(2)
            server.kill()
            listener.rate(3)
            listener.rate(4)
            is_still_saving(listener)
            server.start()
            listener.sees("Thank you")
        assert [row["value"] for row in server.answers("page-own")] == ["1", "2", "3", "4"]
    finally:
        server.kill()

"""What comes before, between and after the trials."""

import re
from datetime import datetime, timedelta

import requests
from playwright.sync_api import expect

from tests.listener.studies import MARKUP
from tests.server import wait_for


def test_nothing_is_stored_before_consent_and_texts_stay_text(visit, site):
    before = len(site.sessions("consent"))
    listener = visit("consent")
    page = listener.page
    listener.sees("How sounds are heard")
    expect(page.locator(".prose")).to_have_text(["We store your answers.", MARKUP])
    expect(page.get_by_text(re.compile("This takes about"))).to_be_visible()
    expect(listener.button("Start")).to_be_disabled()
    page.get_by_label("中文").check()
    listener.sees("声音的感知")
    page.get_by_role("checkbox").check()
    assert page.evaluate("[localStorage.length, sessionStorage.length, history.state]") == [0, 0, None]
    assert not listener.context.cookies()
    assert len(site.sessions("consent")) == before

    listener.go_on()
    listener.sees("实验说明")
    listener.go_on()
    page.reload()
    listener.sees("调节音量")
    assert page.get_attribute("html", "lang") == "zh-Hans"
    listener.take()
    expect(page.get_by_text("实验到此结束。")).to_be_visible()
    session = site.sessions("consent")[-1]
    assert (session["language"], session["consented"]) == ("zh", 1)


def test_the_language_follows_the_browser_where_the_study_has_it(visit):
    visit("consent", locale="zh-TW").sees("声音的感知")
    visit("consent", locale="de-DE").sees("How sounds are heard")
    visit("plain", locale="zh-CN").sees("Trial 1 of 4")


def test_a_timed_break_comes_when_due_and_outlasts_a_reload(visit, site):
    listener, now = visit(), datetime(2030, 1, 1)

    def at(minutes):
        listener.page.clock.set_fixed_time(now + timedelta(minutes=minutes))

    at(0)
    listener.open(site.link("breaks")).heading()
    at(29)
    listener.rate(1)
    expect(listener.page.get_by_text("You have finished block 1 of 4.")).to_be_visible()
    listener.go_on()
    at(31)
    listener.rate(2)
    expect(listener.page.get_by_role("timer")).to_have_text("10:00")
    at(35)
    listener.page.reload()
    expect(listener.page.get_by_role("timer")).to_have_text("6:00")
    expect(listener.button("Continue")).to_be_disabled()
    at(41)
    listener.go_on()
    at(70)
    listener.rate(3)
    listener.sees("Take a break")
    expect(listener.page.get_by_role("timer")).to_have_count(0)


def test_withdrawing_asks_first_and_deletes_everything_even_after_the_end(visit, site):
    listener = visit("plain")
    listener.take()
    listener.button("Withdraw from this study").click()
    listener.page.keyboard.press("Enter")  # Cancel has the focus
    expect(listener.page.get_by_role("dialog")).to_have_count(0)
    listener.button("Withdraw from this study").click()
    listener.context.set_offline(True)
    listener.button("Withdraw and delete my answers").click()
    expect(listener.page.get_by_role("dialog")).to_contain_text("did not confirm")
    assert len(site.values("plain")) == 4

    listener.context.set_offline(False)
    listener.button("Withdraw and delete my answers").click()
    listener.sees("You have withdrawn")
    assert site.values("plain") == []
    listener.page.reload()
    listener.sees("You have withdrawn")


def test_withdrawing_deletes_unsent_answers_too(visit):
    listener = visit("plain")
    listener.page.route("**/answer/", lambda route: route.abort())
    listener.rate(3)
    listener.button("Withdraw from this study").click()
    listener.button("Withdraw and delete my answers").click()
    listener.sees("You have withdrawn")
    assert "blend" not in listener.page.evaluate("JSON.stringify(localStorage)")


def test_lab_listeners_take_turns_and_an_abandoned_session_loses_nothing(visit, site):
    listener = visit("lab")
    code = listener.take(lambda trial: 1)
    listener.page.keyboard.press("Enter")
    expect(listener.page.get_by_text(code)).to_be_visible()
    listener.button("Next listener").click()
    listener.reach_trial()
    listener.page.route("**/answer/", lambda route: route.abort())
    listener.rate(2)
    listener.button("Set this session aside").click()
    listener.button("Set aside").click()
    expect(listener.button("Start")).to_be_visible()
    listener.page.reload()
    listener.reach_trial()
    listener.sees("Trial 1 of 4")
    listener.page.unroute_all()
    assert listener.take(lambda trial: 3) != code
    wait_for(lambda: site.values("lab", 1))
    assert [site.values("lab", number) for number in range(3)] == [[1] * 4, [2], [3] * 4]


def test_an_invitation_continues_on_another_device_and_the_first_answer_stands(visit, site):
    code = site.shell("print(Study.objects.get(slug='page-invited').invitations.create(label='A').code)")
    link = f"{site.link('invited')}?invitation={code}"
    for wrong in (site.link("invited"), link[:-1], f"{link}%00"):
        visit().open(wrong).sees("This study needs a personal link")
    laptop = visit().open(link)
    laptop.reach_trial()
    laptop.rate(1)
    wait_for(lambda: site.values("invited"))
    phone = visit().open(link)
    phone.sees("Trial 2 of 4")
    phone.rate(2)
    phone.rate(3)
    wait_for(lambda: len(site.values("invited")) == 3)

    laptop.rate(9)
    expect(laptop.page.get_by_role("alert")).to_contain_text("The earlier answer stands")
    laptop.sees("Trial 4 of 4")
    laptop.take(lambda trial: 4)
    assert site.values("invited") == [1, 2, 3, 4]


def test_those_who_started_go_on_when_a_study_fills_or_closes(visit, site):
    started = {name: visit(name) for name in ("quota", "closing")}
    for listener in started.values():
        listener.rate(1)
    site.shell(
        "from earmark_studies import editing; editing.set_status(Study.objects.get(slug='page-closing'), 'closed')"
    )
    visit("quota").sees("This study is full")
    visit("closing").sees("This study has closed")
    for name, listener in started.items():
        listener.page.reload()
        listener.take()
        assert site.values(name) == [1, 5, 5, 5]


def test_a_draft_is_shown_only_in_a_marked_preview(visit, site):
    listener = visit("draft")
    listener.sees("This study has not opened yet")
    assert "Not public yet" not in listener.page.content()

    site.server.add_administrator("previewer", "a long test password")
    listener.page.route("**/static/**", lambda route: route.abort())  # the login page's scripts are not on trial here
    listener.open(f"{site.server.url}/admin/earmark_studies/study/{site.study('draft')['id']}/preview/")
    listener.page.locator("[name=username]").fill("previewer")
    listener.page.locator("[name=password]").fill("a long test password")
    listener.page.keyboard.press("Enter")
    expect(listener.page.get_by_text("Not public yet.")).to_be_visible()
    listener.reach_trial()
    listener.rate(1)
    listener.page.reload()
    listener.sees("Trial 2 of 4")
    listener.take()
    expect(listener.page.get_by_text("Preview. These answers stay out of the results.")).to_be_visible()
    assert [session["listener"] for session in site.sessions("draft")] == ["preview"]
    listener.open(site.link("draft")).sees("This study has not opened yet")


def test_the_page_names_every_module_and_each_is_small_and_kept(visit, site):
    listener, urls = visit(), []
    listener.page.on("request", lambda request: "/listen/" in request.url and urls.append(request.url))
    listener.open(site.link("tour")).heading()
    named = re.findall(r'href="(/listen/[^"]+)"', requests.get(site.link("tour")).text)
    assert sorted(url[url.index("/listen/") :] for url in urls) == sorted(named)

    replies = [requests.get(site.server.url + path) for path in named]
    assert all("immutable" in reply.headers["Cache-Control"] for reply in replies)
    assert sum(int(reply.headers["Content-Length"]) for reply in replies) < 40_000
    plain = requests.get(replies[0].url, headers={"Accept-Encoding": "identity"})
    assert (plain.content, plain.headers.get("Content-Encoding")) == (replies[0].content, None)
    for missing in ("/listen/000000000000/main.js", named[0] + "x"):
        assert requests.get(site.server.url + missing).status_code == 404

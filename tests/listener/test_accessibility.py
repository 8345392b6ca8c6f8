"""axe-core on every screen of every kind of test."""

import pytest
from playwright.sync_api import expect

from tests.listener.conftest import ROOT

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
AUDIT = """async () => {
    const {violations} = await axe.run({resultTypes: ["violations"], rules: {"target-size": {enabled: true}}});
    const found = violations.flatMap(({id, nodes}) => nodes.map((node) => `${id}: ${node.html}`));
    const {scrollWidth, clientWidth} = document.documentElement;
    return scrollWidth > clientWidth ? [...found, "wider than the window"] : found;
}"""
DEVICES = {
    "desktop, light, English": {},
    "phone, dark, Chinese": {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark", "locale": "zh-CN"},
}

pytestmark = pytest.mark.skipif(not AXE.exists(), reason="axe-core is not installed: run npm ci")


def audit(listener):
    assert listener.page.evaluate(AUDIT) == [], listener.page.inner_text("h1")


@pytest.mark.parametrize("device", DEVICES)
def test_every_screen_of_a_study_with_every_kind(visit, site, device):
    listener = visit("tour", script=AXE.read_text(), **DEVICES[device])
    page, screens = listener.page, 0
    while listener.heading() and not page.locator(".code").count():
        screens += 1
        expect(page.locator("h1")).to_be_focused()
        audit(listener)
        listener.listen()
        for box in page.locator("[name=consent]").all():
            box.check()
        for field in page.locator(".trial fieldset:has(input:not([type=number]))").all():
            control = field.locator("input").first
            for key in ("End", "Home") if control.get_attribute("type") == "range" else ("Space",):
                control.press(key)
        if page.locator(".trial").count():
            if listener.heading().startswith(("Practice", "练习")):
                page.locator(".actions button").click()
                expect(page.locator(".feedback")).to_be_visible()
            audit(listener)
        listener.go_on()
    assert screens == 16
    assert len({row["part_id"] for row in site.answers("tour")}) == 7
    audit(listener)
    page.locator("footer button").click()
    audit(listener)
    page.locator("dialog .danger").click()
    expect(page.locator(".code")).to_have_count(0)
    audit(listener)


@pytest.mark.parametrize("device", DEVICES)
def test_refusals_notices_and_long_lists(visit, site, device):
    listener = visit("draft", script=AXE.read_text(), **DEVICES[device])
    page = listener.page
    listener.heading()
    audit(listener)

    listener.open(site.link("hundreds")).listen()
    page.get_by_role("searchbox").fill("29")
    page.get_by_role("checkbox").first.check()
    page.route("**/answer/", lambda route: route.abort())
    audit(listener)
    listener.go_on()
    expect(page.locator("#connection")).not_to_be_empty()
    audit(listener)

    listener.open(site.link("plain"))
    page.route("**/answer/", lambda route: route.continue_(post_data="{}"))
    listener.rate(1)
    expect(page.get_by_role("alert")).not_to_be_empty()
    audit(listener)

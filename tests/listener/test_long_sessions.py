"""A session of more than one page of trials."""

import requests

from tests.listener.driving import HURRY

COUNT_WHAT_IS_KEPT = """{
    window.kept = {buffers: [], files: []};
    for (const [name, owner, method] of [
        ["buffers", BaseAudioContext.prototype, "decodeAudioData"], ["files", Response.prototype, "blob"],
    ]) {
        const original = owner[method];
        owner[method] = async function (...given) {
            const made = await original.apply(this, given);
            kept[name].push(new WeakRef(made));
            return made;
        };
    }
}"""


def kept(listener):
    for _ in range(2):
        listener.page.request_gc()
    counts = listener.page.evaluate("Object.values(kept).map((all) => all.filter((one) => one.deref()).length)")
    nodes = listener.context.new_cdp_session(listener.page).send("Memory.getDOMCounters")["nodes"]
    return *counts, nodes


def test_memory_stays_flat_and_every_page_of_trials_is_stored(visit, site):
    listener = visit("many", script=COUNT_WHAT_IS_KEPT + HURRY)
    listener.page.evaluate("hurry(10)")
    early = kept(listener)
    listener.page.evaluate("hurry(195)")
    late = kept(listener)
    assert max(early[0], late[0]) <= 4
    assert max(early[1], late[1]) <= 103
    assert late[2] < 2 * early[2]

    listener.page.reload()
    listener.sees("Trial 206 of 230")
    listener.page.evaluate("hurry(25)")
    listener.sees("Thank you")
    assert site.values("many") == [number % 11 for number in range(1, 231)]
    assert len({row["stimulus_id"] for row in site.answers("many")}) == 230


def test_a_trial_knows_what_it_opens_wherever_its_page_begins(site):
    started = requests.post(f"{site.server.url}/api/v1/listen/{site.study('blocks')['key']}/sessions/", json={}).json()
    opens = ["part", *[None] * 7, "block", None, None, None]
    assert [trial["opens"] for trial in started["trials"]] == opens
    for start in (1, 8, 9, 12):
        headers = {"Authorization": f"Bearer {started['token']}"}
        page = requests.get(f"{site.server.url}/api/v1/session/?start={start}", headers=headers).json()
        assert [trial["opens"] for trial in page["trials"]] == opens[start:]

"""What the page really plays, from recordings of its output."""

import re

import numpy as np
import pytest
import requests
from playwright.sync_api import expect

LEVEL = 0.25
BLOCK_WHILE_PLAYING = """{
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (...when) {
        start.apply(this, when);
        window.blocking ??= setTimeout(() => { for (const end = Date.now() + 1200; Date.now() < end; ); }, 150);
    };
}"""
WATCH_CONTEXT = """{
    navigator.audioSession = {type: "auto"};
    window.resumed = [];
    const resume = AudioContext.prototype.resume;
    AudioContext.prototype.resume = function () {
        window.context = this;
        resumed.push({during: window.event?.type, session: navigator.audioSession.type});
        return resume.call(this);
    };
}"""
NO_FLAC = """{
    const decode = BaseAudioContext.prototype.decodeAudioData;
    BaseAudioContext.prototype.decodeAudioData = function (data) {
        const flac = new TextDecoder().decode(data.slice(0, 4)) === "fLaC";
        return decode.call(this, flac ? new ArrayBuffer(8) : data);
    };
}"""
ONLY_48_KHZ = """window.AudioContext = class extends AudioContext {
    constructor(options) {
        if (options?.sampleRate) throw new DOMException("", "NotSupportedError");
        super({sampleRate: 48000});
    }
}"""


def heard(listener):
    listener.listen()
    return listener.recording().sounds()


def wait_until_still(listener):
    expect(listener.page.locator(".playing")).to_have_count(0)


def largest_step(sound):
    """The largest change between samples, as a multiple of the largest in a steady tone as loud and as high."""
    return np.abs(np.diff(sound.samples[:, 0])).max() / (2 * np.pi * sound.pitch / sound.rate * sound.peak)


def wait_on_audio_clock(listener, seconds):
    """Needs WATCH_CONTEXT, and something playing."""
    listener.page.evaluate(
        """async (seconds) => {
            const until = context.currentTime + seconds;
            while (context.currentTime < until) await new Promise((resolve) => setTimeout(resolve, 10));
        }""",
        seconds,
    )


@pytest.mark.parametrize("script", [None, BLOCK_WHILE_PLAYING], ids=["idle", "main thread blocked"])
def test_three_plays_with_their_gaps_sample_for_sample(visit, site, script):
    listener = visit("thrice", record=True, script=script)
    sounds = heard(listener)
    assert [sound.seconds for sound in sounds] == pytest.approx([0.5] * 3, abs=0.001)
    assert np.diff([sound.start for sound in sounds]) == pytest.approx([0.8, 0.8], abs=0.001)
    for sound in sounds:
        tone = LEVEL * np.sin(2 * np.pi * round(sound.pitch) * np.arange(1, len(sound.samples) + 1) / 44_100)
        assert np.abs(sound.samples - tone[:, None]).max() < 2 / 2**15  # in both ears

    listener.button("Play again").click()
    wait_until_still(listener)
    assert len(listener.recording().sounds()) == 1
    listener.choose(7)
    listener.go_on()
    listener.take()
    first, second = site.answers("thrice")
    assert (first["plays"], second["plays"], first["sample_rate"], first["too_fast"]) == (4, 3, 44_100, 0)
    assert first["response_ms"] > 2500


def test_the_scale_stays_locked_until_the_last_play_has_ended(visit):
    listener = visit("thrice")
    listener.page.evaluate("""() => {
        window.locked = {};
        new MutationObserver(() => {
            const status = document.querySelector(".status")?.textContent;
            if (status) (locked[status] ??= new Set()).add(document.querySelector("fieldset").disabled);
        }).observe(document.body, {subtree: true, childList: true, attributes: true});
    }""")
    listener.listen()
    locked = listener.page.evaluate("Object.entries(locked).map(([status, states]) => [status, ...states])")
    assert locked[-4:] == [*([f"Playing {turn} of 3", True] for turn in (1, 2, 3)), ["Heard", False]]


def test_a_stopped_or_interrupted_play_fades_out_and_does_not_count(visit):
    listener = visit("slow", record=True, script=WATCH_CONTEXT)
    listener.button("Play").click()
    wait_on_audio_clock(listener, 0.4)
    listener.button("Stop").click()
    (sound,) = listener.recording().sounds()
    assert largest_step(sound) < 1.01
    assert np.abs(sound.samples[-200:]).max() < 0.01
    expect(listener.page.get_by_role("radio").first).to_be_disabled()

    listener.button("Play").click()
    wait_on_audio_clock(listener, 0.2)
    listener.page.evaluate("context.suspend()")  # as a phone call does
    expect(listener.button("Play")).to_be_enabled()
    expect(listener.page.get_by_role("radio").first).to_be_disabled()


def test_without_replay_a_clip_plays_once_even_after_a_reload(visit, site):
    listener = visit("once", record=True)
    listener.listen()
    listener.page.keyboard.press("Space")
    assert len(listener.recording().sounds()) == 1
    listener.page.reload()
    expect(listener.page.locator(".status")).to_have_text("Heard")
    expect(listener.button("Play")).to_be_disabled()
    listener.take()
    assert [(row["plays"], row["too_fast"]) for row in site.answers("once")] == [(1, 0), (1, 0)]


def test_the_click_itself_starts_the_audio_and_asks_for_playback(visit):
    listener = visit("plain", record=True, script=WATCH_CONTEXT)
    listener.rate(1)
    listener.page.reload()
    assert len(heard(listener)) == 1
    assert listener.page.evaluate("resumed") == [{"during": "click", "session": "playback"}]
    assert listener.page.evaluate("isSecureContext") is False


@pytest.mark.parametrize(
    ("script", "rate"), [(None, 96_000), (ONLY_48_KHZ, 48_000), (NO_FLAC, 96_000)], ids=["usual", "48 kHz", "WAV"]
)
def test_clips_of_different_rates_keep_their_pitch_and_length(visit, site, script, rate):
    """Also where the browser refuses the study's rate, or cannot decode FLAC."""
    listener, urls, sounds = visit(record=True, script=script), [], []
    listener.page.on("request", lambda request: urls.append(request.url))
    listener.open(site.link("mixed")).take(lambda trial: sounds.extend(trial.recording.sounds(floor=0.02)) or 5)
    assert [sound.pitch for sound in sounds] == pytest.approx([1000, 440], abs=1)
    assert [sound.seconds for sound in sounds] == pytest.approx([0.3, 0.5], abs=0.002)
    assert all(np.array_equal(sound.samples[:, 0], sound.samples[:, 1]) for sound in sounds)
    assert sum(url.endswith(".wav") for url in urls) == (2 if script == NO_FLAC else 0)
    assert {row["sample_rate"] for row in site.answers("mixed")} == {rate}


def test_matching_plays_the_gain_that_it_stores_and_never_clips(visit, site):
    listener = visit("loud", record=True, script=WATCH_CONTEXT)
    slider = listener.page.get_by_role("slider")
    listener.button("Play the reference").click()
    wait_until_still(listener)
    listener.button("Play the sound").evaluate("""async (play) => {
        play.click();
        const slider = document.querySelector("[type=range]");
        for (const value of [slider.min, slider.max, slider.min, slider.max]) {
            const until = context.currentTime + 0.15;
            while (context.currentTime < until) await new Promise((resolve) => setTimeout(resolve, 10));
            slider.value = value;
            slider.dispatchEvent(new Event("input", {bubbles: true}));
        }
    }""")
    wait_until_still(listener)
    reference, sound = listener.recording().sounds()
    assert (round(reference.pitch), round(sound.pitch)) == (300, 500)
    assert 0.8 < sound.peak < 0.9
    assert largest_step(sound) < 1.05  # the level jumped by 24 dB, and the wave did not
    assert not re.search(r"\d", listener.page.inner_text("fieldset") + slider.get_attribute("aria-valuetext"))

    listener.go_on()
    listener.sees("Thank you")
    assert site.values("loud") == pytest.approx([20 * np.log10(sound.peak / reference.peak)], abs=0.02)


def test_familiarisation_plays_every_clip_and_goes_on_after_a_reload(visit):
    listener = visit("examples", record=True)
    listener.sees("Get to know the sounds")
    expect(listener.button("Continue")).to_be_disabled()
    assert sorted(round(sound.pitch, -1) for sound in heard(listener)) == [300, 320, 340, 360]
    listener.page.reload()
    expect(listener.page.locator(".status")).to_have_text("4 of 4 heard")
    listener.go_on()
    listener.sees("Trial 1 of 4")


def test_a_clip_that_cannot_be_fetched_is_waited_for(visit, site):
    listener = visit()
    listener.page.route("**/audio/*", lambda route: route.fulfill(status=503))
    listener.open(site.link("plain"))
    expect(listener.page.locator("#connection")).to_contain_text("HTTP 503")
    expect(listener.button("Play")).to_be_disabled()
    listener.page.route("**/audio/*", lambda route: route.fulfill(content_type="audio/flac", body="damaged"))
    expect(listener.page.locator(".status")).to_have_text("This sound could not be loaded.")
    listener.page.unroute_all()
    listener.button("Try again").click()
    listener.button("Play").click()
    expect(listener.page.get_by_role("radio").first).to_be_enabled()


def test_nothing_that_reaches_the_browser_gives_a_clip_away(visit, site):
    listener, responses = visit(), []
    listener.page.on("response", lambda response: responses.append(response))
    listener.open(site.link("secret")).listen()
    told = [listener.page.content(), listener.page.evaluate("JSON.stringify(localStorage)")]
    for response in responses:
        assert response.url.startswith("http://lab.test:")
        assert not {"etag", "last-modified", "set-cookie"} & set(response.all_headers())
        again = response.request.method == "GET" and requests.get(response.url.replace("lab.test", "127.0.0.1"))
        told += [
            response.url,
            str(response.all_headers()),
            (again.content if again else response.body()).decode("latin-1"),
        ]
    assert any(text.startswith("fLaC") for text in told)
    assert any('"trials":' in text for text in told)
    assert not re.search("fake_01|vocoder|codec_x", " ".join(told))

"""The page in Firefox and WebKit, and in all three browsers on a 96 kHz sound card."""

import shutil
import subprocess
from contextlib import closing, contextmanager

import numpy as np
import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import WebDriverWait

from tests.browser import LAB_HOST
from tests.listener.driving import Listener
from tests.listener.sound_card import running, sound_card
from tests.server import wait_for


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


@contextmanager
def firefox(environment):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.set_preference("network.dns.localDomains", LAB_HOST)
    options.set_preference("network.proxy.type", 0)
    options.set_preference("media.autoplay.default", 1)  # as for people: no sound before a click or a key
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"), env=environment)) as driver:
        yield driver, LAB_HOST


@contextmanager
def webkit(environment):
    """WebKitGTK has no way to give a host name an address, so it is tested on the loopback address."""
    path = program("WebKitWebDriver")
    with running([program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE) as screen:
        environment = environment | {"DISPLAY": f":{int(screen.stdout.readline())}", "NO_AT_BRIDGE": "1"}
        environment["WEBKIT_DISABLE_COMPOSITING_MODE"] = "1"
        with webdriver.WebKitGTK(service=webdriver.WebKitGTKService(path, env=environment)) as driver:
            yield driver, "127.0.0.1"


class Person:
    def __init__(self, driver, host, card):
        self.driver, self.host, self.card = driver, host, card

    def open(self, link):
        self.driver.get(link.replace("127.0.0.1", self.host))

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def until(self, condition):
        return WebDriverWait(self.driver, 60, 0.05, [StaleElementReferenceException]).until(lambda _: condition())

    def sees(self, heading):
        self.until(lambda: [found.text for found in self.all("h1")] == [heading])

    def click(self, selector, index=0):
        self.until(lambda: self.all(selector)[index:])[0].click()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def listen(self, clips=1):
        for heard in range(clips):
            self.until(lambda: len(self.all(".play:enabled")) == clips)
            self.press(Keys.SPACE)
            self.until(lambda heard=heard: len(self.all(".heard")) > heard)

    def passes(self, heading, *keys, clips=0):
        self.sees(heading)
        self.listen(clips)
        self.press(*keys, Keys.ENTER)


@pytest.fixture(scope="module")
def card():
    program("pulseaudio")
    program("parec")
    with sound_card() as card:
        yield card


@pytest.fixture(scope="module", params=[firefox, webkit])
def person(request, card):
    with request.param(card.environment) as (driver, host):
        driver.set_window_size(900, 1000)
        yield Person(driver, host, card)


def is_the_tone(recording, pitch, seconds):
    """On a busy machine a card runs dry and drops some sound, so only the tap in test_playback gives exact lengths."""
    pieces = recording.sounds(floor=0.02, silence=0.002)
    longest = max(pieces, key=lambda piece: piece.seconds)
    assert longest.pitch == pytest.approx(pitch, rel=0.02)
    assert 0.7 * seconds < sum(piece.seconds for piece in pieces) < 1.05 * seconds
    assert np.allclose(longest.samples[:, 0], longest.samples[:, 1], atol=1e-4)


def test_pitch_length_and_plays_on_a_96_khz_card(person, site):
    person.open(site.link("mixed"))
    for number, tone in enumerate([(1000, 0.3), (440, 0.5)], 1):
        person.passes(f"Trial {number} of 2", "5", clips=1)
        is_the_tone(person.card.recording(), *tone)
    person.sees("Thank you")

    person.open(site.link("thrice"))
    person.passes("Trial 1 of 2", "5", clips=1)
    recording = person.card.recording()
    person.until(lambda: site.answers("thrice"))
    is_the_tone(recording, clip_pitch(site, site.answers("thrice")[0]), 1.5)


def clip_pitch(site, answer):
    (stimulus,) = site.sql("SELECT name FROM earmark_studies_stimulus WHERE id = ?", answer["stimulus_id"])
    return {"clip0.wav": 300, "clip1.wav": 320}[stimulus["name"]]


def test_chromium_on_a_96_khz_card(browser, card, site):
    chromium = browser.browser_type.launch(
        executable_path=shutil.which("chromium"),
        args=["--no-proxy-server", f"--host-resolver-rules=MAP {LAB_HOST} 127.0.0.1"],
        ignore_default_args=["--mute-audio"],
        env=card.environment,
    )
    with closing(chromium), Listener(chromium, site.link("thrice")) as listener:
        assert listener.page.evaluate("new AudioContext().sampleRate") == 96_000
        listener.rate(5)
        (answer,) = wait_for(lambda: site.answers("thrice"))
        assert answer["sample_rate"] == 44_100
        is_the_tone(card.recording(), clip_pitch(site, answer), 1.5)


def test_every_kind_with_a_reload_on_the_way(person, site):
    person.open(site.link("tour"))
    person.click("[name=consent]")
    person.click(".actions button")
    person.passes("Instructions")
    person.passes("Set your volume", clips=1)
    person.passes("Blend")
    person.passes("Get to know the sounds", clips=1)
    person.passes("Trial 1 of 9", "7", "3", Keys.TAB, Keys.END, clips=1)

    person.sees("Trial 2 of 9")
    person.driver.refresh()
    person.sees("Trial 2 of 9")
    for question, point in enumerate((2, 3)):
        person.until(lambda: len(person.all(".play:enabled")) == 2)
        person.click(".play", question)
        person.click("fieldset:enabled input", 3 * question + point - 1)
    person.click(".actions button")
    person.passes("Trial 3 of 9", "4", clips=1)
    person.sees("Take a break")
    person.click(".actions button:enabled")
    person.passes("Trial 4 of 9", "4", clips=1)
    person.passes("Trial 5 of 9", Keys.TAB, Keys.TAB, Keys.SPACE, clips=1)
    person.sees("Trial 6 of 9")
    person.listen(2)
    slider = person.all("[type=range]")[0]
    slider.send_keys(Keys.HOME, Keys.END)
    top = float(slider.get_attribute("max"))
    person.press(Keys.ENTER)
    person.passes("Practice · Trial 7 of 9", "1", Keys.ENTER, clips=1)
    person.passes("The practice is over")
    person.passes("Trial 8 of 9", "2", clips=1)
    person.sees("A few questions")
    person.press(Keys.TAB, Keys.SPACE)
    person.all("textarea")[0].send_keys("a&b+c%")
    person.click(".actions button")
    person.sees("Thank you")
    assert site.values("tour") == [7, 3, 100, 2, 3, 4, 4, "dark", top, "real", "synthetic", "yes", "", "", "a&b+c%"]
    person.card.recording()

"""Takes a study through the listener's page as a person does: by what the page shows.

with Listener(browser, link, record=True) as listener:
    code = listener.take(lambda trial: 7 if trial.recording.sounds()[0].pitch > 400 else 2)
"""

import re
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect

from tests.browser import LAB_HOST
from tests.listener.recording import Recording

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)

HURRY = Path(__file__).with_name("hurry.js").read_text()
_PASSING = re.compile("^(Loading|Saving|正在加载|正在保存)")
_THANKS = ("Thank you", "感谢您的参与")


@dataclass
class Trial:
    number: int
    prompt: str
    recording: Recording | None


class Listener:
    """One person's browser, on the plain-HTTP host. `options` go to Playwright's `new_context`."""

    def __init__(self, browser, link=None, *, record=False, script=None, **options):
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.record, self.errors = record, []
        self.context.on("weberror", lambda error: self.errors.append(f"{error.page.url}: {error.error}"))
        if script:
            self.context.add_init_script(script)
        if record:
            self.context.add_init_script(path=Path(__file__).with_name("tap.js"))
        self.page = self.context.new_page()
        if link:
            self.open(link)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.context.close()
        assert not self.errors, self.errors

    def open(self, link):
        self.page.goto(link.replace("127.0.0.1", LAB_HOST))
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def heading(self):
        """The screen's heading, once the page is neither loading nor saving."""
        return self.page.locator("h1").filter(has_not_text=_PASSING).inner_text()

    def sees(self, heading):
        expect(self.page.locator("h1")).to_have_text(heading)

    def listen(self):
        """Play each clip on the screen for as long as the page demands."""
        self.heading()
        for transport in self.page.locator(".transport").all():
            if "heard" not in transport.get_attribute("class"):
                transport.get_by_role("button").click()
                expect(transport).to_have_class(re.compile("heard"))

    def choose(self, label, question=0):
        """Choose the option with this label, or the point with this number."""
        name = re.compile(rf"^{re.escape(str(label))}( |$)")
        self.page.locator("main fieldset").nth(question).get_by_role("radio", name=name).check()

    def go_on(self):
        """Press Start, Continue or Next, and wait for the screen to go."""
        heading = self.page.locator("h1").element_handle()
        self.page.locator(".actions button").click()
        heading.wait_for_element_state("hidden")
        heading.dispose()

    def rate(self, value):
        self.listen()
        self.choose(value)
        self.go_on()

    def recording(self):
        """What the page has played since the last call. Needs `record=True`."""
        url = self.page.evaluate("takeRecording()")
        return url and Recording.from_data_url(url)

    def reach_trial(self):
        """Pass consent, instructions, examples and breaks. Returns False where the study has ended instead."""
        while self.heading() not in _THANKS:
            if self.page.locator(".trial").count():
                return True
            for box in self.page.locator("[name=consent]").all():
                box.check()
            self.listen()
            self.go_on()
        return False

    def take(self, rating=lambda trial: 5):
        """Take a study of ratings to its end, asking `rating(trial)` for each question. Returns the completion code."""
        while self.reach_trial():
            number = int(re.search(r"\d+", self.heading())[0])
            if self.record:
                self.recording()
            self.listen()
            recording = self.recording() if self.record else None
            for index, prompt in enumerate(self.page.locator("main legend").all_text_contents()):
                self.choose(rating(Trial(number, prompt, recording)), index)
            self.go_on()
        return self.page.locator(".code dd").inner_text()

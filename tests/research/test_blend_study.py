"""The violin-blend study from upload to trained model, in a real browser, on real recordings."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
import soundfile
from playwright.sync_api import expect
from scipy import signal

from tests.browser import LAB_HOST
from tests.listener.driving import PATIENCE_MS, Listener
from tests.shared_data import DATA, needs_data

VIOLINS = DATA / "audio" / "violins"
START, SECONDS = 1.0, 0.5


def download(page, link):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).click()
    return started.value.path().read_bytes()


def build_study(page):
    page.get_by_role("link", name="Add clips").click()
    page.get_by_label("Name").fill("Violin notes")
    page.get_by_role("button", name="Continue").click()
    page.locator("[data-upload][data-ready]").get_by_label("Choose a folder").set_input_files(VIOLINS)
    expect(page.locator("#runs")).to_contain_text("26 clips added. Attributes set for 26 clips.")
    player = page.get_by_role("button", name="Play violins/iowa/iowa_055")
    player.click()
    expect(player).to_have_attribute("style", re.compile(r"--played: [1-9]"))

    page.get_by_text("Make new clips").click()
    page.get_by_role("link", name="Mixes and excerpts from a table").click()
    page.get_by_label("Table").set_input_files(VIOLINS / "pairs.csv")
    page.get_by_role("button", name="Make the clips").click()
    expect(page.locator("#runs")).to_contain_text("15 clips made.")

    page.get_by_role("link", name="Create a study").click()
    page.get_by_label("Title").fill("Two violins")
    page.get_by_role("radio", name="Blend of two violins").check()
    page.get_by_role("button", name="Create the study").click()
    page.get_by_role("link", name="Edit the audio preparation").click()
    page.get_by_label("Excerpt start").fill(str(START))
    page.get_by_label("Excerpt length").fill(str(SECONDS))
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Edit part 1").click()
    page.get_by_label("Seconds between plays").fill("0.15")
    page.get_by_role("button", name="Save").click()

    with page.expect_popup() as preview:
        page.get_by_role("link", name="Preview as a listener").click()
    expect(preview.value.locator("body")).to_contain_text("fuse into one")
    preview.value.close()
    page.get_by_role("button", name="Open the study").click()
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.get_by_label("Listeners' link").input_value()


def mixes():
    """Each pair's excerpt, summed here from the source files, by the name that its clip should have."""
    pairs = pd.read_csv(VIOLINS / "pairs.csv")
    found = {}
    for a, b, midi in zip(pairs["clip_a"], pairs["clip_b"], pairs["midi"], strict=True):
        tracks = [
            soundfile.read(VIOLINS / name, start=round(START * 44_100), frames=round(SECONDS * 44_100))
            for name in (a, b)
        ]
        assert [rate for _, rate in tracks] == [44_100] * 2
        found[f"violins/{a[:-5]} + violins/{b[:-5]}"] = (tracks[0][0] + tracks[1][0], midi)
    return found


def likeness(heard, mix):
    """The correlation and the ratio of two magnitude spectra, taken between the fades. Filtering shifts phase."""
    middle = slice(round(0.06 * 44_100), round(0.29 * 44_100))
    spectra = [signal.periodogram(samples[middle], window="hann")[1][60:] ** 0.5 for samples in (heard, mix)]
    return np.corrcoef(*spectra)[0, 1], np.linalg.norm(spectra[0]) / np.linalg.norm(spectra[1])


@needs_data
def test_a_researcher_runs_the_study_from_upload_to_model(browser, server, tmp_path):
    server.add_administrator("researcher", "a long password")
    context = browser.new_context()
    context.set_default_timeout(PATIENCE_MS)
    errors = []
    context.on("weberror", lambda error: errors.append(error.error))
    page = context.new_page()
    page.goto(server.url.replace("127.0.0.1", LAB_HOST))
    page.get_by_label("Username").fill("researcher")
    page.locator("[name=password]").fill("a long password")
    page.get_by_role("button", name="Log in").click()
    link = build_study(page)

    # Each listener rates by ear: they find which mix was played, and rate high notes as blended.
    sources, given = mixes(), []

    def rate(trial, bias):
        plays = trial.recording.sounds(floor=1e-4, silence=0.1)
        assert [play.seconds for play in plays] == pytest.approx([SECONDS] * 3, abs=0.03)
        np.testing.assert_array_equal(plays[0].samples[:, 0], plays[0].samples[:, 1])
        scores = {name: likeness(plays[0].samples[:, 0], mix) for name, (mix, _) in sources.items()}
        name = max(scores, key=scores.get)
        assert scores[name] == pytest.approx((1, 1), abs=0.05)
        given.append((name, (8 if sources[name][1] > 68 else 2) + bias))
        return given[-1][1]

    for bias in (0, 1):
        with Listener(browser, link, record=True) as listener:
            assert listener.take(lambda trial, bias=bias: rate(trial, bias))
    assert [name for name, _ in given[:15]] != [name for name, _ in given[15:]]

    expect(page.locator("#progress")).to_contain_text(re.compile(r"Finished\s*2"))
    answers = pd.read_csv(io.BytesIO(download(page, "Download the answers")))
    assert list(zip(answers["clip"], answers["value"], strict=True)) == given
    assert set(answers["plays"]) == {3} and list(answers["block"][:15]) == [1] * 10 + [2] * 5

    page.get_by_role("button", name="Make the report").click()
    page.get_by_text("Download the report").click()
    report = zipfile.ZipFile(io.BytesIO(download(page, "Everything")))
    means = pd.read_csv(report.open("tables/clips.csv")).set_index("clip")["mean"]
    assert means.to_dict() == {name: 8.5 if midi > 68 else 2.5 for name, (_, midi) in sources.items()}
    assert b"Cronbach" in report.read("report.html")

    page.get_by_role("button", name="Train a model").click()
    page.get_by_role("link", name="Open the model").click(timeout=3 * PATIENCE_MS)
    zipfile.ZipFile(io.BytesIO(download(page, "Download the model"))).extractall(tmp_path / "model")
    by_pitch = sorted(sources.values(), key=lambda source: source[1])
    for name, (mix, _) in {"low.wav": by_pitch[0], "high.wav": by_pitch[-1]}.items():
        soundfile.write(tmp_path / name, mix, 44_100, subtype="FLOAT")
    predicted = server.run("predict", tmp_path / "model", tmp_path / "low.wav", tmp_path / "high.wav").stdout
    assert list(pd.read_csv(io.StringIO(predicted))["predicted"]) == ["low", "high"]
    assert not errors
    context.close()

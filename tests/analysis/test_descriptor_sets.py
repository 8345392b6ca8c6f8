"""The sets other than timbre, and the page that defines every column."""

import re
import sys
from pathlib import Path

import librosa
import numpy as np
import opensmile
import pytest

from earmark.demo.violins import violin_duet
from earmark_analysis.audio.sound import Sound
from earmark_analysis.descriptors import egemaps
from earmark_analysis.descriptors.choices import Choices
from earmark_analysis.descriptors.erb import CENTRES, Erb
from earmark_analysis.descriptors.extract import summarise
from earmark_analysis.descriptors.mel import mel_slices
from earmark_analysis.descriptors.registry import DESCRIPTOR_SETS
from earmark_analysis.descriptors.statistics import FULL
from earmark_analysis.descriptors.timbre.columns import FAMILIES, SINGLE, WHOLE
from earmark_analysis.errors import InputError
from tests.analysis.signals import RATE, laid_out, noise, seconds, tone

PAGE = (Path(__file__).parents[2] / "docs" / "descriptors.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def duet():
    return Sound(violin_duet(0.5, seed=1).resampled(RATE).samples[: 2 * RATE], RATE)


def test_the_instrument_preset_equals_librosas(duet):
    y = duet.resampled(22_050).samples[:, 0]
    emphasised = librosa.effects.preemphasis(y, coef=0.97, zi=0)
    # librosa centres a short window in its FFT, so its first window begins (1024 − 794) / 2 samples in.
    expected = librosa.feature.mfcc(
        y=np.pad(emphasised, 115), sr=22_050, n_mfcc=14, n_fft=1024, win_length=794, hop_length=397, window="hamming",
        center=False, n_mels=20, fmin=20, fmax=10_000, htk=True,
    )  # fmt: skip
    np.testing.assert_allclose(
        Choices(set="mfcc", mfcc_preset="instrument").descriptors().frames(y), expected.T, atol=0.01
    )


def test_mfcc_settings_are_used_and_checked():
    mfcc = Choices(set="mfcc", mfcc_coefficients=8, mfcc_window_ms=50, mfcc_pre_emphasis=0).descriptors()
    assert mfcc.frames(noise()[:16_000]).shape == (39, 8)
    with pytest.raises(InputError, match="10 mel bands cannot give 14"):
        Choices(set="mfcc", mfcc_bands=10).descriptors()
    with pytest.raises(InputError, match="too short to fill 128"):
        Choices(set="mfcc", mfcc_bands=128, mfcc_window_ms=5).descriptors()


def test_mel_slices_equal_librosas_and_know_their_place(duet):
    sound = Sound(laid_out([duet.samples[:, 0]], [0.4], 2.5), RATE)
    found, images = mel_slices(sound, recording="take")
    assert images.shape == (10, 128, 21)
    assert (found[0].start, found[0].end, found[0].recording) == (0.4, 0.6, "take")
    power = librosa.feature.melspectrogram(
        y=found[3].of(sound).samples[:, 0], sr=RATE, hop_length=441, window="hamming", fmin=20, fmax=16_000, htk=True
    )
    np.testing.assert_allclose(images[3], librosa.power_to_db(power), atol=0.01)


def test_erb_bands_lie_and_pass_as_glasberg_and_moore_say():
    assert (len(CENTRES), CENTRES[0], CENTRES[-1]) == pytest.approx((77, 30, 16_000))
    assert np.diff(21.4 * np.log10(4.37 * CENTRES / 1000 + 1)) == pytest.approx(0.5, abs=0.01)
    levels = summarise(Sound(0.5 * np.sin(2 * np.pi * CENTRES[40] * seconds()), RATE), Erb())
    assert (levels.argmax(), levels.max()) == (40, pytest.approx(10 * np.log10(0.125), abs=0.1))
    # White noise passes a filter as it would a rectangle one ERB wide.
    widths = 10 ** (summarise(Sound(noise(10), RATE), Erb()) / 10) / (0.01 / (RATE / 2))
    assert widths[4:] == pytest.approx(24.7 * (4.37 * CENTRES[4:] / 1000 + 1), rel=0.15)


def test_erb_durations_count_from_the_onset():
    sound = Sound(np.concatenate([np.zeros(RATE), tone(220, 1), tone(2000, 1)]), RATE)
    high = np.abs(CENTRES - 4000).argmin()
    first, longer, whole, padded = (summarise(sound, Erb(seconds=each))[high] for each in (1, 1.2, 0, 4))
    assert first < -70
    assert whole - longer == pytest.approx(10 * np.log10(3), abs=0.5)
    assert whole - padded == pytest.approx(10 * np.log10(2), abs=0.1)


def test_egemaps_equals_opensmiles(duet):
    samples = np.rint(duet.samples[:, 0] * 32768) / 32768
    expected = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02).process_signal(samples, RATE)
    assert egemaps.Egemaps().columns == list(expected.columns)
    assert len(expected.columns) == 88
    np.testing.assert_allclose(summarise(Sound(samples, RATE), egemaps.Egemaps()), expected.iloc[0], rtol=1e-6)
    assert egemaps.Egemaps().frames(samples[:RATE]).shape[1] == 25


def test_egemaps_survives_full_scale():
    square = np.sign(np.sin(2 * np.pi * 220 * seconds(0.5)))
    full, nearly = (summarise(Sound(square * gain, RATE), egemaps.Egemaps()) for gain in (1, 0.999))
    assert full[-1] == pytest.approx(nearly[-1], abs=0.05)  # the equivalent sound level, in dB


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "opensmile", None)
    egemaps._smile.cache_clear()
    with pytest.raises(InputError, match=r"pip install 'earmark\[egemaps\]'"):
        summarise(Sound(tone(), RATE), egemaps.Egemaps())


def documented():
    """Each name in the first cell of a table's row, with the second cell."""
    rows = [[cell.strip() for cell in line.split("|")[1:3]] for line in PAGE.splitlines() if line.startswith("| `")]
    return {name: unit for names, unit in rows for name in re.findall("`(.+?)`", names)}


def test_the_page_gives_every_timbre_descriptor_its_unit():
    units = WHOLE | SINGLE | {f"{name}_*": unit for name, (_, unit) in FAMILIES.items()}
    assert {name: documented().get(name) for name in units} == {name: unit or "none" for name, unit in units.items()}
    assert all(f"`_{statistic}`" in PAGE for statistic in FULL)


@pytest.mark.parametrize("name", DESCRIPTOR_SETS)
def test_the_page_defines_every_column(name):
    assert Choices(set=name).descriptors().name == name
    defined = re.compile("|".join(re.escape(each).replace(r"\*", ".*") + "(_.+)?" for each in documented()))
    descriptors = DESCRIPTOR_SETS[name]()
    assert [column for column in descriptors.columns + descriptors.series if not defined.fullmatch(column)] == []

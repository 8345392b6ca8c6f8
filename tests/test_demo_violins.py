"""The demo's synthesised duets."""

import numpy as np
import pytest
from scipy import fft, signal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score

from earmark.demo.violins import violin_duet
from earmark_analysis.audio.decode import read_sound
from earmark_analysis.audio.files import find_audio
from tests.shared_data import DATA, needs_data

BLENDS = np.random.default_rng(0).random(50)


@pytest.fixture(scope="module")
def duets():
    return [violin_duet(blend, seed) for seed, blend in enumerate(BLENDS)]


def octave_levels(sounds):
    spectra = [signal.welch(sound.samples[:, 0], sound.rate, nperseg=2048) for sound in sounds]
    frequencies, power = spectra[0][0], np.mean([power / power.sum() for _, power in spectra], axis=0)
    return 10 * np.log10(np.histogram(frequencies, 350 * 2 ** np.arange(6), weights=power)[0])


def test_each_seed_gives_its_own_clean_fragment(duets):
    assert len({duet.samples.tobytes() for duet in duets}) == len(duets)
    for duet in duets:
        assert duet.channels == 1 and 3 <= duet.duration <= 5 and 0.1 < duet.peak < 0.9
        assert np.abs(duet.samples[[0, -1]]).max() < 1e-3
    assert np.array_equal(violin_duet(BLENDS[3], 3).samples, duets[3].samples)
    other_rate = violin_duet(BLENDS[3], 3, rate=16000)
    assert other_rate.rate == 16000 and other_rate.duration == pytest.approx(duets[3].duration, abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_fused_duet_is_more_nearly_one_periodic_sound(seed):
    def periodicity(blend):
        _, _, power = signal.spectrogram(violin_duet(blend, seed).samples[:, 0], nperseg=2048, nfft=4096)
        correlation = fft.irfft(power, axis=0)
        return np.median(correlation[30:400].max(axis=0) / correlation[0])

    assert periodicity(1) > periodicity(0)


@needs_data
def test_the_long_term_spectrum_is_that_of_real_violins(duets):
    real = [read_sound(path) for path in find_audio(DATA / "audio" / "violins")]
    assert octave_levels(duets) == pytest.approx(octave_levels(real), abs=4)


def test_blend_is_learnable_from_cepstra_but_not_perfectly(duets):
    corners = 700 * np.expm1(np.linspace(0, np.log1p(22050 / 700), 42))
    mel = np.array([np.interp(fft.rfftfreq(4410, 1 / 44100), corners[i : i + 3], [0, 1, 0]) for i in range(40)])
    spectra = (signal.spectrogram(duet.samples[:, 0], 44100, "hamming", 4410, 2205)[2] for duet in duets)
    cepstra = [fft.dct(np.log(mel @ power + 1e-14), axis=0)[:14].mean(axis=1) for power in spectra]
    assert 0.7 < cross_val_score(LinearDiscriminantAnalysis(), np.array(cepstra), BLENDS > 0.5, cv=10).mean() < 0.99

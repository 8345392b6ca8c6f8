"""A model that learnt from prepared clips prepares a new file alike."""

import numpy as np

from earmark.demo.violins import violin_duet
from earmark_analysis.audio.loudness import measure
from earmark_analysis.audio.recipe import Recipe
from earmark_analysis.audio.shape import shape
from earmark_analysis.audio.sound import Sound
from earmark_analysis.learning.card import Preparation
from earmark_analysis.learning.examples import Example, Target
from earmark_analysis.learning.model import load_model
from earmark_analysis.learning.train import train


def heard(sound):
    sound, _ = shape(sound, Recipe(high_pass=200), sound.rate)
    return Sound(sound.samples * 10 ** (measure(sound).gain_to(-23) / 20), sound.rate)


def test_rumble_and_level_that_the_study_removed_do_not_move_a_prediction(tmp_path):
    duets = [violin_duet(number % 2, number) for number in range(12)]
    examples = [Example(str(n), lambda duet=duet: heard(duet), "ab"[n % 2]) for n, duet in enumerate(duets)]
    train(
        examples, tmp_path, target=Target("blend"), method="lda", preparation=Preparation(high_pass=200, loudness=-23)
    )
    model = load_model(tmp_path)
    assert "high-passed at 200 Hz" in (tmp_path / "report.html").read_text(encoding="utf-8")
    for number, duet in enumerate(duets):
        rumble = 0.1 * np.sin(2 * np.pi * 40 * np.arange(duet.frames) / duet.rate) * np.hanning(duet.frames)
        assert model.predict(Sound(0.05 * (duet.samples[:, 0] + rumble), duet.rate)).label == "ab"[number % 2]
    assert "silent" in model.predict(Sound(np.full(44_100, 1e-5), 44_100)).refusal

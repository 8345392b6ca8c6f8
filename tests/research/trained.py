"""Small models of plucked tones, trained once for each process and stored as a worker would store them."""

import io
from functools import cache, partial
from pathlib import Path

import numpy as np
import soundfile
from django.conf import settings
from django.utils import timezone

from earmark_analysis.audio.sound import Sound
from earmark_analysis.learning.examples import Example, Target
from earmark_analysis.learning.storage import read_card
from earmark_analysis.learning.train import train
from earmark_results.models import TrainedModel
from earmark_studies import storage
from earmark_studies.models import Project, Run

RATE = 48_000
# By how much each partial is weaker than the one below. One name has markup, which must stay text.
SLOPES = {"dull": 0.3, "<b>warm</b>": 0.6, "bright": 0.9}
WORTH = {
    "quality": dict(zip(SLOPES, (2, 3, 4.5), strict=True)),
    "price": dict(zip(SLOPES, (900, 5e3, 4e4), strict=True)),
}
NOTICE = "These answers come from simulated listeners."


def pluck(slope, hz=300, seconds=0.5):
    time = np.arange(round(seconds * RATE)) / RATE
    partials = sum(slope**k * np.sin(2 * np.pi * (k + 1) * hz * time) for k in range(20))
    samples = partials * np.exp(-3 * time / seconds) * np.minimum(1, 50 * (seconds - time))
    return 0.4 * samples / np.abs(samples).max() + np.random.default_rng(0).normal(0, 3e-4, len(time))


def phrase(*labels):
    return np.concatenate([pluck(SLOPES[label], 250 + 45 * at) for at, label in enumerate(labels)])


def noise(seconds=1):
    return np.random.default_rng(1).normal(0, 0.05, seconds * RATE)


def wav(samples, rate=RATE, form="WAV"):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, "PCM_16", format=form)
    return file.getvalue()


@cache
def trained(values=False):
    """The folder of a model of the classes, or of their slopes as values."""
    examples = [
        Example(f"secret-{slope}-{hz}.wav", partial(Sound, pluck(slope, hz), RATE), slope if values else label)
        for label, slope in SLOPES.items()
        for hz in range(220, 500, 20 if values else 40)
    ]
    target = Target("slope") if values else Target("maker", ("A secret note.",), NOTICE, worth=WORTH)
    folder = Path(settings.HOME, "trained", target.name)
    train(examples, folder, target=target, title="Secret title")
    return folder


def store(folder, project=None):
    card = read_card(folder)
    run = Run.objects.create(
        project=project or Project.default(), job="train", title="Train", state=Run.State.DONE, ended_at=timezone.now()
    )
    run.files = storage.store_folder(folder, run.folder)
    run.save()
    return TrainedModel.objects.create(run=run, title=card.title, card=card.model_dump(mode="json"))

"""The default method's errors on real recordings, beside those of MFCCs and a support-vector machine.

Both get the same splits. A cross-validated figure is the mean over `SEEDS` of them, and its row names our worst.
"""

import hashlib
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import librosa
import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA, Result
from earmark_analysis.audio.decode import read_sound
from earmark_analysis.descriptors.cache import Cache, FolderCache
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import predictions
from earmark_analysis.learning.examples import Example, Target
from earmark_analysis.learning.loading import load_examples
from earmark_analysis.learning.methods.auto import Auto
from earmark_analysis.learning.model import load_model
from earmark_analysis.learning.splits import stratified_folds
from earmark_analysis.learning.train import train
from earmark_analysis.progress import silent

SEEDS = range(5)
PEER = "librosa MFCCs into an SVM"
RATED = [("oldenburg_exp1", "pleasantness"), ("oldenburg_exp1", "brightness"), ("fm_semantic", "bright")]


@dataclass(frozen=True)
class Task:
    """The same clips, as each side describes them."""

    data: Dataset
    mfccs: np.ndarray

    def take(self, rows: np.ndarray) -> Task:
        return Task(self.data.take(rows), self.mfccs[rows])


Learner = Callable[[Task, Task, int], np.ndarray]


def run() -> Iterator[Result]:
    if not DATA.is_dir():
        return
    with threadpool_limits(1), tempfile.TemporaryDirectory() as name:
        cache = FolderCache(Path(name, "cache"))
        known = recordings("instruments", "instrument")
        yield compare("Ten instruments, 5-fold: wrong", partial(cross_validated, described(known, cache)))
        yield transferred(known, recordings("instruments_other", "instrument"), cache, Path(name, "model"))
        pianos = described(recordings("pianos", "piano", "midi"), cache)
        yield compare("Six pianos, grouped by note: wrong", partial(cross_validated, pianos))
        plucked = described(recordings("real_synth", "truth", "instrument"), cache)
        yield compare("Real or synthesised, grouped by instrument: wrong", partial(cross_validated, plucked))
        for study, question in RATED:
            rated = described(ratings(study, question), cache)
            yield compare(f"Mean {question} in {study}: 1 − r", partial(cross_validated, rated), "")
        for job, times in [("labels shuffled", 1), ("labels shuffled and every file twice", 2)]:
            yield compare(f"Six pianos, {job}: wrong", partial(shuffled, pianos, times))


def compare(job: str, error: Callable[[Learner, int], float], unit: str = "%") -> Result:
    our, their = (np.array([error(learner, seed) for seed in SEEDS]) for learner in (ours, usual))
    return Result(f"{job} (at most {our.max():.3g}{unit})", our.mean(), their.mean(), PEER, unit)


def ours(training: Task, test: Task, seed: int) -> np.ndarray:
    return predictions(Auto().output(Auto().fit(training.data.without(), seed), test.data.clips))


def usual(training: Task, test: Task, seed: int) -> np.ndarray:
    return machine(bool(training.data.classes)).fit(training.mfccs, training.data.labels).predict(test.mfccs)


def machine(classifying: bool) -> Pipeline:
    return make_pipeline(StandardScaler(), SVC(C=10) if classifying else SVR())


def cross_validated(task: Task, learner: Learner, seed: int) -> float:
    rows = np.arange(len(task.mfccs))
    predicted = np.empty(len(rows))
    for test in stratified_folds(task.data.strata, task.data.groups, seed):
        predicted[test] = learner(task.take(np.delete(rows, test)), task.take(test), seed)
    return error_of(predicted, task.data)


def transferred(known: pd.DataFrame, other: pd.DataFrame, cache: Cache, out: Path) -> Result:
    """By a stored model, whose "can't tell" is wrong."""
    train(examples(known), out, target=Target("instrument"), cache=cache)
    model = load_model(out)
    answers = [model.predict(read_sound(file)) for file in other["file"]]
    our = [answer.predicted for answer in answers]
    their = machine(True).fit(mfccs(known), known["label"]).predict(mfccs(other))
    refused = sum(bool(answer.refusal) for answer in answers)
    job = f"The same, tested on other recordings: wrong ({refused} of {len(other)} refused)"
    return Result(job, 100 * np.mean(other["label"] != our), 100 * np.mean(other["label"] != their), PEER, "%")


def shuffled(task: Task, times: int, learner: Learner, seed: int) -> float:
    """A file and its double share a group, as `earmark train` arranges for identical audio."""
    rows = np.arange(len(task.mfccs))
    data = replace(task.data, labels=np.random.default_rng(seed).permutation(task.data.labels), groups=rows)
    return cross_validated(replace(task, data=data).take(np.tile(rows, times)), learner, seed)


def error_of(predicted: np.ndarray, data: Dataset) -> float:
    return 100 * np.mean(predicted != data.labels) if data.classes else 1 - np.corrcoef(predicted, data.labels)[0, 1]


def recordings(name: str, target: str, group: str = "clip") -> pd.DataFrame:
    table = pd.read_csv(DATA / "audio" / name / "clips.csv")
    files = [DATA / "audio" / name / clip for clip in table["clip"]]
    return pd.DataFrame({"file": files, "label": table[target], "group": table[group]})


def ratings(study: str, question: str) -> pd.DataFrame:
    answers = pd.read_csv(DATA / "answers" / study / "long.csv")
    means = answers[answers["question"] == question].groupby("clip")["value"].mean()
    files = [DATA / "answers" / study / "audio" / f"{clip}.flac" for clip in means.index]
    return pd.DataFrame({"file": files, "label": means, "group": means.index})


def examples(table: pd.DataFrame) -> list[Example]:
    return [
        Example(file.name, partial(read_sound, file), label, sha256=hashlib.sha256(file.read_bytes()).hexdigest())
        for file, label in zip(table["file"], table["label"], strict=True)
    ]


def mfccs(table: pd.DataFrame) -> np.ndarray:
    frames = (librosa.feature.mfcc(y=librosa.load(file)[0], n_mfcc=20) for file in table["file"])
    return np.array([[*each.mean(axis=1), *each.std(axis=1)] for each in frames])


def described(table: pd.DataFrame, cache: Cache) -> Task:
    inputs = Auto().inputs + Auto().training_inputs
    loaded = load_examples(examples(table), inputs, silent, cache)
    assert not loaded.left_out, loaded.left_out
    clips = Clips({each: [own.arrays[each] for own in loaded.described] for each in inputs})
    labels, classes = table["label"].to_numpy(), ()
    if labels.dtype != float:
        classes, labels = np.unique(labels, return_inverse=True)
    return Task(Dataset(clips, labels, tuple(classes), pd.factorize(table["group"])[0]), mfccs(table))

"""The default method's errors on real recordings, beside those of MFCCs and a support-vector machine.

Both get the same splits. Each figure is the mean over `SEEDS` of them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import librosa
import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA, Result
from earmark_analysis.audio.decode import read_sound
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import predictions
from earmark_analysis.learning.examples import Example
from earmark_analysis.learning.loading import load_examples
from earmark_analysis.learning.methods.auto import Auto
from earmark_analysis.learning.splits import stratified_folds
from earmark_analysis.progress import silent

SEEDS = range(5)
PEER = "librosa MFCCs into an SVM"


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
    with threadpool_limits(1):
        instruments, other = recordings("instruments", "instrument"), recordings("instruments_other", "instrument")
        yield compare("Ten instruments, 5-fold: wrong", partial(cross_validated, instruments))
        yield compare("The same, tested on other recordings: wrong", partial(transferred, instruments, other))
        pianos = recordings("pianos", "piano", "midi")
        yield compare("Six pianos, grouped by note: wrong", partial(cross_validated, pianos))
        plucked = recordings("real_synth", "truth", "instrument")
        yield compare("Real or synthesised, grouped by instrument: wrong", partial(cross_validated, plucked))
        for study, question in [
            ("oldenburg_exp1", "pleasantness"),
            ("oldenburg_exp1", "brightness"),
            ("fm_semantic", "bright"),
            ("fm_semantic", "rough"),
        ]:
            yield compare(f"Mean {question} in {study}: 1 − r", partial(cross_validated, ratings(study, question)), "")
        yield compare("Six pianos, labels shuffled and every file twice: wrong", partial(shuffled, pianos))


def compare(job: str, error: Callable[[Learner, int], float], unit: str = "%") -> Result:
    our, their = (np.mean([error(learner, seed) for seed in SEEDS]) for learner in (ours, usual))
    return Result(job, our, their, PEER, unit)


def ours(training: Task, test: Task, seed: int) -> np.ndarray:
    return predictions(Auto().output(Auto().fit(training.data.without(), seed), test.data.clips))


def usual(training: Task, test: Task, seed: int) -> np.ndarray:
    model = make_pipeline(StandardScaler(), SVC(C=10) if training.data.classes else SVR())
    return model.fit(training.mfccs, training.data.labels).predict(test.mfccs)


def cross_validated(task: Task, learner: Learner, seed: int) -> float:
    rows = np.arange(len(task.mfccs))
    predicted = np.empty(len(rows))
    for test in stratified_folds(task.data.strata, task.data.groups, seed):
        predicted[test] = learner(task.take(np.delete(rows, test)), task.take(test), seed)
    return error_of(predicted, task.data)


def transferred(training: Task, test: Task, learner: Learner, seed: int) -> float:
    return error_of(learner(training, test, seed), test.data)


def shuffled(task: Task, learner: Learner, seed: int) -> float:
    """A file and its double share a group, as `earmark train` arranges for identical audio."""
    rows = np.arange(len(task.mfccs))
    data = replace(task.data, labels=np.random.default_rng(seed).permutation(task.data.labels), groups=rows)
    return cross_validated(replace(task, data=data).take(np.tile(rows, 2)), learner, seed)


def error_of(predicted: np.ndarray, data: Dataset) -> float:
    return 100 * np.mean(predicted != data.labels) if data.classes else 1 - np.corrcoef(predicted, data.labels)[0, 1]


def recordings(name: str, target: str, group: str = "clip") -> Task:
    table = pd.read_csv(DATA / "audio" / name / "clips.csv")
    classes, labels = np.unique(table[target], return_inverse=True)
    files = [DATA / "audio" / name / clip for clip in table["clip"]]
    return described(files, labels, tuple(classes), pd.factorize(table[group])[0])


def ratings(study: str, question: str) -> Task:
    answers = pd.read_csv(DATA / "answers" / study / "long.csv")
    means = answers[answers["question"] == question].groupby("clip")["value"].mean()
    files = [DATA / "answers" / study / "audio" / f"{clip}.flac" for clip in means.index]
    return described(files, means.to_numpy(), (), np.arange(len(means)))


def described(files: Sequence[Path], labels: np.ndarray, classes: tuple[str, ...], groups: np.ndarray) -> Task:
    inputs = Auto().inputs + Auto().training_inputs
    loaded = load_examples([Example(str(file), partial(read_sound, file), "") for file in files], inputs, silent)
    assert not loaded.left_out, loaded.left_out
    clips = Clips({each: [own.arrays[each] for own in loaded.described] for each in inputs})
    frames = (librosa.feature.mfcc(y=librosa.load(file)[0], n_mfcc=20) for file in files)
    mfccs = np.array([[*each.mean(axis=1), *each.std(axis=1)] for each in frames])
    return Task(Dataset(clips, labels, classes, groups), mfccs)

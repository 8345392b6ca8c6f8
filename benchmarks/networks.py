"""The compact network beside a fine-tuned ImageNet backbone, on the same held-out piano notes.

Both run on the CPU, with the folds side by side. The backbone needs its extra, a download and over 20 CPU minutes.
"""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA, Result
from earmark_analysis.audio.decode import read_sound
from earmark_analysis.audio.mono import mix_down
from earmark_analysis.errors import InputError
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import predictions
from earmark_analysis.learning.methods.backbone import Backbone
from earmark_analysis.learning.methods.compact import Compact
from earmark_analysis.learning.networks.base import Network
from earmark_analysis.learning.splits import FOLDS, stratified_folds

PIANOS = DATA / "audio" / "pianos"
SEED = 0
PEER = Backbone(epochs=5)
"""Half the preset's epochs. They fit the training slices, and more would flatter the compact network's time."""


def run() -> Iterator[Result]:
    try:
        PEER.check()
    except InputError:
        return
    if not PIANOS.is_dir():
        return
    ours, peer = cross_validated(Compact()), cross_validated(PEER)
    name = f"{PEER.title} at {PEER.pixels} px for {PEER.epochs} epochs"
    yield Result("Six pianos, grouped by note, compact network: wrong", ours[0], peer[0], name, "%")
    yield Result("The same: CPU time to read, train and predict", ours[1], peer[1], name)


def cross_validated(method: Network) -> tuple[float, float]:
    """The percentage of wrong clips, and the CPU seconds of all the folds."""
    start = time.process_time()
    with threadpool_limits(1):
        data = pianos(method)
    reading = time.process_time() - start
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        folds = pool.map(partial(one_fold, method, data), stratified_folds(data.strata, data.groups, SEED))
        wrong, seconds = np.sum(list(folds), axis=0)
    return 100 * wrong / len(data.labels), reading + seconds


def one_fold(method: Network, data: Dataset, test: np.ndarray) -> tuple[int, float]:
    import torch

    torch.set_num_threads(max(1, (os.cpu_count() or 1) // FOLDS))
    start = time.process_time()
    with patch("torch.accelerator.current_accelerator", return_value=None):
        predicted = predictions(method.output(method.fit(data.without(test), SEED), data.clips.take(test)))
    return np.count_nonzero(predicted != data.labels[test]), time.process_time() - start


def pianos(method: Network) -> Dataset:
    table = pd.read_csv(PIANOS / "clips.csv")
    classes, labels = np.unique(table["piano"], return_inverse=True)
    slices = [method.input.read(mix_down(read_sound(PIANOS / clip))) for clip in table["clip"]]
    return Dataset(Clips({method.input: slices}), labels, tuple(classes), pd.factorize(table["midi"])[0])

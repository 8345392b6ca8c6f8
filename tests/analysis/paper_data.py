"""Descriptor tables with planted truths, for the methods that read one row for each clip."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import HELD_OUT, evaluate
from earmark_analysis.learning.methods.registry import method_named
from earmark_analysis.learning.splits import stratified_folds
from earmark_analysis.learning.study import Evaluated
from earmark_analysis.learning.tabular.base import POOLS

TIMBRE, MFCC = POOLS["timbre_mfcc"]
WIDTH = len(TIMBRE.columns)


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    """As in `train`. On busy cores, more threads make a small perceptron many times slower."""
    with threadpool_limits(1, "blas"):
        yield


def small(name, **settings):
    """The preset, on a set that needs no extra and with few trees."""
    lighter = {"forest": {"trees": 10}, "forward_selection": {"trees": 20, "pool": 4, "descriptors": "timbre"}}
    return method_named(name, lighter.get(name, {}) | settings)


def noise(count, seed=0, columns=12):
    return np.random.default_rng(seed).normal(size=(count, columns))


def dataset(table, labels, groups=None, classes=None):
    """`table` is the first columns of the timbre set, and all others are 0. Whole numbers are classes."""
    timbre = np.zeros((len(table), WIDTH), np.float32)
    timbre[:, : table.shape[1]] = table
    clips = Clips({TIMBRE: list(timbre), MFCC: list(np.zeros((len(table), len(MFCC.columns)), np.float32))})
    names = tuple("abcdefghij"[: classes or labels.max() + 1]) if labels.dtype.kind == "i" else ()
    return Dataset(clips, labels, names, np.arange(len(table)) if groups is None else groups)


def marked(count, classes, seed=0, shift=5.0):
    """Each class stands out in the column with its own number. With no classes, the value is the first column's."""
    table = noise(count, seed)
    if not classes:
        return dataset(table, 3 + table[:, 0])
    labels = np.arange(count) % classes
    table[np.arange(count), labels] += shift
    return dataset(table, labels)


def held_out(method, data, folds=3):
    tests = stratified_folds(data.strata, data.groups, 0, folds)
    return tests, evaluate(method, data, tests, HELD_OUT, 0, keep=folds)


def evaluated(method, data, folds=3):
    every = np.arange(len(data.labels))
    tests, result = held_out(method, data, folds)
    return Evaluated(method, data, list(map(str, every)), every, tests, result, method.fit(data.without(), 0), 0)

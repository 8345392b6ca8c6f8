"""Simulated listeners with planted scales, terms and spaces."""

import numpy as np
import pandas as pd


def graded(rng, *, listeners=14, clips=30, each=None, bias=0.0, categories=9, sds=None):
    """Ratings, the true values and the true boundaries. Bias and noise together have an SD of 1, the scale's unit."""
    values = rng.normal(size=clips)
    values -= values.mean()
    boundaries = np.linspace(-1, 1, categories - 1) * (2 if categories > 5 else 1.5)
    clip = np.repeat(np.arange(clips), each or listeners)
    listener = rng.random((clips, listeners)).argsort(axis=1)[:, :each].ravel()
    noise = (rng.normal(0, bias, listeners)[listener] + rng.normal(size=len(clip))) / np.hypot(1, bias)
    heard = values[clip] + noise * (1 if sds is None else sds[clip])
    answers = {
        "listener": _names("L", listener),
        "clip": _names("c", clip),
        "value": boundaries.searchsorted(heard) + 1,
    }
    return pd.DataFrame(answers), values, boundaries


def timbre_study(rng, *, listeners=20, clips=24, terms=16):
    """Terms graded 1 to 9 in a space of three dimensions, which each listener stretches in their own way.

    Terms 0 to 2 are the dimensions, 3 is a synonym of 0, 4 the opposite of 1, and the others are mixtures.
    """
    space = np.linalg.qr(rng.normal(size=(clips, 3)))[0] * np.sqrt(clips) * [1.5, 1.2, 0.9]
    space -= space.mean(axis=0)
    mixtures = rng.normal(size=(terms - 5, 3))
    loadings = np.r_[np.eye(3), [[1, 0, 0], [0, -1, 0]], mixtures / np.linalg.norm(mixtures, axis=1, keepdims=True)]
    stretch = rng.uniform(0.4, 1.5, (listeners, 1, 3))
    heard = (space * stretch) @ loadings.T + rng.normal(0, 0.5, (listeners, clips, terms))
    listener, clip, term = np.indices(heard.shape).reshape(3, -1)
    value = np.rint(5 + heard + rng.normal(0, 0.4, (listeners, 1, 1))).clip(1, 9).ravel()
    answers = {"listener": _names("L", listener), "clip": _names("c", clip), "question": _names("t", term)}
    return pd.DataFrame(answers | {"value": value}), space, stretch[:, 0] ** 2


def marked_terms(rng, *, listeners=41, clips=72, meanings=8, synonyms=4):
    """A row for each mark. Term t has the meaning t // synonyms; the first of a meaning is its most frequent."""
    meaning = rng.normal(size=(clips, meanings))
    terms = np.arange(meanings * synonyms)
    fits = 1.5 * meaning[:, terms // synonyms] + 0.4 * rng.normal(size=(clips, len(terms)))
    heard = fits + rng.normal(size=(listeners, *fits.shape)) + rng.normal(0, 0.3, (listeners, 1, 1))
    marked = heard > np.where(terms % synonyms, 1.8, 0.8)
    listener, clip, term = np.nonzero(np.dstack([marked, ~marked.any(axis=2)]))
    value = np.where(term < len(terms), _names("t", term), "")
    return pd.DataFrame({"listener": _names("L", listener), "clip": _names("c", clip), "value": value})


def judged(rng, *, listeners=12, clips=14, noise=0.1):
    """Dissimilarities by the INDSCAL model, with its space and weights."""
    space = rng.normal(size=(clips, 3)) * [2, 1.4, 1]
    weights = rng.uniform(0.2, 2, (listeners, 3))
    first, second = np.triu_indices(clips, 1)
    distances = np.sqrt(weights @ ((space[first] - space[second]) ** 2).T)
    listener, pair = np.indices(distances.shape).reshape(2, -1)
    answers = {"listener": _names("L", listener), "clip": _names("c", first[pair]), "other": _names("c", second[pair])}
    value = (distances * rng.lognormal(0, noise, distances.shape)).ravel()
    return pd.DataFrame(answers | {"value": value}), space - space.mean(axis=0), weights


def _names(prefix, numbers):
    return np.array([f"{prefix}{number:03}" for number in range(numbers.max() + 1)])[numbers]

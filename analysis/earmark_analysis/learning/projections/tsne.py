"""Three-dimensional t-SNE of frames, with openTSNE's transform for new ones."""

from typing import Any

import numpy as np

from earmark_analysis.learning.dataset import Clips, Training
from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.learning.projections.base import Projection
from earmark_analysis.learning.projections.moments import MFCC, ClipFrames, Moments
from earmark_analysis.progress import Progress, silent, span

DIMENSIONS = 3
PERPLEXITY = 30
THETA = 0.8
EARLY_STEPS, STEPS, TRANSFORM_STEPS = 100, 200, 50

# These bound a fit at a fixed cost, and placing at a fixed cost per clip.
MAP_FRAMES = 1000
FRAMES_PER_CLIP = 32
CLIPS_PER_CLASS = 100
CLIPS_AT_ONCE = 64


class Tsne(Projection):
    """A map of sampled training frames, which saw no labels. A new frame is placed without moving the map.

    So a clip's position does not depend on the other clips being tested, as it would if the map were made again.
    """

    key = "tsne"
    family = "t-SNE"
    component = "t-SNE "
    packages = ("openTSNE",)
    quick = False

    def in_words(self) -> str:
        return (
            f"t-SNE (openTSNE, Barnes–Hut with θ = {THETA}, {DIMENSIONS} dimensions, perplexity {PERPLEXITY} or a "
            f"third of the frames if less, {EARLY_STEPS} + {STEPS} steps) maps a random sample of at most "
            f"{MAP_FRAMES:,} training frames. A clip is placed on the fixed map by at most {FRAMES_PER_CLIP} evenly "
            f"spaced frames, in {TRANSFORM_STEPS} steps, and a class by at most {CLIPS_PER_CLASS} training clips."
        )

    def fit(self, training: Training, seed: int, progress: Progress = silent) -> Weights:
        from openTSNE import TSNEEmbedding

        random = np.random.default_rng(seed)
        data, moments = training.dataset, training.total(Moments.of)
        weights = {"mean": moments.mean, "scale": self.scale(moments)}
        frames = np.concatenate(list(data.clips[MFCC]))
        weights["frames"] = _scaled(weights, random.choice(frames, min(MAP_FRAMES, len(frames)), replace=False))
        # A random start works for any frames; openTSNE's start from PCA needs three dimensions of variance.
        start = random.normal(scale=1e-4, size=(len(weights["frames"]), DIMENSIONS))
        embedding = TSNEEmbedding(start, _affinities(weights), negative_gradient_method="bh", theta=THETA)
        watch = {"callbacks": lambda *_: progress(0.0, "Mapping frames by t-SNE"), "callbacks_every_iters": 50}
        embedding.optimize(EARLY_STEPS, exaggeration=12, momentum=0.8, inplace=True, **watch)
        embedding.optimize(STEPS, momentum=0.8, inplace=True, **watch)
        weights["map"] = np.array(embedding)

        weights["centroids"] = np.full((len(data.classes), DIMENSIONS), np.nan)
        for label in np.unique(data.labels):
            clips = data.clips.take(random.permutation(np.flatnonzero(data.labels == label))[:CLIPS_PER_CLASS])
            share = span(progress, label / len(data.classes), (label + 1) / len(data.classes))
            counts = clips.derived(ClipFrames).counts
            weights["centroids"][label] = np.average(self.place(weights, clips, share), axis=0, weights=counts)
        return weights

    def project(self, weights: Weights, frames: np.ndarray) -> np.ndarray:
        return _transform(_restore(weights), _scaled(weights, frames))

    def place(self, weights: Weights, clips: Clips, progress: Progress = silent) -> np.ndarray:
        embedding = _restore(weights)
        centroids = []
        for start in range(0, len(clips), CLIPS_AT_ONCE):
            progress(start / len(clips), "Placing clips on the t-SNE map")
            batch = [_spaced(frames) for frames in clips[MFCC][start : start + CLIPS_AT_ONCE]]
            points = _transform(embedding, _scaled(weights, np.concatenate(batch)))
            centroids += [own.mean(axis=0) for own in np.split(points, np.cumsum([len(each) for each in batch])[:-1])]
        return np.array(centroids)


def _spaced(frames: np.ndarray) -> np.ndarray:
    return frames[np.linspace(0, len(frames) - 1, min(FRAMES_PER_CLIP, len(frames))).round().astype(int)]


def _scaled(weights: Weights, frames: np.ndarray) -> np.ndarray:
    return (frames - weights["mean"]) / weights["scale"]


def _perplexity(wanted: float, frames: int) -> float:
    return min(wanted, (frames - 1) / 3)


def _affinities(weights: Weights) -> Any:
    from openTSNE.affinity import PerplexityBasedNN

    return PerplexityBasedNN(weights["frames"], _perplexity(PERPLEXITY, len(weights["frames"])), method="exact")


def _restore(weights: Weights) -> Any:
    from openTSNE import TSNEEmbedding

    return TSNEEmbedding(weights["map"], _affinities(weights), negative_gradient_method="bh", theta=THETA)


def _transform(embedding: Any, frames: np.ndarray) -> np.ndarray:
    return np.array(embedding.transform(frames, perplexity=_perplexity(5, len(embedding)), n_iter=TRANSFORM_STEPS))


class ZScoredTsne(Tsne):
    z_scored = True

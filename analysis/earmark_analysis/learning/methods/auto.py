"""The default method."""

import numpy as np

from earmark_analysis.descriptors.mfcc import Mfcc
from earmark_analysis.learning.dataset import Clips, Training
from earmark_analysis.learning.inputs import Input, Summary
from earmark_analysis.learning.methods.base import Method, Weights
from earmark_analysis.progress import Progress, silent

MFCC = Summary(Mfcc())


class Auto(Method):
    regresses = True

    @property
    def name(self) -> str:
        return "auto"

    @property
    def title(self) -> str:
        return "Automatic"

    @property
    def inputs(self) -> tuple[Input, ...]:
        return (MFCC,)

    def in_words(self) -> str:
        return "Ridge regression on z-scored descriptors."

    def fit(self, training: Training, seed: int, progress: Progress = silent) -> Weights:
        data = training.dataset
        x = data.clips.table(MFCC)
        y = np.eye(len(data.classes))[data.labels] if data.classes else data.labels[:, None]
        mean, sd = x.mean(axis=0), x.std(axis=0) + 1e-3
        z = (x - mean) / sd
        slopes = np.linalg.solve(z.T @ z + 3 * np.eye(len(sd)), z.T @ (y - y.mean(axis=0)))
        offset = np.where(y.any(axis=0) | (not data.classes), y.mean(axis=0), -np.inf)
        return {"mean": mean, "sd": sd, "slopes": slopes, "offset": offset}

    def output(self, weights: Weights, clips: Clips, progress: Progress = silent) -> np.ndarray:
        return (clips.table(MFCC) - weights["mean"]) / weights["sd"] @ weights["slopes"] + weights["offset"]


PRESETS = (Auto(),)

"""The default method, which chooses its descriptors and its learner inside the training clips."""

from collections import Counter

import numpy as np

from earmark_analysis.learning.auto import choice
from earmark_analysis.learning.auto.candidates import SETS, Rows, predict, sets_of
from earmark_analysis.learning.auto.excerpts import HIGHEST_HZ, LONGEST_S, MOST, WHOLE_S
from earmark_analysis.learning.auto.inputs import COPIES
from earmark_analysis.learning.dataset import Clips, Dataset, Training
from earmark_analysis.learning.inputs import Input
from earmark_analysis.learning.methods.base import Method, Weights
from earmark_analysis.progress import Progress, silent, span

EVIDENCE = 10.0
"""Puts a class's fitted 0 to 1 on the scale of a log probability."""


class Auto(Method):
    regresses = True
    threaded = True

    @property
    def name(self) -> str:
        return "auto"

    @property
    def title(self) -> str:
        return "Automatic"

    @property
    def inputs(self) -> tuple[Input, ...]:
        return tuple(SETS.values())

    @property
    def training_inputs(self) -> tuple[Input, ...]:
        return (COPIES,)

    def inputs_of(self, weights: Weights) -> tuple[Input, ...]:
        return tuple(dict.fromkeys(each for member in _members(weights) for each in sets_of(member)))

    def in_words(self) -> str:
        return (
            f"Descriptors reach {HIGHEST_HZ:,} Hz. A clip longer than {WHOLE_S:g} s is described by the mean over the "
            f"first {LONGEST_S:g} s of up to {MOST} of its notes. Each fit compared linear and Gaussian kernel ridge "
            f"regressions on several descriptor sets, by {choice.FOLDS}-fold cross-validation within its own training "
            f"clips that kept groups whole, and averaged up to {choice.MEMBERS}. One candidate also learnt from "
            "altered copies of the training clips, to carry over to other recordings; for classes it was used alone "
            f"unless the average was more than {100 * choice.MARGIN:g} points more accurate, and then joined it as "
            f"far as that cost no accuracy. Level and length were used only if they took {choice.LEVEL_GAIN:.0%} off "
            "the squared error."
        )

    def fit(self, training: Training, seed: int, progress: Progress = silent) -> Weights:
        data = training.dataset
        tables = {each: data.clips.table(each) for each in (*self.inputs, *self.training_inputs)}
        targets, emphasis, weights = _targets(data)
        rows = Rows(tables, targets, emphasis)
        mix = Counter(choice.choose(rows, data.strata, data.groups, seed, span(progress, 0, 0.8)))
        for number, (candidate, penalty) in enumerate(mix):
            progress(0.8 + 0.2 * number / len(mix), "Fitting what was chosen")
            weights |= {f"{number}.{key}": array for key, array in candidate.fit(rows, [penalty]).items()}
        words = sorted({candidate.words for candidate, _ in mix})
        said = words[0] if len(words) == 1 else f"the average of {'; '.join(words[:-1])}; and {words[-1]}"
        weights["shares"] = np.array(list(mix.values())) / mix.total()
        return weights | {"words": np.frombuffer(said.encode(), np.uint8).copy()}

    def output(self, weights: Weights, clips: Clips, progress: Progress = silent) -> np.ndarray:
        tables = {each: clips.table(each) for each in self.inputs_of(weights)}
        fitted = np.tensordot(weights["shares"], [predict(member, tables)[0] for member in _members(weights)], 1)
        return fitted * weights["unit"] + weights["origin"]

    def chosen(self, weights: Weights) -> str:
        return weights["words"].tobytes().decode()


def _targets(data: Dataset) -> tuple[np.ndarray, np.ndarray, Weights]:
    """What ridge regression is to fit, each clip's weight, and the way back from a fitted value to an output."""
    if not data.classes:
        origin, unit = data.labels.mean(keepdims=True), np.array([data.labels.std() or 1.0])
        return (data.labels[:, None] - origin) / unit, np.ones(len(data.labels)), {"origin": origin, "unit": unit}
    sizes = np.bincount(data.labels, minlength=len(data.classes))
    emphasis = sizes[data.labels] ** -0.5  # halfway between counting clips alike and counting classes alike
    back = {"origin": np.where(sizes > 0, 0, -np.inf), "unit": np.array([EVIDENCE])}
    return np.eye(len(sizes))[data.labels], emphasis / emphasis.mean(), back


def _members(weights: Weights) -> list[Weights]:
    prefixes = [f"{number}." for number in range(len(weights["shares"]))]
    return [{key.removeprefix(each): weights[key] for key in weights if key.startswith(each)} for each in prefixes]


PRESETS = (Auto(),)

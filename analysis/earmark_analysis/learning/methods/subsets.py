"""The instrument study's methods: a detector for each class, on the few descriptors that this class needs."""

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from earmark_analysis.learning.dataset import Clips, Training
from earmark_analysis.learning.learners import scaling
from earmark_analysis.learning.learners.base import Learner, nested, part
from earmark_analysis.learning.learners.mixture import ROWS_PER_COLUMN, Mixture
from earmark_analysis.learning.learners.neighbours import Neighbours
from earmark_analysis.learning.learners.perceptron import Perceptron
from earmark_analysis.learning.learners.svm import Svm
from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.learning.tabular.base import Pool, TableMethod, Units, apply, in_brief, on_columns
from earmark_analysis.learning.tabular.subset_search import (
    MOST_ROWS,
    SHORTLIST,
    against_rest,
    minimal_subset,
    own_subsets,
)
from earmark_analysis.progress import Progress, silent, span
from earmark_analysis.report.wording import count

if TYPE_CHECKING:
    from earmark_analysis.learning.study import Evaluated, Study


class Subsets(TableMethod):
    paper = "Instrument recognition"
    threaded = True
    key: ClassVar[str]
    family: ClassVar[str]

    descriptors: Pool = "timbre_mfcc"
    most_descriptors: int = Field(
        default=10, ge=1, le=50, title="Most descriptors", description="In one class's subset, or in the common one."
    )
    least_gain: float = Field(
        default=0.002,
        ge=0,
        le=0.5,
        title="Least gain",
        description="What a descriptor must take off the loss, from 0 to 1, to be added. More gives smaller subsets.",
    )
    common: bool = Field(
        default=False, title="One common subset", description="One subset and one classifier for all the classes."
    )

    @property
    @abstractmethod
    def learner(self) -> Learner: ...

    @property
    def name(self) -> str:
        return f"subsets_{self.key}"

    @property
    def label(self) -> str:
        return self.name + "_common" * self.common

    @property
    def title(self) -> str:
        return f"{self.family} on {'one common subset' if self.common else 'a subset for each class'}"

    def fit(self, training: Training, seed: int, progress: Progress = silent) -> Weights:
        rows, scales = self.rows(training.dataset)
        searching, fitting = span(progress, 0, 0.5), span(progress, 0.5, 1)
        if self.common:
            subset = minimal_subset(rows, self.most_descriptors, self.least_gain, seed, searching)
            return on_columns(subset, scales, self.learner.fit(rows.columns(subset), seed, fitting))
        weights = {"present": np.isin(np.arange(rows.classes), rows.y)}
        for label, subset in enumerate(own_subsets(rows, self.most_descriptors, self.least_gain, seed, searching)):
            share = span(fitting, label / rows.classes, (label + 1) / rows.classes)
            detector = self.learner.fit(against_rest(rows.columns(subset), label), seed, share)
            weights |= nested(str(label), on_columns(subset, scales, detector))
        return weights

    def output(self, weights: Weights, clips: Clips, progress: Progress = silent) -> np.ndarray:
        table = self.table(clips)
        if self.common:
            return apply(self.learner, weights, table)
        present = np.flatnonzero(weights["present"])
        evidence = np.full((len(table), len(weights["present"])), -np.inf)
        for label in present:
            rest, own = apply(self.learner, part(str(label), weights), table).T
            evidence[:, label] = own - rest if len(present) > 1 else 0
        return evidence

    def subsets(self, weights: Weights, classes: int) -> list[np.ndarray]:
        """The columns by which each class is recognised."""
        return [(weights if self.common else part(str(label), weights))["columns"] for label in range(classes)]

    def chosen(self, weights: Weights) -> str:
        if self.common:
            return in_brief(self.names(weights["columns"]), "descriptor")
        subsets = [each for each in self.subsets(weights, len(weights["present"])) if len(each)]
        if not subsets:
            return "no descriptor"
        sizes = " to ".join(map(str, sorted({min(map(len, subsets)), max(map(len, subsets))})))
        return f"subsets of size {sizes}, with {count(len(np.unique(np.concatenate(subsets))), 'descriptor')} in all"

    def study(self, evaluated: Evaluated, progress: Progress = silent) -> Study:
        from earmark_analysis.learning.tabular.subsets_study import study

        return study(self, self.siblings(PRESETS, Subsets.model_fields), evaluated, progress)

    def selection_in_words(self) -> str:
        return (
            f"{scaling.IN_WORDS} A subset was grown one descriptor at a time, up to {self.most_descriptors}, while "
            f"that took {self.least_gain:g} off the loss: half the class-balanced Brier score of a distance-weighted "
            f"vote among the training clips of other groups, {MOST_ROWS} at most. Each step tried the {SHORTLIST} "
            "descriptors that added most to a linear discriminant. With a subset for each class, that class was set "
            "against the rest, both in the search and in a detector of its own, and the surest detector named the "
            "clip. A common subset was sought for all the classes at once, and fed one classifier."
        )


class SubsetsMlp(Subsets):
    key = "mlp"
    family = "MLP"

    units: Units = 8
    decay: float = Field(default=0.1, gt=0, le=1000, title="Weight decay", description="The L2 penalty.")

    @property
    def learner(self) -> Learner:
        return Perceptron(self.units, self.decay, iterations=100)

    def in_words(self) -> str:
        return (
            f"The multi-layer perceptron (MLP) had one hidden layer of {self.units} tanh units, fitted by L-BFGS with "
            f"a weight decay of {self.decay:g}."
        )


class SubsetsSvm(Subsets):
    key = "svm"
    family = "SVM"

    cost: float = Field(default=10, gt=0, le=1000, title="Cost (C)", description="Of a clip inside the margin.")
    gamma: float = Field(
        default=0.5,
        gt=0,
        le=100,
        title="Kernel gamma",
        description="The kernel is exp(−gamma × mean squared difference in z-scores).",
    )

    @property
    def learner(self) -> Learner:
        return Svm(self.cost, self.gamma)

    def in_words(self) -> str:
        return (
            f"The support-vector machine (SVM) had C = {self.cost:g} and the radial basis kernel "
            f"exp(−{self.gamma:g} × mean squared difference)."
        )


class SubsetsKnn(Subsets):
    key = "knn"
    family = "k-NN"

    neighbours: int = Field(default=5, ge=1, le=100, title="Neighbours (k)", description="How many clips vote.")

    @property
    def learner(self) -> Learner:
        return Neighbours(self.neighbours)

    def in_words(self) -> str:
        return f"In k-NN, the {self.neighbours} nearest training clips voted, each by the inverse of its distance."


class SubsetsGmm(Subsets):
    key = "gmm"
    family = "GMM"

    components: int = Field(
        default=4,
        ge=1,
        le=32,
        title="Most components",
        description="For a class, and for the rest. Few clips get fewer.",
    )

    @property
    def learner(self) -> Learner:
        return Mixture(self.components)

    def in_words(self) -> str:
        return (
            f"A Gaussian mixture model (GMM) had up to {self.components} full-covariance components, fitted by EM, "
            f"with at least {ROWS_PER_COLUMN} clips per descriptor for each."
        )


PRESETS: tuple[Subsets, ...] = (SubsetsMlp(), SubsetsSvm(), SubsetsKnn(), SubsetsGmm())

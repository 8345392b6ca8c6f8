"""The timbre study's methods: screen, rank and select descriptors, and then fit one of four learners."""

from abc import abstractmethod
from dataclasses import asdict
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from earmark_analysis.learning.dataset import Clips, Training
from earmark_analysis.learning.learners import scaling, tuning
from earmark_analysis.learning.learners.base import Learner, nested, part
from earmark_analysis.learning.learners.forest import Forest
from earmark_analysis.learning.learners.perceptron import Perceptron
from earmark_analysis.learning.learners.stepwise import ROWS_PER_TERM, Stepwise
from earmark_analysis.learning.learners.svm import Svm
from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.learning.tabular.base import TableMethod, Trees, Units, apply, in_brief, on_columns
from earmark_analysis.learning.tabular.ranking import MOST_ALIKE, MOST_UNDEFINED, rank
from earmark_analysis.progress import Progress, silent, span

if TYPE_CHECKING:
    from earmark_analysis.learning.study import Evaluated, Study

COSTS = (1.0, 4.0, 16.0)
GAMMAS = (0.3, 0.1, 1.0)
DECAYS = (10.0, 30.0, 3.0, 1.0)
"""The first of each is used where the clips cannot be split."""
_TUNED = f"{tuning.FOLDS}-fold cross-validation within the training clips"


class Ranked(TableMethod):
    paper = "Timbre terms"
    classifies = False
    regresses = True
    threaded = True
    tuned: ClassVar[dict[str, str]] = {}
    """The learner's fields in which candidates differ, with what a reader calls them."""

    significance: float = Field(
        default=0.05, gt=0, le=1, title="Selection level", description="A descriptor is selected if its p is under it."
    )
    most_descriptors: int = Field(
        default=100, ge=1, le=1000, title="Most descriptors", description="How many of the best ranked are selected."
    )

    @property
    @abstractmethod
    def candidates(self) -> list[Learner]:
        """What tuning chooses from. They are of one kind, so that any of them applies the weights."""

    def fit(self, training: Training, seed: int, progress: Progress = silent) -> Weights:
        progress(0.0, "Ranking descriptors")
        rows, scales = self.rows(training.dataset)
        columns = rank(self.table(training.dataset.clips), rows).selected(self.significance, self.most_descriptors)
        rows = rows.columns(columns)
        learner = tuning.best_of(self.candidates, rows, seed, span(progress, 0, 0.7))
        settings = {name: np.array([asdict(learner)[name]]) for name in self.tuned}
        fitted = learner.fit(rows, seed, span(progress, 0.7, 1))
        return on_columns(columns, scales, fitted) | nested("settings", settings)

    def output(self, weights: Weights, clips: Clips, progress: Progress = silent) -> np.ndarray:
        return apply(self.candidates[0], weights, self.table(clips))

    def chosen(self, weights: Weights) -> str:
        names = self.names(weights["columns"])
        if not names:
            return "no descriptor, as none varies"
        settings = " and ".join(f"{word} = {part('settings', weights)[key][0]:g}" for key, word in self.tuned.items())
        return in_brief(names, "descriptor") + f", with {settings}" * bool(settings)

    def study(self, evaluated: Evaluated, progress: Progress = silent) -> Study:
        from earmark_analysis.learning.tabular.timbre_study import study

        return study(self, self.siblings(PRESETS, Ranked.model_fields), evaluated, progress)

    def selection_in_words(self) -> str:
        return (
            f"{scaling.IN_WORDS} Descriptors were screened out if undefined in over {MOST_UNDEFINED:.0%} of the "
            f"training clips or alike in over {MOST_ALIKE:.0%}, and ranked by their correlation with the target (for "
            f"classes, by a one-way ANOVA). Up to {self.most_descriptors} with p < {self.significance:g} were "
            "selected, or the first alone if there was none."
        )


class StepwiseRegression(Ranked):
    p_enter: float = Field(
        default=0.05, gt=0, lt=1, title="p to enter", description="The best descriptor enters if its p is under it."
    )
    p_remove: float = Field(
        default=0.1, gt=0, le=1, title="p to remove", description="A term leaves if its p rises over it."
    )
    most_terms: int = Field(default=20, ge=1, le=200, title="Most terms", description="In the equation.")

    @model_validator(mode="after")
    def _cannot_cycle(self) -> Self:
        if self.p_remove < self.p_enter:
            raise ValueError("p_remove must be at least p_enter, or a term would enter and leave for ever")
        return self

    @property
    def name(self) -> str:
        return "stepwise"

    @property
    def title(self) -> str:
        return "Stepwise linear regression"

    @property
    def candidates(self) -> list[Learner]:
        return [Stepwise(self.p_enter, self.p_remove, self.most_terms)]

    def in_words(self) -> str:
        return (
            f"Stepwise linear regression entered selected descriptors at p < {self.p_enter:g} and removed them at "
            f"p > {self.p_remove:g}, up to {self.most_terms} terms and one for every {ROWS_PER_TERM} training clips."
        )

    def equation(self, weights: Weights) -> tuple[float, list[tuple[str, float, float]]]:
        """The intercept, and each term's name with its coefficient in the descriptor's units and in z-scores."""
        fitted, scales = part("learner", weights), part("scaling", weights)
        if "terms" not in fitted:
            return float(fitted["centre"][0]), []
        terms, betas = fitted["terms"], fitted["slopes"]
        slopes = fitted["spread"] * betas / scales["sd"][terms]
        intercept = fitted["centre"] + fitted["spread"] * fitted["intercept"] - slopes @ scales["mean"][terms]
        return float(intercept[0]), list(zip(self.names(weights["columns"][terms]), slopes, betas, strict=True))

    def chosen(self, weights: Weights) -> str:
        names = [name for name, _, _ in self.equation(weights)[1]]
        return in_brief(names, "term") + ", and predicts the mean" * (not names)


class SupportVectorRegression(Ranked):
    tuned = {"cost": "C", "gamma": "gamma"}

    cost: float | None = Field(
        default=None, gt=0, le=1000, title="Cost (C)", description="Of an error. Tuned unless given."
    )
    gamma: float | None = Field(
        default=None,
        gt=0,
        le=100,
        title="Kernel gamma",
        description="The kernel is exp(−gamma × mean squared difference in z-scores). Tuned unless given.",
    )
    epsilon: float = Field(
        default=0.1, ge=0, le=2, title="Epsilon", description="The error that costs nothing, in SDs of the target."
    )

    @property
    def name(self) -> str:
        return "svr"

    @property
    def title(self) -> str:
        return "Support-vector regression"

    @property
    def candidates(self) -> list[Learner]:
        costs, gammas = _tried(self.cost, COSTS), _tried(self.gamma, GAMMAS)
        return [Svm(cost, gamma, self.epsilon) for cost in costs for gamma in gammas]

    def in_words(self) -> str:
        return (
            "Support-vector regression had the radial basis kernel exp(−gamma × mean squared difference) and "
            f"ε = {self.epsilon:g} SD. {_setting('C', self.cost, COSTS)} {_setting('Gamma', self.gamma, GAMMAS)}"
        )


class NeuralNetwork(Ranked):
    classifies = True
    tuned = {"decay": "weight decay"}

    units: Units = 8
    decay: float | None = Field(
        default=None, gt=0, le=1000, title="Weight decay", description="The L2 penalty. Tuned unless given."
    )

    @property
    def name(self) -> str:
        return "mlp"

    @property
    def title(self) -> str:
        return "Multi-layer perceptron"

    @property
    def candidates(self) -> list[Learner]:
        return [Perceptron(self.units, decay, iterations=100) for decay in _tried(self.decay, DECAYS)]

    def in_words(self) -> str:
        return (
            f"The multi-layer perceptron had one hidden layer of {self.units} tanh units, fitted by L-BFGS. "
            f"{_setting('Its weight decay', self.decay, DECAYS)}"
        )


class RandomForest(Ranked):
    classifies = True

    trees: Trees = 100

    @property
    def name(self) -> str:
        return "forest"

    @property
    def title(self) -> str:
        return "Random forest"

    @property
    def candidates(self) -> list[Learner]:
        return [Forest(self.trees)]

    def in_words(self) -> str:
        return (
            f"The random forest had {self.trees} fully grown CART trees on bootstrap samples. Each split tried a third "
            "of the selected descriptors or, for classes, the square root of their number."
        )


def _tried(given: float | None, grid: tuple[float, ...]) -> tuple[float, ...]:
    return grid if given is None else (given,)


def _setting(name: str, given: float | None, grid: tuple[float, ...]) -> str:
    if given is not None:
        return f"{name} was {given:g}."
    return f"{name} was chosen from {', '.join(f'{each:g}' for each in sorted(grid))} by {_TUNED}."


PRESETS: tuple[Ranked, ...] = (StepwiseRegression(), SupportVectorRegression(), NeuralNetwork(), RandomForest())

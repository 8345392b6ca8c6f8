"""What a learning method provides."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import BaseModel, ConfigDict

from earmark_analysis.learning.dataset import Clips, Training
from earmark_analysis.learning.inputs import Input
from earmark_analysis.progress import Progress, silent

if TYPE_CHECKING:
    from earmark_analysis.learning.study import Evaluated, Study

Weights = dict[str, np.ndarray]
"""All that a fit has learnt. Plain arrays, so that it is stored without pickle and outlives library versions."""


class Method(BaseModel, ABC):
    """A way to learn from clips. Its fields are its settings: each has a title, a description and limits."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    paper: ClassVar[str] = ""
    """The study that it comes from, as a heading in a list of methods."""
    classifies: ClassVar[bool] = True
    regresses: ClassVar[bool] = False
    quick: ClassVar[bool] = True
    """Whether the learning curve and the descriptors' importance can afford every fold, and not only the first."""
    threaded: ClassVar[bool] = False
    """Whether several fits gain from running side by side on threads."""
    packages: ClassVar[tuple[str, ...]] = ()
    """Distributions whose versions the card records, beside NumPy, SciPy and scikit-learn."""

    @property
    @abstractmethod
    def name(self) -> str:
        """What `--method` calls it. No setting changes it."""

    @property
    def label(self) -> str:
        """What tables call it. It tells apart variants that stand in one report."""
        return self.name

    @property
    @abstractmethod
    def title(self) -> str:
        """What a reader calls it."""

    @abstractmethod
    def in_words(self) -> str:
        """Say how it works, well enough for a methods section."""

    @property
    @abstractmethod
    def inputs(self) -> tuple[Input, ...]:
        """What it may read of a clip to predict for it."""

    @property
    def training_inputs(self) -> tuple[Input, ...]:
        """What only `fit` and `study` read besides, such as altered copies."""
        return ()

    def inputs_of(self, weights: Weights) -> tuple[Input, ...]:
        """Those of `inputs` that `output` reads with these weights."""
        return self.inputs

    def check(self) -> None:
        """Raise `InputError` if it cannot be trained here, as when an extra is missing. Quick: a form calls it."""

    @abstractmethod
    def fit(self, training: Training, seed: int, progress: Progress = silent) -> Weights:
        """Learn from `training` alone: scaling, selection and tuning too. It may hold two clips, or one class."""

    @abstractmethod
    def output(self, weights: Weights, clips: Clips, progress: Progress = silent) -> np.ndarray:
        """For values, (clips, 1). For classes, (clips, classes) of evidence on a scale like a log probability.

        The highest is the predicted class, and only a class that training lacked has -inf. A clip's output does not
        depend on the other clips.
        """

    def chosen(self, weights: Weights) -> str:
        """What the fit chose, if it chooses anything, in words that continue "It chose …"."""
        return ""

    def study(self, evaluated: Evaluated, progress: Progress = silent) -> Study:
        """Its paper's own protocol, tables and figures."""
        from earmark_analysis.learning.study import Study

        return Study()

"""What the networks on slices share: the piano study's loss and its protocol."""

from abc import abstractmethod
from typing import TYPE_CHECKING

from earmark_analysis.learning.networks.base import Gamma, Network
from earmark_analysis.progress import Progress, silent

if TYPE_CHECKING:
    from earmark_analysis.learning.networks.fitting import Schedule
    from earmark_analysis.learning.study import Evaluated, Study

WEIGHT_DECAY = 0.05


class SliceNetwork(Network):
    paper = "Piano quality"
    regresses = True

    gamma: Gamma = 0.0

    @property
    def variants(self) -> list[SliceNetwork]:
        """The others that its report compares it with."""
        return []

    @abstractmethod
    def _network_in_words(self) -> str: ...

    def in_words(self) -> str:
        epochs, rate = self._pace
        return (
            f"{self._network_in_words()} Each band was z-scored on the training slices. AdamW trained for {epochs} "
            f"epochs in batches of {self.batch_size}, at a rate that peaked at {rate:g}, on the focal loss with "
            f"γ = {self.gamma:g} and weights inverse to each class’s number of slices (or, for values, on the squared "
            "error). A clip’s output is the mean of its slices’."
        )

    def study(self, evaluated: Evaluated, progress: Progress = silent) -> Study:
        from earmark_analysis.learning.networks.slice_study import slice_study

        return slice_study(self, evaluated, progress)

    @property
    def _gamma(self) -> float:
        return self.gamma

    @property
    def _pace(self) -> tuple[int, float]:
        """The epochs, and the highest learning rate."""
        return self.epochs, self.learning_rate

    def _schedule(self) -> Schedule:
        from earmark_analysis.learning.networks.fitting import Schedule

        epochs, rate = self._pace
        return Schedule(epochs, self.batch_size, rate, WEIGHT_DECAY, annealed=True)

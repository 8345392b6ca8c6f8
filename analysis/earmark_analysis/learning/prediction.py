"""What a model says of a sound."""

from dataclasses import dataclass, field

from earmark_analysis.learning.card import Card

CANT_TELL = "can't tell"


@dataclass(frozen=True)
class Prediction:
    """A class as `label`, the likeliest of `probabilities`; or a `value`, with the 95% interval `low` to `high`.

    `expected` has the quality and the price that the probabilities give, where the classes have them. If the model
    can't tell, all these are empty and `refusal` says why. `caution` says why to doubt them. Both continue "<name>: ".
    `start` and `end` are the seconds that it is about.
    """

    start: float
    end: float
    label: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    value: float | None = None
    low: float | None = None
    high: float | None = None
    expected: dict[str, float] = field(default_factory=dict)
    refusal: str = ""
    caution: str = ""

    @property
    def predicted(self) -> str | float | None:
        return CANT_TELL if self.refusal else self.value if self.label is None else self.label

    def cells(self, card: Card) -> list[str | float | None]:
        """Under `columns(card)`."""
        spread = [self.probabilities.get(label) for label in card.classes] or [self.low, self.high]
        return [self.predicted, *spread, *(self.expected.get(name) for name in card.worth)]


def columns(card: Card) -> list[str]:
    spread = [f"p_{label}" for label in card.classes] or ["low", "high"]
    return ["predicted", *spread, *(f"expected_{name}" for name in card.worth)]

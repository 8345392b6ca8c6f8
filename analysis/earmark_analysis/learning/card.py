"""A model's card: what it is, how it was made and how well it did. Stored as JSON beside the weights."""

from pydantic import BaseModel, ConfigDict, Field, JsonValue

FORMAT = 1

METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "weighted_f1": "Weighted F1",
    "pearson_r": "Pearson’s r",
    "rmse": "RMSE",
    "r_squared": "R²",
}
_SHARES = ("accuracy", "balanced_accuracy", "weighted_f1")


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


def rounded(value: float) -> str:
    """Three significant digits, or a whole number where it has more."""
    return (f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:z#.3g}").replace("-", "−")


class Score(_Frozen):
    """A score on `n` held-out clips, with its 95% interval (none with too few groups) and the score of guessing."""

    metric: str
    value: float
    low: float | None
    high: float | None
    chance: float | None
    n: int

    @property
    def title(self) -> str:
        return METRICS[self.metric]

    @property
    def is_share(self) -> bool:
        return self.metric in _SHARES

    def shown(self, number: float | None) -> str:
        """A number on this score's scale, as text."""
        if number is None:
            return "–"
        if self.metric == "rmse":
            return rounded(number)
        return f"{number:.1%}" if self.is_share else f"{number:z.3f}".replace("-", "−")

    @property
    def interval(self) -> str:
        return "undefined" if self.low is None else f"{self.shown(self.low)} to {self.shown(self.high)}"

    @property
    def beats_chance(self) -> bool:
        if self.low is None or self.high is None or self.chance is None:
            return False
        return self.high < self.chance if self.metric == "rmse" else self.low > self.chance


class Protocol(_Frozen):
    """A way to test. An `optimistic` one lets the test clips help, and is shown only beside the held-out figure."""

    name: str
    title: str
    optimistic: bool = False


class Tested(_Frozen):
    """The scores of one method under one protocol."""

    method: str
    title: str
    protocol: Protocol
    scores: list[Score]


class Preparation(_Frozen):
    """What had been done to the training clips for their listeners, and so is done to a new file: Hz, s and LUFS."""

    high_pass: float | None = Field(None, ge=10, le=2000)
    fade_in: float | None = Field(None, ge=0, le=60)
    fade_out: float | None = Field(None, ge=0, le=60)
    loudness: float | None = Field(None, ge=-100, le=0)


class Preprocessing(_Frozen):
    """A new sound is brought to what the training clips were: no higher a `rate`, and pieces of at most `longest_s`.

    `single_notes` says that they were notes, so that a phrase is taken note by note. `familiar` has the range of each
    trait by which a foreign sound is told. `inputs` is for the record.
    """

    preparation: Preparation = Preparation()
    rate: int = Field(gt=0)
    longest_s: float = Field(gt=0)
    single_notes: bool
    familiar: dict[str, tuple[float, float]]
    inputs: list[str]


class Evaluation(_Frozen):
    """How the scores were got. `same_recording` means that test clips came from the training clips' recordings.

    `tested` has every result in the report, the model's own first. `unseen`, where each class was left out in turn,
    has a row for each: the mean probability that its clips then gave to the other classes.
    """

    folds: int
    clips: int
    groups: int
    same_recording: bool
    tested: list[Tested] = Field(min_length=1)
    one_listener: float | None
    ceiling: float | None
    unseen: list[list[float]] = []

    @property
    def scores(self) -> list[Score]:
        return self.tested[0].scores


class Card(_Frozen):
    """`classes` are in the weights' order, and `sharpness` turns the method's evidence into probabilities.

    A model of values has no classes. 95% of its held-out errors were within `margin`, which is None if they were too
    few to say so. `worth` is as in `Target`.
    """

    format: int = FORMAT
    title: str
    summary: str
    notice: str
    warnings: list[str]
    target: str
    classes: list[str]
    label_notes: list[str]
    method: str
    settings: dict[str, JsonValue]
    chosen: str
    preprocessing: Preprocessing
    sharpness: float = Field(gt=0)
    margin: float | None = Field(ge=0)
    worth: dict[str, dict[str, float]]
    evaluation: Evaluation
    left_out: list[str]
    seed: int
    versions: dict[str, str]
    input_sha256: str
    weights_sha256: str

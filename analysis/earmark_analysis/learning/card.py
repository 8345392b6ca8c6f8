"""A model's card: what it is, how it was made and how well it did. Stored as JSON beside the weights."""

from pydantic import BaseModel, ConfigDict, Field

FORMAT = 1


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Score(_Frozen):
    """A score on `n` held-out clips, with its 95% interval (none if they are one group) and the score of guessing."""

    metric: str
    value: float
    low: float | None
    high: float | None
    chance: float
    n: int

    @property
    def interval(self) -> str:
        return "undefined" if self.low is None or self.high is None else f"{self.low:.1%} to {self.high:.1%}"

    @property
    def beats_chance(self) -> bool:
        return self.low is not None and self.low > self.chance


class Preparation(_Frozen):
    """What had been done to the training clips for their listeners, and so is done to a new file: Hz and LUFS."""

    high_pass: float | None = Field(None, ge=10, le=2000)
    loudness: float | None = Field(None, ge=-100, le=0)


class Preprocessing(_Frozen):
    """Sound is mixed to mono, trimmed where it is `silence_db` below its loudest, and given to a descriptor set."""

    preparation: Preparation = Preparation()
    silence_db: float
    descriptors: str
    settings: dict[str, int | float | str | bool]


class Evaluation(_Frozen):
    """How the scores were got. `same_recording` means that test clips came from the training clips' recordings."""

    protocol: str
    folds: int
    clips: int
    groups: int
    same_recording: bool
    scores: list[Score]
    listener_accuracy: float | None
    ceiling: float | None


class Card(_Frozen):
    """`classes` are in the weights' order, and `sharpness` turns the method's evidence into probabilities."""

    format: int = FORMAT
    title: str
    summary: str
    notice: str
    warnings: list[str]
    target: str
    classes: list[str] = Field(min_length=2)
    label_notes: list[str]
    method: str
    preprocessing: Preprocessing
    sharpness: float = Field(gt=0)
    evaluation: Evaluation
    left_out: list[str]
    seed: int
    versions: dict[str, str]
    input_sha256: str
    weights_sha256: str

"""What a researcher asks a model to predict. This module imports nothing heavy."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Labelling = Literal["mean", "scale", "classes", "choice", "attribute"]

LABELLINGS: dict[Labelling, str] = {
    "mean": "Mean rating",
    "scale": "Thurstone scale",
    "classes": "Two classes cut from the ratings",
    "choice": "The listeners' choice",
    "attribute": "Clip attribute",
}
SUITED: dict[str, tuple[Labelling, ...]] = {
    "rating": ("mean", "scale", "classes"),
    "categories": ("scale", "mean", "classes"),
    "matching": ("mean",),
    "choice": ("choice",),
}
"""The labels that each kind of test gives, the usual ones first."""
EVERY_QUESTION = "*"
NOTE_COLUMNS = ("midi", "note", "pitch", "key")


class Labelled(BaseModel):
    """How clips get their labels, whichever the target."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    labels: Labelling | None = Field(
        None,
        title="Labels",
        description="If empty: the clip attribute of that name, or else what suits the question's kind of test.",
    )
    numbers: Literal["classes", "values"] | None = Field(
        None,
        title="Take numbers as",
        description="If not chosen, they are values, but a few repeated whole numbers are classes.",
    )
    cut: float | None = Field(
        None,
        title="Cut",
        description="Makes two classes: high, above it, and low. For classes cut from ratings it may stay empty: it is "
        "then as in the report, the question's own cut or else the dip in the density of clip means.",
    )
    max_sd: float | None = Field(
        None, gt=0, title="Keep clips with an SD under", description="If empty, as in the report."
    )
    groups: list[str] = Field(
        [],
        max_length=20,
        title="Keep together",
        description="Clips that share a value are never split between training and test. Nor are those that were cut "
        "from one recording.",
    )
    same_recording: bool | None = Field(
        None,
        title="Label the scores “same recording”",
        description="True if each class was recorded once, so that a model may learn the room. Unless you say, the "
        "clips' attributes decide.",
    )
    quality: str | None = Field(
        None,
        title="Quality from",
        description="A rated question or a clip attribute. Its mean for each class gives an expected quality.",
    )
    price: str | None = Field(
        None, title="Price from", description="A clip attribute. Its mean for each class gives a price estimate."
    )


class Wanted(Labelled):
    target: str = Field(min_length=1, title="Target", description="A question, or a clip attribute.")

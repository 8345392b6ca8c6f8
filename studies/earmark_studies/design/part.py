"""The settings that parts share, whatever their kind of test."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from earmark_studies.design.fields import Conditions, Name, Names, Paragraphs, Settings, Text, as_list, section

_WORDS = section("Introduction")
_BEFORE = section("Before the trials")
_PLAYING = section("Playing")
_WHICH = section("Which clips")
_ORDER = section("Order and breaks")


class PartSettings(Settings):
    other_names = {"familiarization": "familiarisation"}

    title: Text = Field("", title="Title", json_schema_extra=_WORDS)
    instructions: Paragraphs = Field(
        "", title="Instructions", description="Shown before this part.", json_schema_extra=_WORDS
    )
    groups: Conditions = Field(
        [],
        title="Only for listeners whose answer to",
        description="Name a question of an earlier questionnaire. Other listeners skip this part.",
        json_schema_extra=section("Who takes it"),
    )

    @classmethod
    def written_out(cls, keys: dict[str, Any]) -> dict[str, Any]:
        if isinstance(questions := as_list(keys.get("questions")), list):
            keys["questions"] = [{"name": entry} if isinstance(entry, str) else entry for entry in questions]
        if keys.get("trials") == "all":
            keys["trials"] = None
        if keys.get("order") in ("random", "shuffle"):
            keys["order"] = "shuffled"
        return keys

    def question_names(self) -> list[str]:
        return [question.name for question in getattr(self, "questions", [])]

    def meaning(self, name: str) -> object:
        """Equal for two questions whose answers can be pooled, however they are worded."""
        questions = getattr(self, "questions", [])
        return [question.model_dump(exclude={"prompt", "labels"}) for question in questions if question.name == name]


class ListeningSettings(PartSettings):
    """A part in which clips are played."""

    plays: int | None = Field(
        None,
        ge=1,
        le=20,
        title="Plays before answering",
        description="Each clip plays this many times, and the server refuses an answer given sooner. "
        "If empty, listeners hear it to the end once.",
        json_schema_extra=_PLAYING,
    )
    gap: float = Field(0.8, ge=0, le=60, title="Seconds between plays", json_schema_extra=_PLAYING)
    replay: bool = Field(True, title="Listeners may play a clip again", json_schema_extra=_PLAYING)

    familiarisation: int = Field(
        0,
        ge=0,
        le=200,
        title="Familiarisation clips",
        description="How many clips are heard first, without a question. Everybody hears the same ones.",
        json_schema_extra=_BEFORE,
    )
    preview_all: bool = Field(
        False,
        title="Play all clips first",
        description="Listeners hear the whole range before they judge any of it.",
        json_schema_extra=_BEFORE,
    )
    practice: int = Field(
        0,
        ge=0,
        le=200,
        title="Practice trials",
        description="Their answers stay out of the results.",
        json_schema_extra=_BEFORE,
    )

    where: Conditions = Field([], title="Only clips whose attribute", json_schema_extra=_WHICH)
    trials: int | None = Field(
        None,
        ge=1,
        le=100_000,
        title="Clips per listener",
        description="If empty, all of them. Otherwise each listener gets those with the fewest answers so far.",
        json_schema_extra=_WHICH,
    )
    allocation: Literal["even"] = "even"
    balance_by: Names = Field(
        [],
        max_length=5,
        title="Balance each listener's clips by",
        description="Attributes, one on each line. Every combination of their values gets an equal share.",
        json_schema_extra=_WHICH,
    )
    repeats: int = Field(
        0,
        ge=0,
        le=10_000,
        title="Hidden repeats",
        description="How many clips come a second time, to measure a listener's consistency.",
        json_schema_extra=_WHICH,
    )

    order: Literal["shuffled", "fixed", "williams"] = Field(
        "shuffled",
        title="Order",
        description="Williams is a Latin square in which each clip follows each other clip equally often.",
        json_schema_extra=_ORDER,
    )
    separate_by: Name | None = Field(
        None,
        title="Never in a row",
        description="An attribute. Clips that share its value are not played one after the other.",
        json_schema_extra=_ORDER,
    )
    block_size: int | None = Field(
        None,
        ge=1,
        le=100_000,
        title="Trials per block",
        description="A break is offered after each block.",
        json_schema_extra=_ORDER,
    )
    break_seconds: int = Field(
        0,
        ge=0,
        le=7_200,
        title="Shortest break, in seconds",
        description="With 0, listeners may go straight on.",
        json_schema_extra=_ORDER,
    )
    break_after: float = Field(
        0,
        ge=0,
        le=600,
        title="Minutes between timed breaks",
        description="The shortest break applies once this long has passed since the last. With 0, after each block.",
        json_schema_extra=_ORDER,
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.balance_by and self.trials is None:
            raise ValueError("A balanced sample (balance_by) needs the number of clips per listener (trials)")
        if self.separate_by and self.order != "shuffled":
            raise ValueError("Keeping clips apart (separate_by) needs the shuffled order")
        return self

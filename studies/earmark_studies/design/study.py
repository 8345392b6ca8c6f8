"""The settings of a study as a whole."""

from typing import Literal

from pydantic import Field

from earmark_studies.design.fields import Language, Paragraphs, Settings, Text, section

_WORDS = section("What listeners read")
_START = section("How they start")


class StudySettings(Settings):
    languages: list[Language] = Field(
        ["en"],
        min_length=1,
        title="Languages",
        description="With two, listeners choose, and each text can be written in both.",
        json_schema_extra=_WORDS,
    )
    heading: Text = Field(
        "", title="Heading", description="Leave empty to show the study's title.", json_schema_extra=_WORDS
    )
    consent: Paragraphs = Field(
        "",
        title="Consent",
        description="If there is a text here, nothing is stored until the listener has agreed to it.",
        json_schema_extra=_WORDS,
    )
    instructions: Paragraphs = Field(
        "", title="Instructions", description="An empty line starts a new paragraph.", json_schema_extra=_WORDS
    )
    thanks: Paragraphs = Field(
        "", title="Closing words", description="Shown once every answer is stored.", json_schema_extra=_WORDS
    )
    volume_check: bool = Field(
        False,
        title="Volume check",
        description="Listeners set a comfortable volume on the study's loudest clip.",
        json_schema_extra=_START,
    )
    lab_mode: bool = Field(
        False,
        title="Lab mode",
        description="Listeners take turns at one computer: the page offers to start the next one.",
        json_schema_extra=_START,
    )


class Recruitment(Settings):
    """Who may start. This gives no meaning to an answer, so it can be changed while a study is open."""

    access: Literal["link", "invitation"] = Field(
        "link", title="Who may take part", description="Anyone with the link, or only those with an invitation."
    )
    quota: int | None = Field(
        None,
        ge=1,
        le=10_000_000,
        title="Quota",
        description="Nobody new may start while this many listeners have finished or are listening.",
    )

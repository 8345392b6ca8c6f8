"""The settings of a study as a whole."""

from typing import Any, Literal

from pydantic import Field

from earmark_studies.design.fields import Language, Paragraphs, Settings, Text, as_list, section

_WORDS = section("What listeners read")
_START = section("How they start")


class StudySettings(Settings):
    other_names = {"language": "languages"}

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

    @classmethod
    def written_out(cls, keys: dict[str, Any]) -> dict[str, Any]:
        if isinstance(languages := as_list(keys.get("languages")), list):
            keys["languages"] = [code for at, code in enumerate(languages[:100]) if code not in languages[:at]]
        consent = str(keys.get("consent")).lower()
        if consent in ("true", "yes"):
            raise ValueError("For a consent step, write the text that listeners agree to after “consent”")
        return keys | {"consent": ""} if consent in ("false", "no", "none") else keys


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

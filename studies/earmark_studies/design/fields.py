"""The building blocks of settings."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

Language = Literal["en", "zh"]
LANGUAGE_NAMES = {"en": "English", "zh": "中文"}


class Settings(BaseModel):
    """A field's `title` and `description` are its label and help in the admin."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    other_names: ClassVar[dict[str, str]] = {}
    """Words that people write for a key, and the key."""

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        keys: dict[Any, Any] = {}
        for key, value in data.items():
            name = cls.other_names.get(key, key)
            if value is not None or name not in cls.model_fields:  # a key without a value keeps its default
                keys[key if name in data else name] = value
        return cls.written_out(keys)

    @classmethod
    def written_out(cls, keys: dict[str, Any]) -> dict[str, Any]:
        """Turn the short forms that these settings accept into the full ones. The values are not yet checked."""
        return keys

    def stored(self) -> dict[str, Any]:
        """Defaults are stored too, so that a later change of one never changes a study."""
        return self.model_dump(mode="json")


class Shape(Enum):
    """Tells the admin which input suits a field."""

    LINE = "line"
    PARAGRAPHS = "paragraphs"
    OPTIONS = "options"


def _text(limit: int) -> PlainValidator:
    def one(value: object) -> str:
        if type(value) is int:
            return str(value)
        if not isinstance(value, str) or re.search("[\0\ud800-\udfff]", value):
            raise ValueError("should be text, or a text for each language such as {en: …, zh: …}")
        if len(value) > limit:
            raise ValueError(f"is longer than {limit:,} characters")
        return value.replace("\r\n", "\n").strip()

    def check(value: object) -> str | dict[str, str]:
        if not isinstance(value, dict):
            return one(value)
        if unknown := set(value) - set(get_args(Language)):
            raise ValueError(f"has the language “{unknown.pop()}”; the languages are {', '.join(get_args(Language))}")
        return {language: one(text) for language, text in value.items() if text} or ""

    return PlainValidator(check)


Text = Annotated[str | dict[str, str], _text(1_000), Shape.LINE]
"""One text for everybody, or one for each language. Always plain text."""
Paragraphs = Annotated[str | dict[str, str], _text(20_000), Shape.PARAGRAPHS]
Name = Annotated[str, Field(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f|]+$")]


def as_list(value: Any) -> Any:
    """One entry may be written without the list around it."""
    return [value] if isinstance(value, str | int | dict) else value


Names = Annotated[list[Name], BeforeValidator(as_list)]


def in_language(text: str | Mapping[str, str], language: str) -> str:
    if isinstance(text, str):
        return text
    return text.get(language) or next(iter(text.values()), "")


def in_every_language(text: str | Mapping[str, str]) -> str:
    return text if isinstance(text, str) else " ".join(dict.fromkeys(text.values()))


def require_distinct(names: Iterable[str], what: str) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"has the {what} “{twice[0]}” twice")


class Option(Settings):
    """`value` goes in the answer table and `label` on the page. Without a label, the value is shown."""

    value: Name
    label: Text = ""


def _options(value: Any) -> Any:
    if isinstance(value, dict):
        return [{"value": key, "label": label} for key, label in value.items()]
    if isinstance(value, list):
        return [{"value": entry} if isinstance(entry, str | int) else entry for entry in value]
    return value


def _distinct_options(options: list[Option]) -> list[Option]:
    require_distinct((option.value for option in options), "value")
    return options


Options = Annotated[
    list[Option], Field(max_length=2_000), BeforeValidator(_options), AfterValidator(_distinct_options), Shape.OPTIONS
]
"""Written as a list of values, or as a mapping from each value to its label."""


class Condition(Settings):
    name: Name = Field(title="Name")
    values: Names = Field(min_length=1, title="Is one of", description="One value on each line.")

    def holds(self, known: Mapping[str, str | list[str]]) -> bool:
        have = known.get(self.name, "")
        wanted = {value.casefold() for value in self.values}
        return any(value.casefold() in wanted for value in ([have] if isinstance(have, str) else have))


def _conditions(value: Any) -> Any:
    return [{"name": name, "values": values} for name, values in value.items()] if isinstance(value, dict) else value


Conditions = Annotated[list[Condition], Field(max_length=20), BeforeValidator(_conditions)]
"""All must hold. Written as a mapping from each name to a value or a list of values."""


class Question(Settings):
    name: Name = Field(title="Name", description="A short name for the answer table, such as blend.")
    prompt: Text = Field("", title="Question", description="What the listener is asked.")


def _distinct_questions(questions: list[Question]) -> list[Question]:
    require_distinct((question.name for question in questions), "question")
    return questions


def only_question(keys: dict[str, Any], **other_names: str) -> dict[str, Any]:
    """For a kind that asks one question: its keys may be written under `questions`, as other kinds' are."""
    questions = keys.get("questions")
    if not isinstance(questions, list):
        return keys
    if len(questions) != 1 or not isinstance(questions[0], dict):
        raise ValueError("This kind of test asks one question. Give it a name and a prompt, or add another part")
    inner: dict[Any, Any] = {other_names.get(key, key): value for key, value in questions[0].items()}
    if twice := [key for key in inner if key in keys]:
        raise ValueError(f"“{twice[0]}” is given both in the question and beside it. Keep one")
    return {key: value for key, value in keys.items() if key != "questions"} | inner


DISTINCT_QUESTIONS = AfterValidator(_distinct_questions)


def section(title: str) -> dict[str, Any]:
    """For `json_schema_extra`: the heading under which the admin shows a field."""
    return {"section": title}

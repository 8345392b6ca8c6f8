"""The inputs that stand for one field of settings. Each shows a stored value and reads it back from a form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args, get_origin

from django.http import QueryDict
from pydantic.fields import FieldInfo

from earmark_studies.design.fields import LANGUAGE_NAMES, Shape

_OPTIONS_HELP = "One on each line: the value, then | and its label, then | and its Chinese label. Labels are optional."


@dataclass
class Control:
    """`template` names its markup in `research/controls/`."""

    name: str
    label: str
    help: str = ""
    value: Any = ""
    errors: list[str] = field(default_factory=list)
    template = "line"

    def read(self, posted: QueryDict) -> Any:
        """The value for validation; None where nothing was typed."""
        return posted.get(self.name, "").strip() or None

    def fill(self, value: Any) -> None:
        self.value = "" if value is None else str(value).removesuffix(".0") if isinstance(value, float) else value


class Number(Control):
    template = "number"


class Switch(Control):
    template = "switch"

    def read(self, posted: QueryDict) -> bool:
        return self.name in posted


@dataclass
class Select(Control):
    choices: Sequence[tuple[Any, str]] = ()
    template = "select"

    def read(self, posted: QueryDict) -> Any:
        given = posted.get(self.name, "")
        return next((value for value, _ in self.choices if str(value) == given and given), given or None)


class Checkboxes(Select):
    template = "checkboxes"

    def read(self, posted: QueryDict) -> list[str]:
        return posted.getlist(self.name)


class Lines(Control):
    template = "lines"

    def read(self, posted: QueryDict) -> list[Any]:
        return [line for line in posted.get(self.name, "").splitlines() if line.strip()]

    def fill(self, value: Any) -> None:
        self.value = "\n".join(value or [])


class OptionLines(Lines):
    """Cells pasted from a spreadsheet, which are separated by tabs, work too."""

    def read(self, posted: QueryDict) -> list[Any]:
        options = []
        for line in super().read(posted):
            value, *labels = (cell.strip() for cell in re.split(r"[|\t]", line, maxsplit=len(LANGUAGE_NAMES)))
            label = dict(zip(LANGUAGE_NAMES, labels, strict=False)) if len(labels) > 1 else "".join(labels)
            options.append({"value": value, "label": label})
        return options

    def fill(self, value: Any) -> None:
        def line(option: dict[str, Any]) -> str:
            label = option["label"]
            labels = [label.get(code, "") for code in LANGUAGE_NAMES] if isinstance(label, dict) else [label]
            return " | ".join([option["value"], *labels]).rstrip(" |")

        self.value = "\n".join(map(line, value or []))


@dataclass
class Wording(Control):
    """An input for each language. Those that the study does not use are hidden, and keep their text."""

    languages: Sequence[str] = ("en",)
    long: bool = False
    template = "wording"

    def read(self, posted: QueryDict) -> dict[str, str]:
        return {code: posted.get(f"{self.name}.{code}", "") for code in LANGUAGE_NAMES}

    def fill(self, value: Any) -> None:
        texts = value if isinstance(value, dict) else {self.languages[0]: value or ""}
        self.value = [
            (code, name, texts.get(code, ""), code in self.languages) for code, name in LANGUAGE_NAMES.items()
        ]


def control_for(name: str, info: FieldInfo, languages: Sequence[str]) -> Control:
    label, help_text = info.title or name, info.description or ""
    if Shape.OPTIONS in info.metadata:
        return OptionLines(name, label, f"{help_text} {_OPTIONS_HELP}".strip())
    if Shape.LINE in info.metadata or Shape.PARAGRAPHS in info.metadata:
        return Wording(name, label, help_text, languages=languages, long=Shape.PARAGRAPHS in info.metadata)
    optional = type(None) in get_args(info.annotation)
    kind = _bare(get_args(info.annotation)[0] if optional else info.annotation)
    if get_origin(kind) is list:
        inner = _bare(get_args(kind)[0])
        if get_origin(inner) is Literal:
            return Checkboxes(name, label, help_text, choices=_choices(inner))
        return Lines(name, label, help_text)
    if get_origin(kind) is Literal:
        return Select(name, label, help_text, choices=[*[("", "Automatic")] * optional, *_choices(kind)])
    return {bool: Switch, int: Number, float: Number}.get(kind, Control)(name, label, help_text)


def _bare(annotation: Any) -> Any:
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation


def _choices(literal: Any) -> list[tuple[Any, str]]:
    return [
        (value, LANGUAGE_NAMES.get(value) or re.sub("[-_]", " ", str(value)).capitalize())
        for value in get_args(literal)
    ]

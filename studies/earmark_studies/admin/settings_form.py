"""A form for any settings, generated from their definition."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from django.http import HttpRequest, QueryDict
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from earmark_studies.admin.controls import Control, Select, control_for
from earmark_studies.design.errors import inner_model, reason
from earmark_studies.design.fields import Shape

Choices = Mapping[str, Sequence[tuple[Any, str]]]


class Group:
    """The controls for one model's fields. Their names are the fields' paths, such as `questions.0.min`."""

    def __init__(self, model: type[BaseModel], prefix: str, languages: Sequence[str], choices: Choices) -> None:
        self.model, self.prefix = model, prefix
        self.errors: list[str] = []
        self.controls: dict[str, Control] = {}
        for name, info in model.model_fields.items():
            inner = None if Shape.OPTIONS in info.metadata else inner_model(info.annotation)
            facts = (prefix + name, info.title or name, info.description or "")
            if name in choices:
                self.controls[name] = Select(*facts, choices=choices[name])
            elif inner:
                self.controls[name] = Repeat(*facts, model=inner, languages=languages, choices=choices)
            elif info.title:  # a field without a title is not offered
                self.controls[name] = control_for(prefix + name, info, languages)

    @property
    def inputs(self) -> list[Control]:
        return list(self.controls.values())

    def read(self, posted: QueryDict) -> dict[str, Any]:
        values = {name: control.read(posted) for name, control in self.controls.items()}
        return {name: value for name, value in values.items() if value is not None}

    def fill(self, values: Mapping[str, Any]) -> Group:
        for name, control in self.controls.items():
            info = self.model.model_fields[name]
            if name in values or info.is_required():
                control.fill(values.get(name))
            else:  # a default may be written in a short form, which validation spells out
                whole: Any = Annotated[info.annotation, *info.metadata, None]
                adapter = TypeAdapter(whole)
                control.fill(adapter.dump_python(adapter.validate_python(info.default), mode="json"))
        return self

    def blame(self, place: Sequence[str | int], message: str) -> None:
        control = self.controls.get(str(place[0])) if place else None
        if isinstance(control, Repeat) and len(place) > 1 and isinstance(place[1], int):
            control.value[place[1]].blame(place[2:], message)
        elif control:
            line = f"Line {place[1] + 1}: " if len(place) > 1 and isinstance(place[1], int) else ""
            control.errors.append(f"{line}{message}" if message[0].isupper() else f"{line}This {message}")
        else:
            self.errors.append(re.sub(r" \((\w+)\)|\b\w+_\w+", self._by_label, message))

    def _by_label(self, found: re.Match[str]) -> str:
        """A message names keys for those who write a study file. Here, inputs have labels."""
        control = self.controls.get(found[1] or found[0])
        return found[0] if control is None else "" if found[1] else f"“{control.label}”"


@dataclass
class Repeat(Control):
    """Any number of groups. The page adds one by copying `blank`, with a number in place of `placeholder`."""

    model: type[BaseModel] = BaseModel
    languages: Sequence[str] = field(default=())
    choices: Choices = field(default_factory=dict)
    template = "repeat"

    @property
    def placeholder(self) -> str:
        return f"__{self.name.count('.')}__"

    @property
    def blank(self) -> Group:
        return self._group(self.placeholder).fill({})

    def read(self, posted: QueryDict) -> list[dict[str, Any]]:
        return [
            self._group(number).read(posted) for number in posted.getlist(self.name) if re.fullmatch(r"\d+", number)
        ]

    def fill(self, value: Any) -> None:
        self.value = [self._group(number).fill(entry) for number, entry in enumerate(value or [])]

    def _group(self, number: int | str) -> Group:
        return Group(self.model, f"{self.name}.{number}.", self.languages, self.choices)


def _reason(detail: ErrorDetails) -> str:
    limits = detail.get("ctx", {})
    if detail["type"] == "too_short":
        return "is needed" if limits["min_length"] == 1 else f"needs at least {limits['min_length']}"
    if detail["type"] == "too_long":
        return f"takes at most {limits['max_length']:,}"
    return reason(detail).removeprefix("String ")


class SettingsForm[M: BaseModel]:
    """Shows `stored`, or on a POST what was sent. `value` is the settings if those were valid.

    `choices` turns fields into lists to choose from.
    """

    def __init__(
        self,
        request: HttpRequest,
        model: type[M],
        stored: Mapping[str, Any] | None = None,
        *,
        languages: Sequence[str] = ("en",),
        choices: Choices | None = None,
    ) -> None:
        self.group = Group(model, "", languages, choices or {})
        self.value: M | None = None
        self.refused = False
        values = dict(stored or {})
        if request.method == "POST":
            values = {name: value for name, value in values.items() if name not in self.group.controls}
            values |= self.group.read(request.POST)
        self.group.fill(values)
        if request.method == "POST":
            try:
                self.value = model.model_validate(values)
            except ValidationError as error:
                self.refused = True
                for detail in error.errors():
                    self.group.blame(detail["loc"], f"{_reason(detail)}.")

    def refuse(self, error: Exception) -> None:
        self.value, self.refused = None, True
        self.group.errors += str(error).splitlines()

    @property
    def sections(self) -> list[tuple[str, list[Control]]]:
        """The controls under their headings, those without one first."""
        found: dict[str, list[Control]] = defaultdict(list, {"": []})
        for name, control in self.group.controls.items():
            extra = self.group.model.model_fields[name].json_schema_extra
            found[str(extra.get("section", "")) if isinstance(extra, dict) else ""].append(control)
        return [(title, controls) for title, controls in found.items() if controls]

"""Says in plain words what is wrong with settings."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from earmark_analysis.errors import InputError


def validate[M: BaseModel](model: type[M], data: Any, place: str, *, also_valid: Sequence[str] = ()) -> M:
    """Return the settings, or raise an InputError that names each fault's place under `place`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        details = sorted(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")  # often the cause
        faults = [_fault(model, detail, also_valid) for detail in details[:10]]
        raise InputError("\n".join(f"{place}{fault}" for fault in faults)) from None


def reason(detail: ErrorDetails) -> str:
    if detail["type"] == "missing":
        return "is needed"
    if detail["type"] in ("model_type", "dict_type"):
        return "should be keys with values, such as {name: …}"
    if detail["type"] == "list_type":
        return "should be a list, such as [a, b]"
    if detail["type"] in ("int_parsing", "int_type", "int_from_float"):
        return "should be a whole number"
    if detail["type"] in ("float_parsing", "float_type"):
        return "should be a number, such as 6.5"
    if detail["type"] in ("bool_parsing", "bool_type"):
        return "should be true or false"
    if detail["type"] == "string_type":
        return "should be text"
    if detail["type"] == "string_pattern_mismatch":
        only_words = "\\w" in detail["ctx"]["pattern"]
        return "may hold only letters, digits, - and _" if only_words else "may not hold “|” or a control character"
    return detail["msg"].removeprefix("Value error, ").removeprefix("Input ")


def inner_model(annotation: Any) -> type[BaseModel] | None:
    """The settings that a field holds, directly or as a list."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next((found for argument in get_args(annotation) if (found := inner_model(argument))), None)


def _fault(model: type[BaseModel], detail: ErrorDetails, also_valid: Sequence[str]) -> str:
    if detail["type"] != "extra_forbidden":
        given = f" (it is “{detail['input'][:60]}”)" if isinstance(detail["input"], str) else ""
        return f"{_path(detail['loc'])}: {reason(detail)}{given}."
    *outer, key = detail["loc"]
    for step in outer:
        if isinstance(step, str):
            model = inner_model(model.model_fields[step].annotation) or model
    valid = sorted([*model.model_fields, *(() if outer else also_valid)])
    hint = "".join(f" Did you mean “{near}”?" for near in get_close_matches(str(key).lower(), valid, 1))
    if detail["input"] is None and " " in str(key):
        hint += " If it is part of a text, put quotation marks around that text."
    return f"{_path(outer)}: “{key}” is not a known key.{hint} The valid keys are: {', '.join(valid)}."


def _path(steps: Sequence[str | int]) -> str:
    return "".join(f" {step + 1}" if isinstance(step, int) else f", {step}" for step in steps)

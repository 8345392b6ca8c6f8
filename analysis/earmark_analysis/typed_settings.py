"""An analysis's settings from text, as they are typed on a command line. Its signature says what each must be."""

import math
from collections.abc import Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from earmark_analysis.errors import InputError
from earmark_analysis.report.wording import listing
from earmark_analysis.stats.screening import Decision
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.numbers import parse_number


def setting(option: str, texts: Sequence[str], annotation: Any, questions: Sequence[str]) -> Any:
    """Commas divide a list. A mapping is `KEY=VALUE`; a bare value is for all `questions` without their own."""
    wanted = _required(annotation)
    try:
        if get_origin(wanted) is not Mapping:
            return _value(",".join(texts) if get_origin(wanted) is Sequence else texts[-1], wanted)
        spelling = {fold(question): question for question in questions}
        general: dict[str, Any] = {}
        named = {}
        for text in texts:
            key, _, rest = text.partition("=") if "=" in text else ("", "", text)
            value = _value(rest, _required(get_args(wanted)[1]))
            if key:
                named[spelling.get(fold(key), key)] = value
            else:
                general = dict.fromkeys(questions, value)
        return general | named
    except ValidationError as error:
        raise InputError(
            f"{option} {' '.join(texts)}: {error.errors()[0]['msg']}. See earmark analyze --help."
        ) from None
    except ValueError as error:
        raise InputError(f"{option}: {error}. Correct it.") from None


def decisions(exclude: Sequence[str], keep: Sequence[str], listeners: Sequence[str]) -> dict[str, Decision]:
    """From texts of the form `LISTENER=REASON`."""
    found = {}
    for option, texts in (("--exclude", exclude), ("--keep", keep)):
        for text in texts:
            name, _, reason = (piece.strip() for piece in text.partition("="))
            fitting = [name] if name in listeners else [one for one in listeners if fold(one) == fold(name)]
            if len(fitting) != 1:
                raise InputError(f"{option}: no listener is named “{name}”. The listeners are {listing(listeners, 8)}.")
            if not reason:
                raise InputError(f"The report gives a reason for each decision. Write {option} '{name}=the reason'.")
            if fitting[0] in found:
                raise InputError(f"{option}: “{name}” is decided on twice. Give one decision for each listener.")
            found[fitting[0]] = Decision(keep=option == "--keep", reason=reason)
    return found


def _required(annotation: Any) -> Any:
    if get_origin(annotation) in (Union, UnionType):
        return next(member for member in get_args(annotation) if member is not NoneType)
    return annotation


def _value(text: str, wanted: Any) -> Any:
    if wanted is float:
        return math.inf if text.casefold() == "none" else parse_number(text)
    several = get_origin(wanted) in (Sequence, tuple)
    return TypeAdapter(wanted).validate_python([part.strip() for part in text.split(",")] if several else text)

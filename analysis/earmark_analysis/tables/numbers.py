"""Numbers and truth values as people type them."""

import math
import re
from collections.abc import Collection

_SIGNS = str.maketrans({"−": "-", "–": "-", "－": "-", "＋": "+", "．": ".", "，": ","})
_PLAIN = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<group>[,.'’ \u00a0\u202f])\d{3}((?P=group)\d{3})*((?!(?P=group))[.,]\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_FLAGS = dict.fromkeys(("true", "yes", "y", "t", "1", "1.0", "wahr", "vrai"), True) | dict.fromkeys(
    ("false", "no", "n", "f", "0", "0.0", "falsch", "faux", ""), False
)


def parse_number(text: str) -> float:
    """Read a finite number, or raise ValueError. A single comma is a decimal comma, as in `3,5` and `1,234`."""
    digits = text.strip().translate(_SIGNS)
    if not _PLAIN.fullmatch(digits):
        grouped = _GROUPED.fullmatch(digits)
        if not grouped:
            raise ValueError(f"{text!r} is not a number")
        digits = digits.replace(grouped["group"], "")
    number = float(digits.replace(",", "."))
    if not math.isfinite(number):
        raise ValueError(f"{text!r} is too large")
    return number


def ambiguous_numbers(column: Collection[str], *, money: bool = False) -> list[str]:
    """The cells, such as `1,234`, whose mark may stand for thousands, given how the rest of the column is written.

    Money seldom has three decimals, so there every such cell is in doubt.
    """
    doubtful = [text for text in column if _MAYBE_THOUSANDS.fullmatch(text)]
    others = set(column).difference(doubtful)
    decimal_marks = {max(",.", key=text.rfind) for text in others if "," in text or "." in text} or {"."}
    return [text for text in doubtful if money or {text[-4]} != decimal_marks]


def parse_flag(text: str) -> bool:
    """Read true or false, yes or no, 1 or 0, or raise ValueError. An empty cell is false."""
    try:
        return _FLAGS[text.strip().casefold()]
    except KeyError:
        raise ValueError(f"{text!r} is neither true nor false") from None

"""Numbers and lists as they stand in a sentence."""

import math
import re
from collections.abc import Sequence

from earmark_analysis.stats.estimate import Estimate

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """`text` with a space for each character that XML, and so a figure or a workbook, cannot hold."""
    return _CONTROL.sub(" ", text)


def count(number: int, noun: str) -> str:
    """`1 clip`, `20,580 clips`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def decimal(value: float, places: int = 2) -> str:
    """A rounded number with a true minus sign, and no negative zero."""
    return f"{value:z.{places}f}".replace("-", "−")


def percent(share: float, places: int = 1) -> str:
    """`62.6%`; a dash for what is undefined."""
    return "–" if math.isnan(share) else f"{decimal(100 * share, places)}%"


def estimate(found: Estimate) -> str:
    """`0.931 (95% interval 0.890 to 0.962)`."""
    interval = "" if math.isnan(found.low) else f" (95% interval {decimal(found.low, 3)} to {decimal(found.high, 3)})"
    return decimal(found.value, 3) + interval


def shorten(name: str, longest: int) -> str:
    """`name` on one line, without its middle if it is too long: file names differ at either end."""
    name = " ".join(name.split())
    return name if len(name) <= longest else f"{name[: longest // 2 - 1]}…{name[-(longest // 2) :]}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else "p > 0.999" if p > 0.999 else f"p = {p:.3f}"


def listing(names: Sequence[str], most: int = 5) -> str:
    """`“a”, “b” and “c”`, ending in `and 7 more` where there are many."""
    words = [f"“{name}”" for name in names[:most]]
    if len(names) > most:
        words.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))

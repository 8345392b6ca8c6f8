"""Numbers and lists as they stand in a sentence."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    """`1 clip`, `20,580 clips`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def decimal(value: float, places: int = 2) -> str:
    """A rounded number with a true minus sign, and no negative zero."""
    return f"{value:z.{places}f}".replace("-", "−")


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def listing(names: Sequence[str], most: int = 5) -> str:
    """`“a”, “b” and “c”`, ending in `and 7 more` where there are many."""
    words = [f"“{name}”" for name in names[:most]]
    if len(names) > most:
        words.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))

"""Whether labels can be learnt from at all. Cheap to import, so that a form can ask before it queues any work."""

from collections import Counter
from collections.abc import Sequence

from earmark_analysis.errors import InputError

MIN_CLIPS_PER_CLASS = 3
MIN_CLIPS_WITH_VALUES = 10
MOST_MODELS = 50
"""In one comparison, and so in one request."""


def are_values(labels: Sequence[str | float]) -> bool:
    return len(labels) > 0 and not isinstance(labels[0], str)


def check_labels(labels: Sequence[str | float]) -> None:
    """Raise `InputError` unless there are enough values, or two classes or more with enough clips to hold one out."""
    if len({isinstance(label, str) for label in labels}) > 1:
        raise InputError("Some labels are classes and some are values. Give text for all, or numbers for all.")
    if are_values(labels):
        _check_values([float(label) for label in labels])
    else:
        _check_classes(list(map(str, labels)))


def _check_values(values: Sequence[float]) -> None:
    if not all(abs(value) < 1e30 for value in values):
        raise InputError("Some values are not numbers, or are beyond ±1e30. Correct them, or leave their clips out.")
    if len(values) < MIN_CLIPS_WITH_VALUES:
        raise InputError(
            f"There are too few clips: {len(values)}. A model of a value needs at least {MIN_CLIPS_WITH_VALUES}."
        )
    if min(values) == max(values):
        raise InputError(f"Every clip has the value {values[0]:g}, so there is nothing to learn. Add other clips.")


def _check_classes(labels: Sequence[str]) -> None:
    counts = Counter(labels)
    needed = f"A model needs at least two classes with {MIN_CLIPS_PER_CLASS} clips each."
    if not counts:
        raise InputError(f"There are no labelled clips. {needed}")
    if len(counts) == 1:
        raise InputError(
            f"There is only one class: every clip is labelled '{labels[0]}'. {needed} "
            "Add clips of another class or, if the classes were cut from ratings, move the cut."
        )
    small = [f"'{label}' has {count}" for label, count in sorted(counts.items()) if count < MIN_CLIPS_PER_CLASS]
    if small:
        raise InputError(
            f"There are too few clips: {listed(small)}. {needed} Add clips, merge or remove the small classes or, "
            "if the classes were cut from ratings, move the cut."
        )


def listed(items: Sequence[str], most: int = 8) -> str:
    """Join the first few items with commas, and count the rest."""
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def naming(clip: str, error: Exception) -> str:
    """The error's message, starting with the clip's name."""
    return str(error) if str(error).startswith(f"{clip}:") else f"{clip}: {error}"

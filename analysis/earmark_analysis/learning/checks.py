"""Whether labels can be learnt from at all. Cheap to import, so that a form can ask before it queues any work."""

from collections import Counter
from collections.abc import Sequence

from earmark_analysis.errors import InputError

MIN_CLIPS_PER_CLASS = 3


def check_labels(labels: Sequence[str]) -> None:
    """Raise `InputError` unless there are two classes or more, each with enough clips to hold one out."""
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

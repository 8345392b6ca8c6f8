"""How long work says where it is."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done (0 to 1) and the present step in words. It may raise, which cancels the work."""


def silent(done: float, step: str) -> None:
    """Tell nobody."""


def span(progress: Progress, start: float, end: float) -> Progress:
    """Give a sub-task the stretch from `start` to `end` of `progress`."""
    return lambda done, step: progress(start + (end - start) * done, step)

"""What a model is trained on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from earmark_analysis.audio.sound import Sound


@dataclass(frozen=True)
class Example:
    """A clip with its class, as text, or its value. `load` runs on a thread, and raises `InputError` if it fails.

    Examples that share any key in `groups`, or have identical audio, stay on one side of every split; a mix of two
    recordings carries the keys of both. `container` is the file's type, such as ".mp3", where `name` doesn't tell.
    `sha256` is the hash of the file that `load` decodes. With it, the clip's descriptors can come from a cache.
    """

    name: str
    load: Callable[[], Sound]
    label: str | float
    groups: tuple[str, ...] = ()
    container: str = ""
    sha256: str = ""


@dataclass(frozen=True)
class Judgements:
    """Listeners' attempts at the very task that the model has: for each answer, who gave it, to which clip, and
    whether it was right."""

    listeners: np.ndarray
    clips: np.ndarray
    right: np.ndarray


@dataclass(frozen=True)
class Target:
    """What is predicted, and what is known of the labels. `notes` are sentences on how they were made.

    Where listeners made them, `one_listener` is what one listener reaches against the others (an accuracy for classes,
    and r for values), and `ceiling` is √alpha. `worth` gives each class a number under "quality" or "price", from
    which a recording gets its expected one. `notice` is a banner, such as that the listeners are simulated.
    """

    name: str
    notes: tuple[str, ...] = ()
    notice: str = ""
    one_listener: float | None = None
    ceiling: float | None = None
    judgements: Judgements | None = None
    worth: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

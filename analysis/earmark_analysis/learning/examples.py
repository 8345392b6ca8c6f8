"""What a model is trained on."""

from collections.abc import Callable
from dataclasses import dataclass

from earmark_analysis.audio.sound import Sound


@dataclass(frozen=True)
class Example:
    """A labelled clip. `load` is called once, on a thread, and raises `InputError` if the clip cannot be read.

    Examples that share any key in `groups`, or have identical audio, stay on one side of every split; a mix of two
    recordings carries the keys of both. `container` is the file's type, such as ".mp3", where `name` doesn't tell.
    `sha256` is the hash of the file that `load` decodes. With it, the clip's descriptors can come from a cache.
    """

    name: str
    load: Callable[[], Sound]
    label: str
    groups: tuple[str, ...] = ()
    container: str = ""
    sha256: str = ""

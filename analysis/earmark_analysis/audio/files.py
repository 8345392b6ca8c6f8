"""Finding audio among the files that people hand in."""

import re
from pathlib import Path

AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".bwf", ".rf64", ".w64", ".aif", ".aiff", ".aifc", ".caf", ".au", ".flac", ".wv"}
    | {".mp3", ".m4a", ".mp4", ".aac", ".3gp", ".amr", ".ogg", ".oga", ".opus", ".webm", ".weba", ".mka", ".wma"}
)
"""In lower case, with the dot. They only pick files out of a folder: decoding goes by content."""

_CLUTTER = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "$recycle.bin", "@eadir"}


def is_clutter(relative_name: str) -> bool:
    """Whether a path inside a folder or zip was left there by an operating system rather than by a person."""
    parts = [part for part in re.split(r"[/\\]", relative_name.lower()) if part not in ("", ".", "..")]
    return any(part.startswith((".", "~$")) or part in _CLUTTER for part in parts)


def natural_key(name: str) -> tuple[list[str | int], str]:
    """A sort key that ignores letter case and puts take 2 before take 10."""
    pieces = re.split(r"([0-9]+)", name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name


def find_audio(folder: Path) -> list[Path]:
    """The audio files at any depth under `folder`, in natural order."""
    found = (
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in AUDIO_SUFFIXES and not is_clutter(str(path.relative_to(folder))) and path.is_file()
    )
    return sorted(found, key=lambda path: [natural_key(part) for part in path.relative_to(folder).parts])

"""Finding the audio files that a table names."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from earmark_analysis.audio.files import find_audio
from earmark_analysis.tables.names import fold, match_names


def locate(names: Sequence[str], folder: Path) -> dict[str, Path]:
    """Each name's file: at that path from `folder`, or else the one file under `folder` that the name fits."""
    paths = {name: PurePosixPath(name.replace("\\", "/")) for name in names}
    files = {name: folder / path for name, path in paths.items() if (folder / path).is_file()}
    if len(files) < len(names):
        for name, found in match_names(names, [p.relative_to(folder).as_posix() for p in find_audio(folder)]).items():
            # A missing real/a.wav must not be replaced by synthetic/a.wav, which is another class.
            parents = {fold(path.parent.name) for path in (paths[name], PurePosixPath(found))} - {"", ".."}
            if len(parents) < 2:
                files.setdefault(name, folder / found)
    return files

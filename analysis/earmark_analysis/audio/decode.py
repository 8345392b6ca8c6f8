"""Reading a file of any everyday format. Its content decides how, never its name."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import BinaryIO

import soundfile

from earmark_analysis.audio import limits
from earmark_analysis.audio.sound import SILENCE_DB, Sound
from earmark_analysis.audio.truncation import is_cut_short
from earmark_analysis.errors import InputError

# MP3 and Ogg are left to FFmpeg: libsndfile stops early in an MP3 without a length header, and in a chained Ogg.
_LIBSNDFILE_MAGIC = (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"caff", b".snd")
_UNKNOWN_LENGTH = 2**63 - 1
_CUT_SHORT = "the file is cut short or damaged. Copy or export it again."


def read_sound(source: Path | BinaryIO, name: str | None = None) -> Sound:
    """Decode a whole file at its own rate, with its own channels. A file object is read from its start and left open.

    Raises InputError, as "NAME: reason and remedy", for a file that cannot serve as a clip.
    """
    with _opened(source, name) as file:
        sound = _read_with_libsndfile(file)
        if sound is None:
            from earmark_analysis.audio import ffmpeg  # Large libraries, which WAV and FLAC do without.

            sound = ffmpeg.read(file)
        if not sound.frames:
            raise InputError("the file holds no samples. Export the recording again.")
        if not sound.peak <= limits.MAX_PEAK:
            raise InputError("some samples are NaN, infinite or far beyond full scale. Check what wrote the file.")
        if sound.is_silent:
            raise InputError(f"the file is silent (nothing above {SILENCE_DB} dBFS). Check the recording or export.")
        return sound


def probe(source: Path | BinaryIO, name: str | None = None) -> tuple[int, int]:
    """The sample rate and the number of channels, without decoding the whole file."""
    with _opened(source, name) as file:
        if reader := _libsndfile(file):
            with reader:
                return reader.samplerate, reader.channels
        from earmark_analysis.audio import ffmpeg

        return ffmpeg.probe(file)


@contextmanager
def _opened(source: Path | BinaryIO, name: str | None) -> Iterator[BinaryIO]:
    """A seekable file that is neither empty nor cut short. Puts the name before every InputError raised inside."""
    try:
        with ExitStack() as stack:
            if isinstance(source, str | os.PathLike):
                name = name or Path(source).name
                try:
                    file: BinaryIO = stack.enter_context(Path(source).open("rb"))
                except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
                    raise InputError(f"the file cannot be opened ({error.strerror}). Check the path.") from error
            else:
                name = name or Path(str(getattr(source, "name", None) or "The audio")).name
                file = source if source.seekable() else io.BytesIO(source.read())
            file.seek(0, os.SEEK_END)
            if not file.tell():
                raise InputError("the file is empty (0 bytes). Copy or export it again.")
            if is_cut_short(file):
                raise InputError(_CUT_SHORT)
            yield file
    except InputError as error:
        raise InputError(f"{name}: {error}") from error.__cause__


def _libsndfile(file: BinaryIO) -> soundfile.SoundFile | None:
    """An open reader, or None if the file is one for FFmpeg."""
    file.seek(0)
    if file.read(4) not in _LIBSNDFILE_MAGIC:
        return None
    file.seek(0)

    def seek(offset: int, whence: int) -> None:
        # A damaged header can point anywhere, and an exception has no way out through libsndfile.
        try:
            file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):
            file.seek(0, os.SEEK_END)

    try:
        # Without the file's name, from which soundfile would guess a format.
        reader = soundfile.SoundFile(SimpleNamespace(read=file.read, seek=seek, tell=file.tell))
    except soundfile.LibsndfileError:
        return None
    if reader.frames in (0, _UNKNOWN_LENGTH):  # Written as a stream, so the header was never filled in.
        reader.close()
        return None
    return reader


def _read_with_libsndfile(file: BinaryIO) -> Sound | None:
    reader = _libsndfile(file)
    if reader is None:
        return None
    with reader:
        limits.check(reader.frames, reader.channels, reader.samplerate)
        try:
            samples = reader.read(reader.frames, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise InputError(_CUT_SHORT) from error
        if len(samples) < reader.frames:
            raise InputError(_CUT_SHORT)
        return Sound(samples, reader.samplerate)

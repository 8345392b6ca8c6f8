"""Reading a file of any everyday format. Its content decides how, never its name."""

import io
import os
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import BinaryIO

import numpy as np
import soundfile

from earmark_analysis.audio import limits
from earmark_analysis.audio.mono import Mono, mix_down
from earmark_analysis.audio.sound import SILENCE_DB, Sound
from earmark_analysis.audio.truncation import is_cut_short
from earmark_analysis.errors import InputError

# MP3 and Ogg are left to FFmpeg: libsndfile stops early in an MP3 without a length header, and in a chained Ogg.
_LIBSNDFILE_MAGIC = (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"caff", b".snd")
_UNKNOWN_LENGTH = 2**63 - 1
_BLOCK = 2**20
_NOT_NUMBERS = "some samples are NaN, infinite or far beyond full scale. Check what wrote the file."
_CUT_SHORT = "the file is cut short or damaged. Copy or export it again."


def read_sound(source: Path | BinaryIO, name: str | None = None) -> Sound:
    """Decode a whole file at its own rate, with its own channels. A file object is read from its start and left open.

    Raises InputError, as "NAME: reason and remedy", for a file that cannot serve as a clip.
    """
    (sound,) = _read(source, name, None)
    return sound


def read_mono(source: Path | BinaryIO, name: str | None = None) -> Mono:
    """Decode a file block by block and mix it down, in little memory however long it is. It refuses the same files."""
    return mix_down(read_blocks(source, name))


def read_blocks(source: Path | BinaryIO, name: str | None = None) -> Iterator[Sound]:
    """A file's consecutive stretches, each decoded when it is asked for. It refuses the same files."""
    return _read(source, name, _BLOCK)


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
        raise type(error)(f"{name}: {error}") from error.__cause__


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
        except OSError, ValueError, OverflowError:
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


def _read(source: Path | BinaryIO, name: str | None, block: int | None) -> Iterator[Sound]:
    """The file in blocks of about `block` samples, or as one."""
    with _opened(source, name) as file:
        if reader := _libsndfile(file):
            parts = _read_with_libsndfile(reader, block)
        else:
            from earmark_analysis.audio import ffmpeg  # Large libraries, which WAV and FLAC do without.

            parts = ffmpeg.read(file, block)
        peaks = []
        with closing(parts):
            for part in parts:
                peaks.append(part.peak)
                if not peaks[-1] <= limits.MAX_PEAK:
                    raise InputError(_NOT_NUMBERS)
                yield part
        if not peaks:
            raise InputError("the file holds no samples. Export the recording again.")
        if max(peaks) < 10 ** (SILENCE_DB / 20):
            raise limits.TooLittleSoundError(
                f"the file is silent (nothing above {SILENCE_DB} dBFS). Check the recording or export."
            )


def _read_with_libsndfile(reader: soundfile.SoundFile, block: int | None) -> Generator[Sound]:
    with reader:
        limits.check(reader.frames, reader.channels, reader.samplerate, whole=not block)
        size = block // reader.channels if block else reader.frames
        # NumPy turns 16-bit integers into floats several times faster than libsndfile does.
        as_integers = bool(block) and reader.subtype == "PCM_16"
        for start in range(0, reader.frames, size):
            wanted = min(size, reader.frames - start)
            try:
                samples = reader.read(wanted, dtype="int16" if as_integers else "float32", always_2d=True)
            except soundfile.LibsndfileError as error:
                raise InputError(_CUT_SHORT) from error
            if len(samples) < wanted:
                raise InputError(_CUT_SHORT)
            yield Sound(samples * np.float32(2**-15) if as_integers else samples, reader.samplerate)

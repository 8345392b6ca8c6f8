"""Reading zips. Nothing is unpacked under a name from the zip, so no path in one can lead anywhere."""

import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, BinaryIO, cast

import chardet

from earmark_analysis.errors import InputError

MOST_FILES = 100_000
MOST_BYTES = 50 * 2**30
LARGEST_FILE = 4 * 2**30
_IN_MEMORY = 32 * 2**20
_UTF8_NAME = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError)


class Archive:
    """A zip's files by name."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        try:
            self._zip = zipfile.ZipFile(file)
        except (*_DAMAGE, NotImplementedError):
            raise InputError(f"{name}: the zip is damaged or cut short. Make it again.") from None
        entries = [entry for entry in self._zip.infolist() if not entry.filename.endswith(("/", "\\"))]
        if len(entries) > MOST_FILES or sum(entry.file_size for entry in entries) > MOST_BYTES:
            raise InputError(f"{name}: a zip may hold {MOST_FILES:,} files and {MOST_BYTES >> 30} GB. Split it.")
        # Windows and macOS write names in an encoding that the zip does not state.
        unmarked = [entry for entry in entries if not entry.flag_bits & _UTF8_NAME]
        raw = b"\n".join(entry.filename.encode("cp437") for entry in unmarked)
        encoding = chardet.detect(raw, max_bytes=len(raw) + 1)["encoding"] or "cp437"
        self.entries = {
            entry.filename
            if entry.flag_bits & _UTF8_NAME
            else entry.filename.encode("cp437").decode(encoding, "replace"): entry
            for entry in entries
        }

    @contextmanager
    def open(self, name: str) -> Iterator[BinaryIO]:
        if name not in self.entries:
            raise InputError(f"{name}: the zip has no such file. Make it again.")
        if self.entries[name].file_size > LARGEST_FILE:
            raise InputError(f"{name}: the file is over {LARGEST_FILE >> 30} GB. Cut out the part you need.")
        with tempfile.SpooledTemporaryFile(_IN_MEMORY) as copy:
            try:
                with self._zip.open(self.entries[name]) as packed:
                    shutil.copyfileobj(packed, copy)
            except _DAMAGE:
                raise InputError(f"{name}: its part of the zip is damaged. Make the zip again.") from None
            except RuntimeError:
                raise InputError(f"{name}: it is locked by a password or packed unusually. Zip it plainly.") from None
            copy.seek(0)
            yield cast(BinaryIO, copy)

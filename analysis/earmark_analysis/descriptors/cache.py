"""Descriptors that were computed before, found by the audio's hash and the settings."""

import functools
import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import platformdirs
import safetensors.numpy

FORMAT = 1
Arrays = dict[str, np.ndarray]


class Cache(Protocol):
    """Bytes by key. A key is 64 hexadecimal digits. Several threads or workers may call both methods at once.

    Entries carry a checksum, so a store need not write atomically. `put` must replace an entry that exists.
    """

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes) -> None: ...


@dataclass(frozen=True)
class FolderCache:
    """A file for each entry, which may be deleted at any time. A folder that cannot be written stays empty."""

    folder: Path

    def get(self, key: str) -> bytes | None:
        try:
            return self._path(key).read_bytes()
        except OSError:
            return None

    def put(self, key: str, value: bytes) -> None:
        path = self._path(key)
        with suppress(OSError):
            if not path.parent.is_dir():
                path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(value)

    def _path(self, key: str) -> Path:
        return self.folder.joinpath(key[0], key)


def default_cache() -> FolderCache:
    """Under EARMARK_HOME if that is set, or else in the user's cache folder."""
    home = os.environ.get("EARMARK_HOME")
    base = Path(home).expanduser() / "cache" if home else platformdirs.user_cache_path("earmark", appauthor=False)
    return FolderCache(base / f"descriptors-{FORMAT}")


def remembered(cache: Cache | None, settings: tuple[object, ...], compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` gave for the same `settings`, told apart by their `repr`. A damaged entry is computed again."""
    if cache is None:
        return compute()
    key = hashlib.sha256(repr((FORMAT, _code(), settings)).encode()).hexdigest()
    entry = cache.get(key) or b""
    if entry[:32] == _checksum(key, packed := entry[32:]):
        return safetensors.numpy.load(packed)
    arrays = {name: np.ascontiguousarray(array) for name, array in compute().items()}
    packed = safetensors.numpy.save(arrays)
    cache.put(key, _checksum(key, packed) + packed)
    return arrays


def _checksum(key: str, packed: bytes) -> bytes:
    digest = hashlib.sha256(key.encode())
    digest.update(packed)
    return digest.digest()


@functools.cache
def _code() -> str:
    """A hash of the code that decodes and describes, so that no entry outlives a change to a definition."""
    here = Path(__file__).parent
    files = sorted(file for folder in (here, here.parent / "audio") for file in folder.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()

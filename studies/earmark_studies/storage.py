"""Stored files. Everything goes through Django's storage, so that workers need no disk in common with the server."""

import hashlib
import io
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction


class WholeFileStorage(FileSystemStorage):
    """A file appears under its name only once all of it is on the disk, so a killed worker leaves no half file."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)

    def _save(self, name: str, content: File) -> str:
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=target.parent, prefix=".")
        try:
            with os.fdopen(handle, "wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(file.fileno())
            Path(draft).replace(target)
        finally:
            Path(draft).unlink(missing_ok=True)
        return name


def open_file(name: str) -> BinaryIO:
    return cast(BinaryIO, default_storage.open(name))


def read_file(name: str) -> bytes:
    with open_file(name) as file:
        return file.read()


def keep(folder: str, content: IO[bytes] | bytes) -> str:
    """Store content as `folder/<its SHA-256>`, once, and return the hash."""
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    file.seek(0)
    digest = hashlib.sha256()
    while chunk := file.read(1 << 20):
        digest.update(chunk)
    name = f"{folder}/{digest.hexdigest()}"
    if not default_storage.exists(name):
        default_storage.save(name, File(file))
    return digest.hexdigest()


def store_folder(local: Path, folder: str) -> list[str]:
    """Store every file under `local`, and return their relative names."""
    names = sorted(path.relative_to(local).as_posix() for path in local.rglob("*") if path.is_file())
    for name in names:
        with (local / name).open("rb") as file:
            default_storage.save(f"{folder}/{name}", File(file))
    return names


def fetch(name: str, local: Path) -> Path:
    local.parent.mkdir(parents=True, exist_ok=True)
    with open_file(name) as source, local.open("wb") as target:
        shutil.copyfileobj(source, target)
    return local


@contextmanager
def local_copy(file: IO[bytes], name: str) -> Iterator[Path]:
    """The file on this machine's disk for a while, under its name's suffix."""
    with tempfile.TemporaryDirectory(prefix="earmark-") as folder:
        path = Path(folder, f"file{Path(name).suffix[:10]}")
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        yield path


def delete(names: Iterable[str]) -> None:
    for name in names:
        default_storage.delete(name)


def delete_later(names: Iterable[str]) -> None:
    """Delete files once the transaction that forgets them has been committed."""
    transaction.on_commit(partial(delete, list(names)))

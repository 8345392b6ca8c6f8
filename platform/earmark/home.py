"""The folder that holds everything a server stores, and the address that its links carry."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

DEFAULT_PORT = 8000


def home() -> Path:
    """`EARMARK_HOME`, or `~/.earmark`. A new one is readable by its owner alone."""
    folder = Path(os.environ.get("EARMARK_HOME") or "~/.earmark").expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key() -> str:
    """`EARMARK_SECRET_KEY`, or a key made once for this installation."""
    if key := os.environ.get("EARMARK_SECRET_KEY"):
        return key
    path = home() / "secret_key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
            draft.write(secrets.token_urlsafe(50))
        with suppress(FileExistsError):  # a link, unlike a rename, lets the first of two starting processes win
            os.link(draft.name, path)
        Path(draft.name).unlink()
    return path.read_text()


def address() -> str:
    """Where listeners reach the server: `EARMARK_URL`, or where it last served."""
    last = home() / "address"
    url = os.environ.get("EARMARK_URL") or (last.read_text() if last.exists() else f"http://127.0.0.1:{DEFAULT_PORT}")
    return url.rstrip("/")


def remember_address(url: str) -> None:
    (home() / "address").write_text(url)

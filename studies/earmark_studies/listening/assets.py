"""The page's modules and styles, compressed once and served under a hash of them all, so none is ever stale."""

import base64
import gzip
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8"}


@cache
def _files() -> dict[str, bytes]:
    """Every `static/listen` folder, the kinds' included, as one."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for folder in finders.find("listen", find_all=True)
        for path in sorted(Path(folder).rglob("*"))
        if path.suffix in _TYPES
    }


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_files()[name], mtime=0)


@cache
def _version() -> str:
    return hashlib.sha256(repr(sorted(_files().items())).encode()).hexdigest()[:12]


def folder_url() -> str:
    return reverse("listen-asset", args=[_version(), "-"]).removesuffix("-")


def modules(kinds: Iterable[str]) -> list[str]:
    """All that a page will import. Naming them in the page lets the browser ask for them at once."""
    return [name for name in _files() if name.endswith(".js") and "/" not in name] + [f"kinds/{k}.js" for k in kinds]


@cache
def inline(name: str) -> tuple[str, str]:
    """A script to put in the page, and the source by which a content security policy allows it."""
    text = _files()[f"inline/{name}"].decode().replace("\r\n", "\n")
    return text, f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


@require_safe
def asset(request: HttpRequest, version: str, name: str) -> HttpResponse:
    if version != _version() or name not in _files():
        raise Http404
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    content_type = _TYPES[Path(name).suffix]
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(_compressed(name), content_type, headers=headers | {"Content-Encoding": "gzip"})
    return HttpResponse(_files()[name], content_type, headers=headers)

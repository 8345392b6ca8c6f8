"""Taking in a stranger's recording within limits, and without touching a disk."""

import io
import threading
from collections.abc import Iterator
from concurrent.futures import Future

from django.http import HttpRequest

from earmark_analysis.audio.decode import read_blocks
from earmark_analysis.audio.limits import TooLittleSoundError, TooLongError
from earmark_analysis.audio.mono import Mono, mix_down
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError

MOST_MEGABYTES = 20
MOST_SECONDS = 30
MOST_CHANNELS = 8
HIGHEST_RATE = 192_000
"""At this rate the longest recording is still short enough for a `Mono` to stay in memory."""
SECONDS_TO_ARRIVE = 60


class RefusedError(Exception):
    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.code = status, code


def check_size(request: HttpRequest) -> None:
    """Django reads no more of a body than its stated length."""
    length = request.META.get("CONTENT_LENGTH", "")
    if not length.isdecimal():
        raise RefusedError(411, "no_length", "Send the recording as the body, with a Content-Length.")
    if int(length) > MOST_MEGABYTES * 10**6:
        raise RefusedError(413, "too_large", f"The recording is larger than {MOST_MEGABYTES} MB.")


def receive(request: HttpRequest) -> bytes:
    """The server waits for ever on a phone that has lost its signal, so another thread does the waiting."""
    body: Future[bytes] = Future()

    def read() -> None:
        try:
            body.set_result(request.read())
        except OSError as error:
            body.set_exception(error)

    threading.Thread(target=read, daemon=True).start()
    try:
        return body.result(SECONDS_TO_ARRIVE)
    except OSError:  # which includes running out of time
        raise RefusedError(408, "too_slow", f"The recording did not arrive within {SECONDS_TO_ARRIVE} s.") from None


def decode(data: bytes) -> Mono:
    """Stops at the first block past a limit, whatever the file's header says."""
    try:
        return mix_down(_limited(read_blocks(io.BytesIO(data), "The recording")))
    except TooLittleSoundError:
        raise
    except TooLongError:
        raise RefusedError(413, "too_long", f"The recording lasts more than {MOST_SECONDS} s.") from None
    except InputError as error:
        raise RefusedError(400, "unreadable", str(error)) from None


def _limited(blocks: Iterator[Sound]) -> Iterator[Sound]:
    frames = 0
    for block in blocks:
        if block.rate > HIGHEST_RATE or block.channels > MOST_CHANNELS:
            raise InputError(f"The recording may have up to {MOST_CHANNELS} channels at {HIGHEST_RATE:,} Hz.")
        frames += block.frames
        if frames > (MOST_SECONDS + 0.5) * block.rate:  # encoders pad the end
            raise TooLongError
        yield block

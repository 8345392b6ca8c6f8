"""Compressed formats, through the FFmpeg inside PyAV."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, BinaryIO

import av
import numpy as np

from earmark_analysis.audio import limits
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError

# Playlists (HLS, DASH, concat) name other files and URLs, which FFmpeg would open. So only containers that hold
# their own audio are allowed, and no protocol at all: the one file arrives through a Python object.
_OPTIONS = {
    "format_whitelist": "mov,matroska,ogg,mp3,aac,flac,wav,w64,aiff,caf,au,wv,amr,asf",
    "protocol_whitelist": "none",
}
_LENGTH_IS_GUESSED = {"mp3", "aac", "amr", "wav", "w64"}


def read(file: BinaryIO, block: int | None) -> Generator[Sound]:
    """Decode the first audio track, in blocks of about `block` samples or as one."""
    with _track(file) as track:
        rate, channels = track.codec_context.sample_rate, track.codec_context.channels
        promised = _promised_seconds(track)
        if rate:
            limits.check(round(promised * rate), channels, rate, whole=not block)
        held: list[np.ndarray] = []
        frames = given = 0
        for frame in _frames(track):
            shape = frame.sample_rate, frame.layout.nb_channels
            if frames and shape != (rate, channels):
                raise InputError("its sample rate or channels change midway. Export it again as WAV or FLAC.")
            rate, channels = shape
            frames += frame.samples
            limits.check(frames, channels, rate, whole=not block)
            held.append(_floats(frame))
            if block and (frames - given) * channels >= block:
                yield Sound(np.concatenate(held), rate)
                held, given = [], frames
        if track.container.format.name == "flac" and frames < round(promised * rate):
            raise InputError("the file is cut short or damaged. Copy or export it again.")
        if frames > given:
            yield Sound(np.concatenate(held), rate)


def probe(file: BinaryIO) -> tuple[int, int]:
    """The rate and the channels of the first audio track."""
    with _track(file) as track:
        return track.codec_context.sample_rate, track.codec_context.channels


@contextmanager
def _track(file: BinaryIO) -> Iterator[Any]:
    def seek(offset: int, whence: int) -> int:
        try:
            file.seek(offset, whence)
        except OSError, ValueError, OverflowError:
            return -1
        return file.tell()

    file.seek(0)
    # Without the file's name, which FFmpeg would weigh when it guesses the format.
    nameless: Any = SimpleNamespace(read=file.read, seek=seek, tell=file.tell)
    try:
        container = av.open(nameless, "r", container_options=dict(_OPTIONS))
    except av.FFmpegError as error:
        raise InputError("this is not audio in a known format, or it is damaged. Export it as WAV or FLAC.") from error
    with container:
        if not container.streams.audio or container.streams.audio[0].codec_context is None:
            raise InputError("the file has no audio track that can be read. Export the sound as WAV or FLAC.")
        try:
            yield container.streams.audio[0]
        except av.FFmpegError as error:
            raise InputError("the audio is cut short or damaged. Copy or export it again.") from error


def _frames(track: Any) -> Iterator[av.AudioFrame]:
    """Taggers leave lyrics and padding at the end of an MP3, so there a bad packet counts only if audio follows."""
    damage = None
    for packet in track.container.demux(track):
        try:
            frames = packet.decode()
        except av.InvalidDataError as error:
            if track.container.format.name != "mp3":
                raise
            damage = error
            continue
        if frames and damage:
            raise damage
        yield from frames


def _promised_seconds(track: Any) -> float:
    if track.container.format.name in _LENGTH_IS_GUESSED:
        return 0
    if track.duration and track.time_base:
        return float(track.duration * track.time_base)
    return (track.container.duration or 0) / av.time_base


def _floats(frame: av.AudioFrame) -> np.ndarray:
    """A frame as (frames, channels), with full scale at 1."""
    # Interleave first: some versions of PyAV miscount the planes of audio with 8 or more channels.
    if frame.format.is_planar and frame.layout.nb_channels >= 8:
        (frame,) = av.AudioResampler(format="flt").resample(frame)
    raw = frame.to_ndarray()
    samples = (raw.T if frame.format.is_planar else raw.reshape(frame.samples, -1)).astype(np.float32, order="C")
    if raw.dtype.kind == "u":
        samples -= 128
    if raw.dtype.kind != "f":
        samples /= 2 ** (8 * raw.itemsize - 1)
    return samples

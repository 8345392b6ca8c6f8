"""One channel of any length. A long one lies in a temporary file, and is worked through a block at a time."""

import math
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from typing import IO, Any

import numpy as np
import soxr

from earmark_analysis.audio.sound import SILENCE_DB, Sound

BLOCK = 2**19
MOST_IN_MEMORY = 2**23
"""Samples: 32 MiB, or three minutes at 44.1 kHz."""


class _Store:
    """A temporary file that is closed when its last tape is dropped."""

    def __init__(self) -> None:
        self.file: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.file.close)


@dataclass(frozen=True)
class Tape:
    """Samples on disk, for one thread. Slicing reads nothing; `np.asarray` does."""

    store: _Store
    span: range

    def __len__(self) -> int:
        return len(self.span)

    def __getitem__(self, part: slice) -> Tape:
        return Tape(self.store, self.span[part])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        self.store.file.seek(4 * self.span.start)
        return np.frombuffer(self.store.file.read(4 * len(self)), np.float32)


Samples = np.ndarray | Tape


@dataclass(frozen=True, eq=False)
class Mono:
    """A mix to one channel. `channels` is the number that the source had."""

    samples: Samples
    rate: int
    channels: int = 1

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    def part(self, start: float, end: float) -> Mono:
        return replace(self, samples=self.samples[round(start * self.rate) : round(end * self.rate)])

    def resampled(self, rate: int) -> Mono:
        if rate == self.rate:
            return self
        stream = soxr.ResampleStream(self.rate, rate, 1, quality="VHQ")
        parts = (stream.resample_chunk(block, last=not len(block)) for block in _then_empty(blocks(self.samples)))
        return replace(self, samples=_collect(parts), rate=rate)


def mix_down(sound: Sound | Mono | Iterable[Sound]) -> Mono:
    """Average the channels of a sound, or of its consecutive blocks. A wholly silent channel has no share."""
    if isinstance(sound, Mono):
        return sound
    parts = iter([sound] if isinstance(sound, Sound) else sound)
    first = next(parts)
    if first.channels == 1:
        return Mono(_collect(part.samples[:, 0] for part in chain([first], parts)), first.rate)
    unheard = set(range(first.channels))

    def added(part: Sound) -> np.ndarray:
        unheard.difference_update([each for each in unheard if not is_silent(part.samples[:, each])])
        return sum((part.samples[:, each] for each in range(1, part.channels)), part.samples[:, 0])

    total = _collect(map(added, chain([first], parts)))
    heard = max(1, first.channels - len(unheard))
    return Mono(_collect(block / heard for block in blocks(total)), first.rate, first.channels)


def blocks(samples: Samples, size: int = BLOCK) -> Iterator[np.ndarray]:
    return (np.asarray(samples[start : start + size]) for start in range(0, len(samples), size))


def padded(samples: Samples, start: int, stop: int) -> np.ndarray:
    """The samples from `start` to `stop`, with zeros where that lies outside them."""
    inside = np.asarray(samples[max(start, 0) : max(stop, 0)])
    if len(inside) == stop - start:
        return inside
    whole = np.zeros(stop - start, inside.dtype)
    whole[max(-start, 0) :][: len(inside)] = inside
    return whole


def peak(samples: Samples) -> float:
    """The largest magnitude; NaN if a sample is."""
    return float(reduce(np.maximum, (side for block in blocks(samples) for side in (block.max(), -block.min())), 0))


def is_silent(samples: Samples) -> bool:
    return peak(samples) < 10 ** (SILENCE_DB / 20)


def frame_peaks(samples: Samples, size: int) -> np.ndarray:
    """The largest magnitude in each run of `size` samples. The last run may be shorter."""
    whole_frames = size * math.ceil(BLOCK / size)
    peaks = [np.maximum.reduceat(np.abs(each), np.arange(0, len(each), size)) for each in blocks(samples, whole_frames)]
    return np.concatenate([np.zeros(0, np.float32), *peaks])


def _then_empty(parts: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    return chain(parts, [np.zeros(0, np.float32)])


def _collect(parts: Iterator[np.ndarray]) -> Samples:
    held: list[np.ndarray] = []
    count = 0
    for part in parts:
        held.append(part)
        count += len(part)
        if count > MOST_IN_MEMORY and len(held) > 1:
            store = _Store()
            store.file.writelines(each.tobytes() for each in chain(held, parts))
            return Tape(store, range(store.file.tell() // 4))
    return held[0] if len(held) == 1 else np.concatenate(list(_then_empty(held)))

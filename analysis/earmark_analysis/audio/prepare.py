"""From a study's originals to the files that its listeners hear."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from earmark_analysis.audio.encode import DITHER_CEILING, dithered, encode, fits
from earmark_analysis.audio.loudness import Measurement, measure
from earmark_analysis.audio.recipe import Recipe
from earmark_analysis.audio.shape import shape
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, silent

CEILING_DB = -1.0
"""The highest sample peak of a balanced clip, in dBFS. The margin is for the resampler on the listener's device."""

_LARGE_GAIN_DB = 30
_THREADS = 2
_MEASURING_SHARE = 0.4


@dataclass(frozen=True)
class Prepared:
    """A clip as it will be heard. `loudness` is in LUFS, and None where BS.1770 gives no value."""

    name: str
    flac: bytes
    duration: float
    channels: int
    loudness: float | None
    gain_db: float
    notes: list[str]


@dataclass(frozen=True)
class Refused:
    """A clip that cannot be prepared. `reason` includes the remedy and does not repeat the name."""

    name: str
    reason: str


@dataclass(frozen=True)
class _Balance:
    """The loudness that all clips get, and the note that explains it when it is not the target."""

    level: float
    note: str | None = None


def prepare_all(
    sources: Mapping[str, Callable[[], Sound]], recipe: Recipe, rate: int, progress: Progress = silent
) -> Iterator[Prepared | Refused]:
    """Prepare every source at `rate` Hz, and yield one result for each, in the order given.

    Loaders run in other threads. With loudness balance each runs twice, once to find a level that all clips can
    reach and once to write, so that only a few clips are in memory at a time. An InputError refuses that one clip;
    any other error, such as a storage fault, ends the work. `progress` is called from the iterating thread only.
    """
    loaders = list(sources.items())
    balance, begin = None, 0.0
    if recipe.loudness is not None:
        balance, begin = _Balance(recipe.loudness), _MEASURING_SHARE
        progress(0, "Measuring loudness")
        reaches = _in_threads(lambda name, load: (name, _reach(load, recipe, rate)), loaders)
        for done, (name, reach) in enumerate(reaches, 1):
            if reach < balance.level:
                balance = _Balance(
                    reach,
                    f"All clips were balanced at {reach:.1f} LUFS instead of {recipe.loudness:g}, "
                    f"because {name} would clip or peak above {CEILING_DB:g} dBFS.",
                )
            progress(begin * done / len(loaders), f"Measuring loudness: {done} of {len(loaders)}")

    progress(begin, "Preparing clips")
    results = _in_threads(lambda name, load: _prepare(name, load, recipe, rate, balance), loaders)
    for done, result in enumerate(results, 1):
        progress(begin + (1 - begin) * (done / len(loaders)), f"Preparing clips: {done} of {len(loaders)}")
        yield result


def _in_threads[T](work: Callable[..., T], items: Iterable[tuple]) -> Iterator[T]:
    """Like `Executor.map`, but only a few items ahead of the consumer, so results never pile up."""
    pool = ThreadPoolExecutor(_THREADS, thread_name_prefix="prepare")
    pending: deque[Future[T]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, *item))
            if len(pending) > 2 * _THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _headroom_db(sound: Sound) -> float:
    return CEILING_DB - 20 * math.log10(sound.peak)


def _reach(load: Callable[[], Sound], recipe: Recipe, rate: int) -> float:
    """The highest loudness that a clip can take. One that will be refused sets no limit."""
    try:
        sound, _ = shape(load(), recipe, rate)
    except InputError:
        return math.inf
    return measure(sound).estimate(_headroom_db(sound))


def _prepare(
    name: str, load: Callable[[], Sound], recipe: Recipe, rate: int, balance: _Balance | None
) -> Prepared | Refused:
    try:
        sound, notes = shape(load(), recipe, rate)
    except InputError as error:
        reason = str(error).removeprefix(f"{name}: ")
        return Refused(name, reason[:1].upper() + reason[1:] if reason != str(error) else reason)

    measured = measure(sound)
    if balance:
        gain_db = min(measured.gain_to(balance.level), _headroom_db(sound))
        notes += _balance_notes(balance, measured, gain_db)
    else:
        gain_db = _safe_gain_db(sound, recipe)
        if gain_db:
            notes.append(f"It was lowered by {-gain_db:.3g} dB, because it would have exceeded full scale.")
    if gain_db:
        sound = Sound(np.multiply(sound.samples, 10 ** (gain_db / 20), dtype=np.float64).astype(np.float32), rate)
    if recipe.bit_depth == 16 and not fits(sound, 16):
        sound = dithered(sound)
    flac = encode(sound, "flac", recipe.bit_depth)
    return Prepared(name, flac, sound.duration, sound.channels, measured.lufs(gain_db), gain_db, notes)


def _safe_gain_db(sound: Sound, recipe: Recipe) -> float:
    """Zero, or the least attenuation with which every sample, dither included, stays within full scale."""
    peak = sound.peak
    if recipe.bit_depth == 16 and peak > DITHER_CEILING and not fits(sound, 16):
        return 20 * math.log10(DITHER_CEILING / peak)
    return 20 * math.log10((1 - 2**-23) / peak) if peak > 1 else 0.0


def _balance_notes(balance: _Balance, measured: Measurement, gain_db: float) -> list[str]:
    notes = [balance.note] if balance.note else []
    if measured.too_short:
        notes.append(
            "BS.1770 gives no loudness under 400 ms, so it was balanced by its K-weighted level over its own length. "
            "Short sounds seem quieter than that: check it by ear."
        )
    if gain_db > _LARGE_GAIN_DB:
        notes.append(f"It was raised by {gain_db:.0f} dB, and so was its noise: check it by ear.")
    return notes

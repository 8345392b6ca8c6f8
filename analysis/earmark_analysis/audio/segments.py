"""Splitting a recording into notes, phrases, slices or the stretches between its silences."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from earmark_analysis.audio.mono import Mono, frame_peaks, is_silent, mix_down
from earmark_analysis.audio.onsets import STEP_S, SWELL, onsets, step_size
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError

SILENCE_DB = 50.0
SHORTEST_PAUSE_S = 0.1
SHORTEST_NOTE_S = 0.05
SHORTEST_SLICE_S = 0.01
PHRASE_S = (5.0, 10.0)


@dataclass(frozen=True)
class Segment:
    """A stretch of the recording named `recording`, in seconds from its start."""

    start: float
    end: float
    recording: str = ""

    @property
    def duration(self) -> float:
        return self.end - self.start

    def of(self, sound: Sound) -> Sound:
        """Its samples in `sound`, with every channel."""
        return Sound(sound.samples[round(self.start * sound.rate) : round(self.end * sound.rate)], sound.rate)


def sounding(sound: Sound | Mono, below_db: float = SILENCE_DB, *, recording: str = "") -> list[Segment]:
    """What is left without the 10 ms frames whose peak is `below_db` under the recording's. Pauses under 0.1 s stay."""
    mono = mix_down(sound)
    return _segments(_runs(_peaks(mono), below_db), mono, recording)


def notes(sound: Sound | Mono, *, recording: str = "") -> list[Segment]:
    """One segment for each note, from its onset to the next onset or to silence. A chord is one note."""
    mono = mix_down(sound)
    return _segments(_notes(mono, _peaks(mono)), mono, recording)


def phrases(sound: Sound | Mono, *, recording: str = "") -> list[Segment]:
    """Stretches of 5 to 10 s, cut in pauses where there are any, or else before a note, or else at a quiet moment.

    A phrase is shorter only where no such division exists, as when a short sound stands alone.
    """
    mono = mix_down(sound)
    peaks = _peaks(mono)
    return _segments(_phrases(_notes(mono, peaks), peaks), mono, recording)


def slices(sound: Sound | Mono, seconds: float, *, recording: str = "") -> list[Segment]:
    """Consecutive stretches of `seconds` from the start. Silent ones and a shorter remainder are dropped."""
    if not SHORTEST_SLICE_S <= seconds < np.inf:
        raise InputError(f"A slice cannot last {seconds:g} s. Give {SHORTEST_SLICE_S:g} s or more.")
    mono = mix_down(sound)
    size = round(seconds * mono.rate)
    if size > len(mono.samples) or is_silent(mono.samples):
        return []
    peaks = frame_peaks(mono.samples, size)
    kept = np.flatnonzero(peaks[: len(mono.samples) // size] > peaks.max() * 10 ** (-SILENCE_DB / 20))
    return [Segment(at * size / mono.rate, (at + 1) * size / mono.rate, recording) for at in kept.tolist()]


Span = tuple[int, int]
"""A start and an end, in steps."""


def _peaks(mono: Mono) -> np.ndarray:
    return np.zeros(1) if is_silent(mono.samples) else frame_peaks(mono.samples, step_size(mono.rate))


def _segments(spans: list[Span], mono: Mono, recording: str) -> list[Segment]:
    step = step_size(mono.rate)
    return [Segment(a * step / mono.rate, min(b * step / mono.rate, mono.duration), recording) for a, b in spans]


def _runs(peaks: np.ndarray, below_db: float) -> list[Span]:
    loud = np.flatnonzero(peaks > peaks.max() * 10 ** (-below_db / 20))
    if not len(loud):
        return []
    breaks = np.flatnonzero(np.diff(loud) > round(SHORTEST_PAUSE_S / STEP_S))
    return list(zip(loud[np.r_[0, breaks + 1]].tolist(), (loud[np.r_[breaks, -1]] + 1).tolist(), strict=True))


def _notes(mono: Mono, peaks: np.ndarray) -> list[Span]:
    runs = _runs(peaks, _range_db(peaks))
    if not runs:
        return []
    begins = onsets(mono, peaks)
    shortest = round(SHORTEST_NOTE_S / STEP_S)
    spans: list[Span] = []
    for start, end in runs:
        near = begins[slice(*np.searchsorted(begins, [start - 2 * shortest, end - shortest]))].tolist()
        # A decay that beats can sink into silence and come up again. That has no onset, and is no note.
        if end - start >= shortest and (near or peaks[start:end].max() > 0.03 * peaks.max()):
            cuts = [start, *(at - 1 for at in near if at > start + 2 * shortest), end]
            # Breath or bow noise, or a slow attack, belongs to the note that it leads into.
            while (
                len(cuts) > 2
                and cuts[1] - start < SWELL
                and _is_swell(peaks[start : cuts[1]], peaks[cuts[1] : cuts[2]])
            ):
                del cuts[1]
            spans += pairwise(cuts)
    return spans


def _range_db(peaks: np.ndarray) -> float:
    """How far down a note is followed: to 6 dB above the room's noise, which is the quietest 0.1 s, but 30 to 50 dB."""
    room = np.maximum.reduceat(peaks, np.arange(0, max(1, len(peaks) - 9), 10))
    room = room[room > 0]  # padding says nothing about the room
    return float(np.clip(20 * np.log10(peaks.max() / room.min()) - 6, 30, SILENCE_DB)) if len(room) else SILENCE_DB


def _is_swell(before: np.ndarray, after: np.ndarray) -> bool:
    return bool(np.median(before) < 0.15 * after.max())


def _phrases(notes: list[Span], peaks: np.ndarray) -> list[Span]:
    """The cheapest division, by dynamic programming over the places where a cut may fall."""
    if not notes:
        return []
    shortest, longest = (round(seconds / STEP_S) for seconds in PHRASE_S)
    cuts = [(notes[0][0], notes[0][0], 0.0)]  # where one phrase ends, where the next begins, and the cost
    for (start, end), (following, _) in pairwise([*notes, (notes[-1][1], 0)]):
        loudest = peaks[start:end].max()
        for second in range(start + 50, end - 100, 100):
            at = second + int(peaks[second : second + 100].argmin())
            cuts.append((at, at, 3 + peaks[at] / loudest))
        left = peaks[max(start, end - 5) : end].max() / loudest
        cuts.append((end, following, left - min((following - end) * STEP_S, 1) + 0.1))
    best = [(0.0, 0)]
    for index, (end, _, cost) in enumerate(cuts[1:], start=1):
        options = []
        for earlier in range(index - 1, -1, -1):
            length = end - cuts[earlier][1]
            if length > longest:
                break
            options.append((best[earlier][0] + cost + (10 if length < shortest else 0), earlier))
        best.append(min(options))
    spans = []
    index = len(cuts) - 1
    while index:
        earlier = best[index][1]
        spans.append((cuts[earlier][1], cuts[index][0]))
        index = earlier
    return spans[::-1]

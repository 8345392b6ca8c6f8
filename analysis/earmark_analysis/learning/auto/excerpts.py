"""The few short stretches by which a clip of any length is described."""

from dataclasses import replace

import numpy as np

from earmark_analysis.audio.limits import TooLittleSoundError
from earmark_analysis.audio.mono import Mono, Samples, frame_peaks, is_silent, peak
from earmark_analysis.audio.segments import SILENCE_DB, notes
from earmark_analysis.descriptors.silence import strip_zeros, trim_silence
from earmark_analysis.errors import InputError

RATE = 22_050
HIGHEST_HZ = 10_000
"""Any file at 22.05 kHz or more holds this, whatever resampled it."""
WHOLE_S = 2.5
"""A sound up to this length is one excerpt."""
SHORTEST_S, LONGEST_S = 0.25, 2.0
STRETCH_S = 5.0
MOST = 8


def sounding(mono: Mono) -> Samples:
    """The samples at `RATE`, without the silence at their ends. Zeros go first, so that padding shifts nothing."""
    if not np.isfinite(peak(mono.samples)):
        raise InputError("some of its samples are not numbers. Export it again.")
    samples = replace(mono, samples=strip_zeros(mono.samples)).resampled(RATE).samples
    if is_silent(samples):
        raise TooLittleSoundError(f"it holds no sound below {HIGHEST_HZ:,} Hz. Check the recording.")
    return trim_silence(samples, RATE, SILENCE_DB)


def excerpts(samples: Samples) -> list[np.ndarray]:
    """Up to `MOST` beginnings of notes, spread over the sound. Where it has no notes, stretches of it stand in."""
    if len(samples) <= WHOLE_S * RATE:
        return [np.asarray(samples)]
    size = round(STRETCH_S * RATE)
    peaks = frame_peaks(samples, size)
    stretches = _spread(np.flatnonzero(peaks > 0.03 * peaks.max()).tolist())
    found = [
        np.asarray(samples[start:stop])
        for stretch in stretches
        for start, stop in _notes(samples, stretch * size, (stretch + 1) * size)
    ]
    loudest = peaks.max()
    audible = [each for each in found if peak(each) > 0.03 * loudest]
    if audible:
        return _spread(audible)
    near = int(frame_peaks(samples, RATE // 10).argmax()) * (RATE // 10)
    return [np.asarray(samples[near : near + round(LONGEST_S * RATE)])]


def shares(pieces: list[np.ndarray]) -> np.ndarray:
    """How much each excerpt counts: by the root of its energy."""
    sizes = np.array([np.linalg.norm(each.astype(float)) for each in pieces])
    return sizes / sizes.sum()


def _notes(samples: Samples, first: int, last: int) -> list[tuple[int, int]]:
    """The spans of the notes that begin in a stretch. One that is too short to describe runs on into the next."""
    shortest, longest = round(SHORTEST_S * RATE), round(LONGEST_S * RATE)
    around = np.asarray(samples[first : last + longest])
    spans: list[tuple[int, int]] = []
    for note in notes(Mono(around / peak(around), RATE)):
        start, stop = first + round(note.start * RATE), first + round(note.end * RATE)
        if start < last and (not spans or start >= spans[-1][0] + shortest):
            spans.append((start, start + min(longest, max(shortest, stop - start))))
    # A stretch may open in the middle of a note, which stands in only where no other begins.
    return spans[1:] if first and len(spans) > 1 and spans[0][0] - first < shortest // 4 else spans


def _spread(items: list) -> list:
    count = min(MOST, len(items))
    return [items[(2 * place + 1) * len(items) // (2 * count)] for place in range(count)]

"""The part of a recording that a model hears, in training and in prediction."""

import numpy as np

from earmark_analysis.audio.limits import TooLittleSoundError
from earmark_analysis.audio.mono import Mono, frame_peaks, peak
from earmark_analysis.descriptors.extract import sounding_part
from earmark_analysis.descriptors.silence import lead_in, strip_zeros

STEP_S = 0.005
ROOM_STEPS = 20
"""The noise of a room is taken from the first 0.1 s."""
ABOVE_ROOM = 4
"""A sound has begun once it is this many times the room's usual peak, and must rise as far again."""
SHORTEST_S = 0.01


def audible(mono: Mono) -> Mono:
    """Without the silence or the room's steady noise at its ends, which would be taken for a slow attack.

    Raise `TooLittleSoundError` if little or nothing is left.
    """
    sounding = sounding_part(mono)
    samples, step = strip_zeros(mono.samples), round(STEP_S * mono.rate)
    peaks = frame_peaks(samples, step)
    if room := _room(peaks):
        first = int(np.argmax(peaks > ABOVE_ROOM * room))
        while peaks[first - 1] > 2 * room:
            first -= 1
        last = len(peaks) - int(np.argmax(peaks[::-1] > ABOVE_ROOM * room))
        fades_into_room = len(peaks) - last > ROOM_STEPS and np.median(peaks[-ROOM_STEPS:]) > room / 2
        start = first * step + lead_in(samples[first * step :], 2 * room)
        sounding = sounding_part(Mono(samples[start : last * step if fades_into_room else None], mono.rate))
    if sounding.duration < SHORTEST_S:
        raise TooLittleSoundError(f"it holds under {1000 * SHORTEST_S:g} ms of sound. Use a longer excerpt.")
    return sounding


def _room(peaks: np.ndarray) -> float:
    """The usual peak of the start, if that is faint and steady; otherwise 0."""
    if len(peaks) <= ROOM_STEPS:
        return 0
    room = float(np.median(peaks[:ROOM_STEPS]))
    earlier, later = (np.median(half) for half in np.split(peaks[:ROOM_STEPS], 2))
    steady = later < 2 * earlier and peaks[:ROOM_STEPS].max() <= ABOVE_ROOM * room
    # Under this level the room is trimmed as silence, so that dither and zeros give the same samples.
    return room if steady and 10 ** (-62 / 20) < room / peak(peaks) < ABOVE_ROOM**-2 else 0

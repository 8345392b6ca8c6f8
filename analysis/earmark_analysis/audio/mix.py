"""Cutting and summing sounds."""

from collections.abc import Sequence

import numpy as np

from earmark_analysis.audio import limits
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError

_SLACK = 0.01
"""Seconds by which an end may overshoot, since people copy lengths that were rounded for display."""


def excerpt(sound: Sound, start: float | None, end: float | None) -> Sound:
    """The stretch from `start` to `end` seconds; None stands for the sound's own start or end."""
    start = start or 0
    end = sound.duration if end is None else end
    lasts = f"the sound lasts {sound.duration:.2f} s"
    if not 0 <= start < sound.duration:
        raise InputError(f"The excerpt starts at {start:g} s, but {lasts}. Choose a start within it.")
    if not end <= sound.duration + _SLACK:
        raise InputError(f"The excerpt ends at {end:g} s, but {lasts}. Choose an earlier or shorter excerpt.")
    first = round(start * sound.rate)
    # The length is rounded by itself, so that excerpts of one duration have the same number of frames.
    samples = sound.samples[first : first + round(max(end - start, 0) * sound.rate)]
    if not len(samples):
        raise InputError(f"The excerpt from {start:g} s to {end:g} s is empty. Choose an end after the start.")
    return Sound(samples, sound.rate)


def mix(sounds: Sequence[Sound]) -> Sound:
    """The plain sum at the highest rate, which may exceed full scale. All start together; mono joins every channel."""
    if not sounds:
        raise InputError("There is nothing to mix. Choose at least one sound.")
    rate = max(sound.rate for sound in sounds)
    channels = max(sound.channels for sound in sounds)
    if odd := {sound.channels for sound in sounds} - {1, channels}:
        raise InputError(f"Sounds of {min(odd)} and {channels} channels cannot be mixed. Make one of them mono.")
    try:
        limits.check(round(max(sound.duration for sound in sounds) * rate), channels, rate)
    except InputError as error:
        raise InputError(f"The mix cannot be made: {error}") from None
    tracks = [sound.resampled(rate) for sound in sounds]
    total = np.zeros((max(track.frames for track in tracks), channels), np.float32)
    for track in tracks:
        total[: track.frames] += track.samples
    return Sound(total, rate)

"""From a decoded file to its descriptors: the one path that training and prediction share."""

import hashlib
from dataclasses import dataclass

import numpy as np

from earmark_analysis.audio.sound import Sound
from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.descriptors.silence import strip_zeros, trim_silence
from earmark_analysis.errors import InputError

SILENCE_DB = 50.0


@dataclass(frozen=True)
class Described:
    """A sound's frames, and what was set aside to get them.

    `fingerprint` is equal for identical audio, whatever its lossless container, padding with zeros or doubling of
    one channel. `silence_s` is the length trimmed from both ends together.
    """

    frames: np.ndarray
    fingerprint: str
    rate: int
    channels: int
    silence_s: float


def describe(sound: Sound, descriptors: DescriptorSet, silence_db: float = SILENCE_DB) -> Described:
    """Mix to mono, resample, trim silence and compute `descriptors`. An `InputError` continues "<name>: "."""
    if not np.isfinite(sound.samples).all():
        raise InputError("some of its samples are not numbers. Export it again.")
    mixed = sound.mono()
    if mixed.is_silent:
        raise InputError("it is silent, or its channels cancel when mixed to mono. Check the recording.")
    mono = strip_zeros(mixed.samples[:, 0])
    resampled = Sound(mono, sound.rate).resampled(descriptors.rate).samples[:, 0]
    trimmed = trim_silence(resampled, descriptors.rate, silence_db)
    return Described(
        frames=descriptors.frames(trimmed),
        fingerprint=hashlib.sha256(mono + 0.0).hexdigest(),  # adding zero turns -0.0 into 0.0
        rate=sound.rate,
        channels=sound.channels,
        silence_s=max(0.0, sound.duration - len(trimmed) / descriptors.rate),
    )

"""From a decoded file to its descriptors: the one path that tables, training and prediction share."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from earmark_analysis.audio.limits import TooLittleSoundError
from earmark_analysis.audio.mono import Mono, Samples, blocks, mix_down, peak
from earmark_analysis.audio.segments import SILENCE_DB
from earmark_analysis.audio.sound import SILENCE_DB as SILENT_DBFS
from earmark_analysis.audio.sound import Sound
from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.descriptors.silence import lead_in, strip_zeros, trim_silence
from earmark_analysis.errors import InputError


@dataclass(frozen=True)
class Described:
    """A sound's frames. `start_s` is the middle of the first."""

    frames: np.ndarray
    start_s: float


def describe(sound: Sound | Mono, descriptors: DescriptorSet) -> Described:
    """Mix to mono, resample, trim silence and compute the frame series. An `InputError` continues "<name>: "."""
    mono = mix_down(sound)
    whole = _resampled(mono, descriptors)
    samples, lead_s = whole, 0.0
    if descriptors.trims:
        samples = trim_silence(whole, descriptors.rate, SILENCE_DB)
        quiet = lead_in(whole, peak(whole) * 10 ** (-SILENCE_DB / 20))
        lead_s = lead_in(mono.samples, 0) / mono.rate + quiet / descriptors.rate
    start_s = lead_s + min(descriptors.framing[0], len(samples)) / 2 / descriptors.rate
    return Described(descriptors.frames(samples), start_s)


def summarise(sound: Sound | Mono, descriptors: DescriptorSet) -> np.ndarray:
    """As `describe`, but one number for each of `descriptors.columns`, with NaN where it is undefined."""
    whole = _resampled(mix_down(sound), descriptors)
    return descriptors.summary(trim_silence(whole, descriptors.rate, SILENCE_DB) if descriptors.trims else whole)


def sounding_part(mono: Mono) -> Mono:
    """Without the silence at its ends. If there is nothing else, raise `TooLittleSoundError`."""
    _require_sound(mono)
    return replace(mono, samples=trim_silence(mono.samples, mono.rate, SILENCE_DB))


def fingerprint(mono: Mono) -> str:
    """Equal for identical audio, whatever its lossless container, padding with zeros or doubling of one channel."""
    digest = hashlib.sha256()
    for block in blocks(strip_zeros(mono.samples)):
        digest.update(block + 0.0)  # adding zero turns -0.0 into 0.0
    return digest.hexdigest()


def _resampled(mono: Mono, descriptors: DescriptorSet) -> Samples:
    """Where silence is trimmed, zeros go first, so that padding cannot shift the new samples."""
    _require_sound(mono)
    unpadded = replace(mono, samples=strip_zeros(mono.samples)) if descriptors.trims else mono
    return unpadded.resampled(descriptors.rate).samples


def _require_sound(mono: Mono) -> None:
    highest = peak(mono.samples)
    if not np.isfinite(highest):
        raise InputError("some of its samples are not numbers. Export it again.")
    if highest < 10 ** (SILENT_DBFS / 20):
        raise TooLittleSoundError("it is silent, or its channels cancel when mixed to mono. Check the recording.")

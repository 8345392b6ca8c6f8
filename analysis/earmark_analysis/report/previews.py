"""Clips made small enough to travel inside the HTML report."""

import base64
import io
from collections.abc import Callable, Sequence

import numpy as np
import soundfile

from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError
from earmark_analysis.report.wording import count, listing

RATE = 32_000
KILOBITS = 64
TOTAL_SECONDS = 600
"""All the sound in one space: with the MP3 frames' padding, and in Base64, under 8 MB."""

LONGEST, SHORTEST = 10.0, 1.0
FADE_SECONDS = 0.05


def previews(names: Sequence[str], audio: Callable[[str], Sound]) -> tuple[list[str], str]:
    """An MP3 in Base64 for each name, empty where there is none, and a note that tells the reader what they hear."""
    heard = names[: int(TOTAL_SECONDS / SHORTEST)]
    seconds = min(LONGEST, TOTAL_SECONDS / len(heard))
    sounds, silent = [], []
    for name in heard:
        try:
            sounds.append(base64.b64encode(_mp3(audio(name), seconds)).decode())
        except InputError:
            sounds.append("")
            silent.append(name)
    if len(silent) == len(heard):
        return [], "No sound could be read for these points."
    note = f"Click a point to hear up to {seconds:.2g} s of its clip, in mono and compressed (MP3, {KILOBITS} kbit/s)."
    if len(heard) < len(names):
        note += f" To keep this file small, only the first {count(len(heard), 'clip')} in the list have sound."
    if silent:
        note += f" No sound could be read for {listing(silent)}."
    return sounds, note


def _mp3(sound: Sound, seconds: float) -> bytes:
    start = Sound(sound.samples[: int(seconds * sound.rate)], sound.rate)
    mono = start.mono().resampled(RATE)
    samples = mono.samples[:, 0] / max(1.0, mono.peak)
    if start.frames < sound.frames:
        samples *= np.minimum(1, np.arange(len(samples))[::-1] / (FADE_SECONDS * RATE))
    file = io.BytesIO()
    level = (320 - KILOBITS) / (320 - 32)  # libsndfile spreads the levels 0 to 1 over the bit rates 320 to 32
    soundfile.write(file, samples, RATE, format="MP3", bitrate_mode="CONSTANT", compression_level=level)
    return file.getvalue()

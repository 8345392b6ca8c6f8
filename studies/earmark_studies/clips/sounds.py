"""Between stored clips and decoded sound."""

from collections.abc import Sequence
from typing import IO

from earmark_analysis.audio.decode import read_sound
from earmark_analysis.audio.sound import Sound, waveform
from earmark_studies import storage
from earmark_studies.models import Clip, ClipSet, Stimulus


def sound_of(clip: Clip | Stimulus) -> Sound:
    with storage.open_file(clip.file) as file:
        return read_sound(file, clip.name)


def new_clip(
    clip_set: ClipSet, name: str, file: IO[bytes] | bytes, sound: Sound, sources: Sequence[object] = ()
) -> Clip:
    """Store the file, and return its clip, not yet saved."""
    return Clip(
        clip_set=clip_set,
        name=name,
        sha256=storage.keep("originals", file),
        duration=sound.duration,
        rate=sound.rate,
        channels=sound.channels,
        waveform=bytes(waveform(sound)),
        sources=list(sources),
    )

"""The steps of a recipe that come before level: excerpt, channels, rate, high-pass, trim and fades."""

import numpy as np

from earmark_analysis.audio.filters import high_pass
from earmark_analysis.audio.mix import excerpt
from earmark_analysis.audio.recipe import Recipe
from earmark_analysis.audio.sound import SILENCE_DB, Sound
from earmark_analysis.errors import InputError

TRIM_DB = 50
MAX_CLIP_SAMPLES = 2**27
"""Over all channels. A browser holds a clip whole, and this is 512 MiB there: 23 minutes of stereo at 48 kHz."""

_HALF_POWER = 0.5**0.5
# Web Audio's own rules, with a row of (left, right) gains for each channel.
_DOWN_MIXES = {
    4: ("quadraphonic", [(0.5, 0), (0, 0.5), (0.5, 0), (0, 0.5)]),
    6: ("5.1", [(1, 0), (0, 1), (_HALF_POWER, _HALF_POWER), (0, 0), (_HALF_POWER, 0), (0, _HALF_POWER)]),
}


def shape(sound: Sound, recipe: Recipe, rate: int) -> tuple[Sound, list[str]]:
    """A mono or stereo sound at `rate`, with notes for the researcher. Raises InputError if nothing usable is left."""
    notes = []
    if not np.isfinite(sound.peak):
        raise InputError("Some samples are NaN or infinite. Check what wrote the file.")
    _need_sound(sound, "The clip is silent", "Check the recording.")

    if recipe.start or recipe.duration:
        end = (recipe.start or 0) + recipe.duration if recipe.duration else None
        sound = excerpt(sound, recipe.start, end)
        _need_sound(sound, "The excerpt is silent", "Choose another stretch.")

    if sound.channels > (1 if recipe.mono else 2):
        if not recipe.mono and sound.channels in _DOWN_MIXES:
            layout, gains = _DOWN_MIXES[sound.channels]
            notes.append(f"Its {sound.channels} channels were taken as {layout} and mixed down to stereo.")
            sound = Sound(sound.samples @ np.array(gains, np.float32), sound.rate)
        else:
            if sound.channels > 2:
                notes.append(f"Its {sound.channels} channels were averaged to mono.")
            sound = sound.mono()
        _need_sound(sound, "Mixing its channels down leaves silence", "Export only the channels you need.")

    if sound.duration * rate * sound.channels > MAX_CLIP_SAMPLES:
        minutes = MAX_CLIP_SAMPLES / rate / sound.channels / 60
        raise InputError(f"A browser cannot hold a clip this long. Choose an excerpt of under {minutes:.1f} minutes.")
    sound = sound.resampled(rate)
    _need_sound(sound, f"At {rate:,} Hz the clip is silent", "Choose a higher sample rate.")

    if recipe.high_pass:
        sound = high_pass(sound, recipe.high_pass)
    if recipe.trim:
        sound = trim(sound)
    if recipe.fade_in or recipe.fade_out:
        sound, cut = faded(sound, recipe.fade_in or 0, recipe.fade_out or 0)
        notes += cut
    _need_sound(sound, "The high-pass or the fades leave silence", "Lower the high-pass or shorten the fades.")
    return sound, notes


def trim(sound: Sound, below_db: float = TRIM_DB) -> Sound:
    """Drop the 5 ms frames at both ends whose energy is more than `below_db` under that of the loudest frame."""
    step = max(1, sound.rate // 200)
    power = np.einsum("fc,fc->f", sound.samples, sound.samples)
    energies = np.add.reduceat(power, np.arange(0, sound.frames, step))
    kept = np.flatnonzero(energies >= energies.max() * 10 ** (-below_db / 10))
    return Sound(sound.samples[kept[0] * step : (kept[-1] + 1) * step], sound.rate)


def faded(sound: Sound, rise: float, fall: float) -> tuple[Sound, list[str]]:
    """Raised-cosine fades, which start and end at exactly zero, with a note if they had to be shortened."""
    notes = []
    if round((rise + fall) * sound.rate) > sound.frames:
        share = sound.duration / (rise + fall)
        rise, fall = rise * share, fall * share
        notes.append(f"It lasts {sound.duration:.3g} s, so its fades were cut to {rise:.3g} s in, {fall:.3g} s out.")
    samples = sound.samples.copy()
    for end, seconds in ((samples, rise), (samples[::-1], fall)):
        count = min(round(seconds * sound.rate), sound.frames)
        end[:count] *= np.sin(np.linspace(0, np.pi / 2, count, endpoint=False, dtype=np.float32))[:, np.newaxis] ** 2
    return Sound(samples, sound.rate), notes


def _need_sound(sound: Sound, fault: str, remedy: str) -> None:
    if sound.is_silent:
        raise InputError(f"{fault} (nothing above {SILENCE_DB} dBFS). {remedy}")

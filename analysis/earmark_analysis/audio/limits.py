"""The most that is decoded. A few kilobytes of compressed audio can unpack to more memory than a machine has."""

from earmark_analysis.errors import InputError

MAX_SECONDS = 2 * 3600
MAX_CHANNELS = 64
MAX_SAMPLES = 2**29
"""Over all channels: 2 GiB as floats, or 93 minutes of stereo at 48 kHz."""
MIN_RATE, MAX_RATE = 4000, 768_000
MAX_PEAK = 2.0**32
"""Float files scaled like 32-bit integers still pass; the bytes of a damaged one do not."""


class TooLittleSoundError(InputError):
    """The file is undamaged, but it is silent or too short for what was asked."""


class TooLongError(InputError):
    """The file lasts longer than is decoded."""


def check(frames: int, channels: int, rate: int, *, whole: bool = True) -> None:
    """Raise InputError for a sound of this size, before it is read. `whole` means that it is to be held in memory."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"its sample rate is {rate:,} Hz. Export it at {MIN_RATE:,} to {MAX_RATE:,} Hz.")
    if channels > MAX_CHANNELS:
        raise InputError(f"it has {channels} channels and the limit is {MAX_CHANNELS}. Export the ones you need.")
    if frames > MAX_SECONDS * rate:
        raise TooLongError(f"it lasts more than {MAX_SECONDS / 3600:g} hours. Cut out the part you need.")
    if whole and frames * channels > MAX_SAMPLES:
        minutes = MAX_SAMPLES / channels / rate / 60
        raise InputError(
            f"it is too large to decode: the limit for {channels} channel(s) at {rate:,} Hz is {minutes:.1f} minutes. "
            "Cut out the part you need."
        )

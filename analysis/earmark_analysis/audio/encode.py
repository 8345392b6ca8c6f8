"""Lossless files without tags. The same sound always gives the same bytes."""

import io
import zlib
from typing import Literal

import numpy as np
import soundfile

from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError

DITHER_CEILING = 1 - 3 / 2**15
"""The highest peak that leaves room for the dither of `dithered`."""


def fits(sound: Sound, bits: int) -> bool:
    """Whether integers of this many bits hold every sample exactly."""
    full_scale = 2 ** (bits - 1)

    def whole(samples: np.ndarray) -> bool:
        steps = samples * np.float32(full_scale)
        return np.array_equal(steps, np.rint(steps).clip(-full_scale, full_scale - 1))

    # A thin sample settles nearly every "no".
    return whole(sound.samples[::101]) and whole(sound.samples)


def dithered(sound: Sound) -> Sound:
    """Round to 16 bits with triangular dither of ±1 step, seeded by the samples themselves."""
    random = np.random.default_rng(zlib.crc32(sound.samples.data))
    noise = random.random(sound.samples.shape, np.float32) - random.random(sound.samples.shape, np.float32)
    return Sound(np.rint(sound.samples * 2**15 + noise).astype(np.float32) / np.float32(2**15), sound.rate)


def encode(sound: Sound, format: Literal["flac", "wav"], bits: Literal[16, 24] | None = None) -> bytes:
    """A file of `bits` bits: by default 16 where that is exact, otherwise 24.

    Samples beyond full scale are never clipped: WAV keeps them as 32-bit floats, and FLAC, which cannot, is refused.
    """
    peak = sound.peak
    if not np.isfinite(peak):
        raise InputError("The sound holds samples that are not numbers (NaN or infinite).")
    file = io.BytesIO()
    if format == "wav" and (peak > 1 or sound.samples.max(initial=0) == 1):
        # libsndfile stamps float files with the time of writing. SciPy is slow to import and seldom needed here.
        from scipy.io import wavfile

        wavfile.write(file, sound.rate, sound.samples)
        return file.getvalue()
    if peak > 1:
        raise InputError(f"The sound peaks {20 * np.log10(peak):.2f} dB above full scale. Lower it, or write WAV.")
    if format == "flac" and sound.channels > 8:
        raise InputError(f"FLAC holds up to 8 channels and the sound has {sound.channels}. Mix it down, or write WAV.")

    bits = bits or (16 if fits(sound, 16) else 24)
    full_scale = 2 ** (bits - 1)
    # libsndfile keeps the top bits of integers as they are, whereas its scaling of floats varies with the format.
    steps = np.rint(sound.samples * np.float32(full_scale)).clip(max=full_scale - 1).astype(np.int32)
    soundfile.write(file, steps << (32 - bits), sound.rate, subtype=f"PCM_{bits}", format=format)
    return file.getvalue()


def flac_to_wav(data: bytes) -> bytes:
    """The same samples as WAV, for browsers that cannot decode FLAC."""
    wav = io.BytesIO()
    with soundfile.SoundFile(io.BytesIO(data)) as flac:
        subtype = "PCM_24" if flac.subtype == "PCM_24" else "PCM_16"
        soundfile.write(wav, flac.read(dtype="int32"), flac.samplerate, subtype=subtype, format="wav")
    return wav.getvalue()

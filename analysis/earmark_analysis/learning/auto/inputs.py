"""The descriptor sets among which the default method chooses."""

import zlib
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark_analysis.audio.mono import Mono, blocks, peak
from earmark_analysis.learning.auto.copies import Original
from earmark_analysis.learning.auto.excerpts import HIGHEST_HZ, RATE, excerpts, shares, sounding
from earmark_analysis.learning.auto.motion import motion
from earmark_analysis.learning.auto.noise import noise
from earmark_analysis.learning.auto.partials import partials
from earmark_analysis.learning.auto.spectrograms import SHORT, Families, Spectrograms, decibels, mel_bands
from earmark_analysis.learning.auto.texture import fine, texture
from earmark_analysis.learning.inputs import Input

EXCERPTS_PER_COPY = 2


@dataclass(frozen=True)
class ExcerptMean(Input):
    """One row: descriptors of each excerpt, averaged. None depends on the level."""

    @property
    def highest_frequency(self) -> float:
        return HIGHEST_HZ

    @abstractmethod
    def describe(self, sound: Spectrograms) -> Families: ...

    def read(self, mono: Mono) -> np.ndarray:
        return self.row(excerpts(sounding(mono)))

    def row(self, pieces: list[np.ndarray]) -> np.ndarray:
        rows = np.array([np.concatenate(list(self.describe(Spectrograms(each)).values())) for each in pieces])
        weights = shares(pieces)[:, None] * np.isfinite(rows)
        with np.errstate(invalid="ignore"):
            return ((weights * np.nan_to_num(rows)).sum(axis=0) / weights.sum(axis=0)).astype(np.float32)

    @cached_property
    def families(self) -> dict[str, list[int]]:
        found = self.describe(Spectrograms(np.sin(np.arange(RATE // 10) / 10)))
        ends = np.cumsum([len(values) for values in found.values()]).tolist()
        return {name: list(range(end - len(found[name]), end)) for name, end in zip(found, ends, strict=True)}


class Tone(ExcerptMean):
    def describe(self, sound: Spectrograms) -> Families:
        return partials(sound) | noise(sound) | motion(sound)

    def in_words(self) -> str:
        return "tone descriptors (pitch, partials, the noise between them, onset, decay and vibrato)"


class Texture(ExcerptMean):
    def describe(self, sound: Spectrograms) -> Families:
        return texture(sound)

    def in_words(self) -> str:
        return "texture descriptors (MFCCs, brightness, level over time, tremolo, beating and roughness)"


class Fine(ExcerptMean):
    def describe(self, sound: Spectrograms) -> Families:
        return fine(sound)

    def in_words(self) -> str:
        return "fine spectra (120 logarithmic bands, at the onset and throughout)"


@dataclass(frozen=True)
class Copies(Tone):
    """(copies, descriptors): the tone descriptors of altered copies."""

    count: int = 6

    def read(self, mono: Mono) -> np.ndarray:
        pieces = excerpts(sounding(mono))
        # Signs are a seed that a gain leaves alone.
        rng = np.random.default_rng(zlib.crc32(np.packbits(pieces[0] > 0).tobytes()))
        originals, size = [Original(each) for each in pieces], min(EXCERPTS_PER_COPY, len(pieces))
        draws = [rng.choice(len(pieces), size, replace=False, p=shares(pieces)) for _ in range(self.count)]
        return np.array([self.row([originals[each].altered(rng) for each in drawn]) for drawn in draws])

    def in_words(self) -> str:
        return (
            f"the tone descriptors of {self.count} copies with random changes of pitch, vibrato, envelope, "
            "equalisation, reverberation and noise"
        )


@dataclass(frozen=True)
class Extent(Input):
    """What the other sets leave out: how loud and how long a clip is."""

    @property
    def highest_frequency(self) -> float:
        return HIGHEST_HZ

    def read(self, mono: Mono) -> np.ndarray:
        samples = sounding(mono)
        pieces = excerpts(samples)
        power = sum(np.square(block, dtype=float).sum() for block in blocks(samples)) / len(samples)
        loudness = shares(pieces) @ [_loudness(each) for each in pieces]
        levels = decibels(np.array([power, peak(samples) ** 2, loudness ** (1 / 0.3)]), -200)
        return np.append(levels, np.log(len(samples) / RATE)).astype(np.float32)

    def in_words(self) -> str:
        return "its level and length"

    @property
    def families(self) -> dict[str, list[int]]:
        return {"level": [0, 1, 2], "length": [3]}


def _loudness(samples: np.ndarray) -> float:
    """Power to the 0.3, summed over bands, as the ear roughly does."""
    sound = Spectrograms(samples)
    power = np.square(np.abs(sound.short_spectra)).mean(axis=0) @ mel_bands(SHORT, 24)
    return float(((power.astype(float) * peak(samples) ** 2) ** 0.3).sum())


TONE, TEXTURE, FINE, EXTENT, COPIES = Tone(), Texture(), Fine(), Extent(), Copies()

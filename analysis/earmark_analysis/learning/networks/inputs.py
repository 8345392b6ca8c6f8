"""What the networks read: slices of a spectrogram, and sequences of steps."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from earmark_analysis.audio.mono import Mono, blocks, mix_down, padded, peak
from earmark_analysis.audio.segments import SILENCE_DB, slices
from earmark_analysis.audio.sound import Sound
from earmark_analysis.descriptors.extract import sounding_part
from earmark_analysis.descriptors.mel import Mel, mel_slices
from earmark_analysis.descriptors.silence import strip_zeros
from earmark_analysis.descriptors.spectra import band_edges, band_powers, hann, mel_filters
from earmark_analysis.learning.inputs import Frames, Input, SetInput, Summary

SLICE_S = 0.2
MOST_SLICES = 150
FAMILIES = 8
PEAK = 0.5


def evenly(count: int, most: int) -> np.ndarray:
    """Every index below `count`, or `most` of them at even distances."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _sounding_at(rate: int, mono: Mono) -> Mono:
    """Zeros go before resampling, so that padding cannot shift the new samples."""
    sounding_part(mono)  # refuses silence, which has nothing to resample
    return sounding_part(replace(mono, samples=strip_zeros(mono.samples)).resampled(rate))


@dataclass(frozen=True)
class Slices(Input):
    """(slices, frames, bands) in dB, of a clip that was brought to full level. One begins every `step_s`."""

    rate: int
    step_s: float
    bands: int
    low_hz: float
    high_hz: float

    @property
    def highest_frequency(self) -> float:
        return self.high_hz

    @property
    @abstractmethod
    def edges(self) -> np.ndarray:
        """In Hz. A band rises from one edge to the next, and falls to the one after."""

    @abstractmethod
    def _image(self, samples: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _image_in_words(self) -> str: ...

    def read(self, mono: Mono) -> np.ndarray:
        sound = _sounding_at(self.rate, mono)
        size, level = round(SLICE_S * self.rate), peak(sound.samples)
        spare = len(sound.samples) - size
        starts = [at for each in slices(sound, self.step_s) if (at := round(each.start * self.rate)) <= spare]
        starts = starts or [spare // 2 if spare < 0 else spare]
        chosen = (starts[index] for index in evenly(len(starts), MOST_SLICES))
        return np.stack([self._image(padded(sound.samples, at, at + size) / level) for at in chosen])

    def in_words(self) -> str:
        return (
            f"slices of {SLICE_S:g} s, one every {self.step_s:g} s, each as {self._image_in_words()} (mono, "
            f"{self.rate:,} Hz, at a peak of 1). Ends and slices {SILENCE_DB:g} dB under the peak were dropped, a "
            f"shorter clip was padded to one slice, and a long one gave {MOST_SLICES} evenly spread slices"
        )

    @property
    def families(self) -> dict[str, list[int]]:
        borders = (self.edges[:-1] + self.edges[1:]) / 2
        ranges = np.array_split(np.arange(self.bands), FAMILIES)
        return {f"{borders[own[0]]:,.0f} to {borders[own[-1] + 1]:,.0f} Hz": own.tolist() for own in ranges}


@dataclass(frozen=True)
class MelSlices(Slices):
    """The piano study's: librosa's default rate and bands, its own FFT length, and no overlap."""

    rate: int = 22_050
    step_s: float = SLICE_S
    bands: int = 128
    low_hz: float = 0.0
    high_hz: float = 10_000.0

    @property
    def edges(self) -> np.ndarray:
        return band_edges(self.bands, self.low_hz, self.high_hz)

    @cached_property
    def _mel(self) -> Mel:
        frames = {"window_s": 1024 / self.rate, "hop_s": 256 / self.rate}
        return Mel(self.rate, bands=self.bands, low_hz=self.low_hz, high_hz=self.high_hz, points=0, **frames)

    def _image(self, samples: np.ndarray) -> np.ndarray:
        return mel_slices(Mono(samples, self.rate), SLICE_S, self._mel)[1][0].T

    def _image_in_words(self) -> str:
        return self._mel.in_words().replace("clip's", "slice’s")


@dataclass(frozen=True)
class FineSlices(Slices):
    """One long window for each slice, which shows what lies between a note's partials and below the lowest.

    The bands are spaced as on the mel scale, but linear only below `corner_hz`, and not below 700 Hz. Above
    `high_hz` and under `floor_db`, a network would learn the codec and the bit depth.
    """

    rate: int = 22_050
    step_s: float = SLICE_S / 2
    bands: int = 344
    low_hz: float = 10.0
    high_hz: float = 10_000.0
    corner_hz: float = 150.0
    floor_db: float = -95.0

    @property
    def edges(self) -> np.ndarray:
        return band_edges(self.bands, self.low_hz, self.high_hz, self.corner_hz)

    @property
    def _points(self) -> int:
        return 2 * round(SLICE_S * self.rate)

    @cached_property
    def _filters(self) -> np.ndarray:
        hz = np.fft.rfftfreq(self._points, 1 / self.rate)
        filters = mel_filters(hz, self.bands, self.low_hz, self.high_hz, self.corner_hz)
        return (filters / filters.sum(axis=0)).astype(np.float32)

    def _image(self, samples: np.ndarray) -> np.ndarray:
        powers = band_powers(samples, 2 * hann(len(samples)), len(samples), self._filters, self._points)
        return 10 * np.log10(np.maximum(powers, 10 ** (self.floor_db / 10)))

    def _image_in_words(self) -> str:
        return (
            f"the power under one Hann window in {self.bands} bands between {self.low_hz:g} and {self.high_hz:g} Hz, "
            f"equally spaced in log(f + {self.corner_hz:g} Hz), in dB with a floor at −{-self.floor_db:g} dB"
        )


class Levelled(SetInput):
    """Of the clip without its silent ends and at one peak, so that padding and gain change nothing."""

    def _levelled(self, mono: Mono) -> Mono:
        sound = _sounding_at(self.descriptors.rate, mono)
        gain = PEAK / peak(sound.samples)
        return mix_down(Sound(gain * block, sound.rate) for block in blocks(sound.samples))

    def in_words(self) -> str:
        return (
            f"{self.descriptors.in_words()} (mono, {self.descriptors.rate:,} Hz, at a peak of {PEAK:g}, without its "
            f"ends where they stay {SILENCE_DB:g} dB under that)"
        )


class Row(Levelled, Summary):
    """The clip's row of the descriptor table."""

    def read(self, mono: Mono) -> np.ndarray:
        return super().read(self._levelled(mono))


@dataclass(frozen=True)
class Steps(Levelled, Frames):
    """(steps, series): the means of consecutive frames over about `step_s`, with NaN where none is defined."""

    step_s: float = 0.05

    @property
    def frames_per_step(self) -> int:
        return max(1, round(self.step_s * self.descriptors.rate / self.descriptors.framing[1]))

    def read(self, mono: Mono) -> np.ndarray:
        frames = super().read(self._levelled(mono))
        defined, starts = np.isfinite(frames), np.arange(0, len(frames), self.frames_per_step)
        sums, counts = np.add.reduceat(np.where(defined, frames, 0), starts), np.add.reduceat(defined, starts)
        return np.divide(sums, counts, out=np.full(sums.shape, np.nan, np.float32), where=counts > 0)

    def in_words(self) -> str:
        step_ms = 1000 * self.frames_per_step * self.descriptors.framing[1] / self.descriptors.rate
        return f"a sequence with one step every {step_ms:.3g} ms, of the series behind {super().in_words()}"

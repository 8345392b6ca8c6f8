"""The timbre set: temporal, spectral, harmonic and perceptual descriptors from one short-time spectrum."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from earmark_analysis.audio.mono import Samples, padded, peak
from earmark_analysis.descriptors import statistics
from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.descriptors.silence import sounding_frames
from earmark_analysis.descriptors.spectra import amplitudes, frame_count, framed
from earmark_analysis.descriptors.timbre import pitch, temporal
from earmark_analysis.descriptors.timbre.columns import COLUMNS, RESOLUTION, ROWS, SERIES, SINGLE, WHOLE
from earmark_analysis.descriptors.timbre.grid import FLOOR_DB, HOP, PITCH_EVERY, RATE, SIZE
from earmark_analysis.descriptors.timbre.harmonic import harmonic
from earmark_analysis.descriptors.timbre.spectral import spectral

FRAMES_AT_ONCE = 768
_DELTA = np.arange(4, -5, -1, dtype=np.float32) / 60

# glibc hands freed memory back to the system until it has seen a block this large freed. Without this line, every
# clip's arrays would be faulted in afresh, which costs a quarter of the time.
np.empty(2**24, np.uint8)


@dataclass(frozen=True)
class Timbre(DescriptorSet):
    """docs/descriptors.md defines each column. A frame that is silent, or has no pitch to measure, holds NaN."""

    name: ClassVar[str] = "timbre"
    rate: int = RATE

    @property
    def highest_frequency(self) -> float:
        return RATE / 2

    @property
    def framing(self) -> tuple[int, int]:
        return SIZE, HOP

    @property
    def series(self) -> list[str]:
        return SERIES

    @property
    def columns(self) -> list[str]:
        return COLUMNS

    @np.errstate(invalid="ignore", divide="ignore")
    def frames(self, samples: Samples) -> np.ndarray:
        count = frame_count(len(samples), SIZE, HOP)
        table = np.empty((len(SERIES), count), np.float32)
        sounding = sounding_frames(samples, SIZE, HOP, count)
        highest = peak(samples)
        for first in range(0, count, FRAMES_AT_ONCE):
            _fill(table[:, first : first + FRAMES_AT_ONCE], samples, first, highest)
        table[ROWS["delta_mfcc"]] = _delta(table[ROWS["mfcc"]])
        table[ROWS["delta_delta_mfcc"]] = _delta(table[ROWS["delta_mfcc"]])
        table[:, ~sounding | np.isnan(table[ROWS["spectral_centroid"]])] = np.nan
        return table.T

    def summary(self, samples: Samples) -> np.ndarray:
        whole = temporal.envelope_shape(samples)
        table = self.frames(samples).T
        f0 = table[ROWS["f0"]]
        sounding = int(np.count_nonzero(~np.isnan(table[ROWS["rms"]])))
        whole["voiced_share"] = np.count_nonzero(~np.isnan(f0)) / max(1, sounding)
        whole |= temporal.vibrato(f0[::PITCH_EVERY])
        single = statistics.full(table[: len(SINGLE)], RESOLUTION)
        families = statistics.brief(table[len(SINGLE) :])
        return np.concatenate([[whole[name] for name in WHOLE], single.ravel(), families.ravel()])

    def in_words(self) -> str:
        return (
            f"temporal, energy, spectral, harmonic and perceptual descriptors, MFCCs and chroma at {RATE:,} Hz, on "
            f"Hann windows of {SIZE} samples every {HOP} (pitch every {HOP * PITCH_EVERY}), with their statistics "
            "over the frames that are not silent"
        )


def _fill(table: np.ndarray, samples: Samples, first: int, highest: float) -> None:
    """Compute the frames from `first` on. Some before it are computed again, as a flux looks back."""
    again = min(first, PITCH_EVERY)
    count = again + table.shape[1]
    length = (count - 1) * HOP + SIZE
    start = (first - again) * HOP - max(0, SIZE - len(samples)) // 2
    around = padded(samples, start - pitch.REACH, start + length + pitch.REACH)
    inside = around[pitch.REACH : -pitch.REACH]
    floor = highest * 10 ** (-FLOOR_DB / 20)

    spectrum = amplitudes(framed(inside, SIZE, HOP), SIZE // 2, floor)
    series, power = temporal.waveform(inside)
    for name, values in (series | spectral(spectrum, floor)).items():
        table[ROWS[name]] = values[again:].T

    centres = pitch.REACH + SIZE // 2 + HOP * np.arange(0, count, PITCH_EVERY)
    pitched, chroma = harmonic(around, centres, spectrum[::PITCH_EVERY], power[::PITCH_EVERY], floor)
    held = np.arange(again, count) // PITCH_EVERY
    table[np.array([ROWS[name] for name in pitched])] = np.array(list(pitched.values()))[:, held]
    table[ROWS["chroma"]] = chroma.T[:, held]


def _delta(rows: np.ndarray) -> np.ndarray:
    """The least-squares slope over nine frames, with the first and last frames repeated."""
    wide = np.concatenate([rows[:, :1]] * 4 + [rows] + [rows[:, -1:]] * 4, axis=1)
    return np.convolve(wide.ravel(), _DELTA, "same").reshape(wide.shape)[:, 4:-4]

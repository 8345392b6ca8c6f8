"""One recording's rows: a row for each segment, or for each frame of each segment."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial

import numpy as np

from earmark_analysis.audio import segments
from earmark_analysis.audio.limits import TooLittleSoundError
from earmark_analysis.audio.mono import Mono
from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.descriptors.cache import Arrays
from earmark_analysis.descriptors.choices import Choices
from earmark_analysis.descriptors.extract import describe, summarise


def summary_rows(mono: Mono, choices: Choices, descriptors: DescriptorSet) -> Arrays:
    """Each segment's `spans` and `values`. A segment with too little sound gets NaN, and a whole recording raises."""
    spans = _spans(mono, choices)
    values = np.full((len(spans), len(descriptors.columns)), np.nan, np.float32)
    for row, span in zip(values, spans, strict=True):
        with _unless_too_little(choices):
            row[:] = summarise(mono.part(*span), descriptors)
    return {"spans": spans, "values": values}


def frame_rows(mono: Mono, choices: Choices, descriptors: DescriptorSet) -> Arrays:
    """The `spans`, and each frame's `values`, its segment's number in `parts`, and its middle in `times`."""
    spans = _spans(mono, choices)
    step_s = descriptors.framing[1] / descriptors.rate
    # Room for the most frames that there can be. Joining the segments' own arrays would hold an hour twice.
    most = int(mono.duration / step_s) + 2 * len(spans)
    values = np.empty((most, len(descriptors.series)), np.float32)
    parts, times, filled = np.empty(most, int), np.empty(most), 0
    for number, (start, end) in enumerate(spans):
        with _unless_too_little(choices):
            described = describe(mono.part(start, end), descriptors)
            rows = slice(filled, filled := filled + len(described.frames))
            if len(spans) == 1:
                values = described.frames
            else:
                values[rows] = described.frames
            parts[rows] = number
            times[rows] = start + described.start_s + step_s * np.arange(len(described.frames))
    return {"spans": spans, "values": values[:filled], "parts": parts[:filled], "times": times[:filled].round(6)}


def _unless_too_little(choices: Choices) -> AbstractContextManager:
    return nullcontext() if choices.split == "none" else suppress(TooLittleSoundError)


def _spans(mono: Mono, choices: Choices) -> np.ndarray:
    splitters: dict[str, Callable[[Mono], list[segments.Segment]]] = {
        "none": lambda mono: [segments.Segment(0, mono.duration)],
        "notes": segments.notes,
        "phrases": segments.phrases,
        "silence": segments.sounding,
        "slices": partial(segments.slices, seconds=choices.slice_seconds),
    }
    return np.array([(each.start, each.end) for each in splitters[choices.split](mono)], float).reshape(-1, 2)

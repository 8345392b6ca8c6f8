"""Finding where a sound starts and ends, and which of its frames are silent."""

import numpy as np

from earmark_analysis.audio.mono import Samples, frame_peaks, peak
from earmark_analysis.audio.segments import SILENCE_DB

_LOOK = 8192


def strip_zeros(samples: Samples) -> Samples:
    """Drop digital silence from both ends of a mono signal."""
    return _between(samples, 0.0, _LOOK)


def trim_silence(samples: Samples, rate: int, below_db: float) -> Samples:
    """Drop both ends of a mono signal for as long as it stays `below_db` under its peak.

    The cut falls on a sample and not on a frame, so that padding of any length leaves the frames where they were.
    """
    return _between(samples, peak(samples) * 10 ** (-below_db / 20), rate // 4)


def sounding_frames(samples: Samples, size: int, hop: int, count: int) -> np.ndarray:
    """Whether the peak of each frame is within 50 dB of the whole signal's."""
    peaks = frame_peaks(samples, hop)
    loud = peaks > peaks.max() * 10 ** (-SILENCE_DB / 20)
    hops = max(1, round(size / hop))
    return np.convolve(loud, np.ones(hops))[min(hops, len(loud)) - 1 :][:count] > 0


def lead_in(samples: Samples, threshold: float, look: int = _LOOK) -> int:
    """How many samples come before the first that is above `threshold`. They are searched `look` at a time."""
    for start in range(0, len(samples), look):
        if (loud := np.abs(np.asarray(samples[start : start + look])) > threshold).any():
            return start + int(loud.argmax())
    return len(samples)


def _between(samples: Samples, threshold: float, look: int) -> Samples:
    """From the first sample above `threshold` to the last."""
    rest = samples[lead_in(samples, threshold, look) :]
    for stop in range(len(rest), 0, -look):
        if (loud := np.abs(np.asarray(rest[max(0, stop - look) : stop])) > threshold).any():
            return rest[: stop - int(loud[::-1].argmax())]
    return rest

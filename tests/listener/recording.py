"""Sound that a browser played, and measurements of it."""

import base64
import io
from dataclasses import dataclass

import av
import numpy as np


@dataclass
class Recording:
    samples: np.ndarray  # frames × channels
    rate: int
    start: float = 0.0

    @classmethod
    def from_data_url(cls, url):
        with av.open(io.BytesIO(base64.b64decode(url.rpartition(",")[2]))) as file:
            frames = list(file.decode(audio=0))
        channels = frames[0].layout.nb_channels
        return cls(np.concatenate([frame.to_ndarray().reshape(-1, channels) for frame in frames]), frames[0].rate)

    @property
    def seconds(self):
        return len(self.samples) / self.rate

    @property
    def end(self):
        return self.start + self.seconds

    @property
    def peak(self):
        return float(np.abs(self.samples).max())

    @property
    def pitch(self):
        """The strongest frequency, in Hz."""
        size = max(len(self.samples), 4 * self.rate)
        spectrum = np.abs(np.fft.rfft(self.samples[:, 0] * np.hanning(len(self.samples)), size))
        return float(spectrum.argmax() * self.rate / size)

    def sounds(self, floor=1e-3, silence=0.05):
        """The stretches louder than `floor` that at least `silence` seconds keep apart."""
        loud = np.flatnonzero(np.abs(self.samples).max(axis=1) > floor)
        runs = np.split(loud, np.flatnonzero(np.diff(loud) > silence * self.rate) + 1) if len(loud) else []
        return [Recording(self.samples[run[0] : run[-1] + 1], self.rate, int(run[0]) / self.rate) for run in runs]

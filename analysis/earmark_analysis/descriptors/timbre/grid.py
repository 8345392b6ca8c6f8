"""The rate and the frames on which every timbre descriptor is computed."""

import numpy as np

RATE = 44_100
SIZE, HOP = 2048, 512
PITCH_EVERY = 4
"""Pitch, and all that depends on it, is computed for one frame in so many."""
FLOOR_DB = 90
"""A bin this far under the sound's peak counts as empty. Below it lies the noise by which bit depths differ."""
HZ = np.arange(SIZE // 2, dtype=np.float32) * (RATE / SIZE)

Series = dict[str, np.ndarray]
"""Values by frame: (frames), or (frames, members) for a family such as the MFCCs."""

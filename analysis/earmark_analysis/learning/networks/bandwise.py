"""The compact network."""

import torch
from torch import nn

REACH = 8
STRIDE = 4
DETECTORS = 8


class Bandwise(nn.Module):
    """On a slice's mean frame: a convolution along frequency whose weights are not shared, then one dense layer.

    An instrument's resonances stay where they are whatever note is played, so each place has its own detectors.
    """

    def __init__(self, bands: int, outputs: int, units: int, dropout: float) -> None:
        super().__init__()
        places = (bands - REACH) // STRIDE + 1
        self.detectors = nn.Parameter(torch.empty(places, REACH, DETECTORS).uniform_(-0.9, 0.9))
        self.thresholds = nn.Parameter(torch.empty(places, 1, DETECTORS).uniform_(-1.2, 1.2))
        self.head = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(places * DETECTORS, units),
            nn.ReLU(),
            nn.Dropout(dropout / 2),
            nn.Linear(units, outputs),
        )

    def forward(self, slices: torch.Tensor) -> torch.Tensor:
        stretches = slices.mean(1).unfold(1, REACH, STRIDE).transpose(0, 1)
        found = torch.baddbmm(self.thresholds, stretches, self.detectors).tanh()
        return self.head(found.transpose(0, 1).flatten(1))

"""The guzheng study's LSTM."""

import torch
from torch import nn


class Recurrent(nn.Module):
    """Reads (sequences, steps, series), where a short sequence ends in NaN, and decides from the layers' mean state."""

    def __init__(self, series: int, outputs: int, layers: int, units: int, dropout: float) -> None:
        super().__init__()
        self.lstm = nn.LSTM(series, units, layers, batch_first=True)
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(units, outputs))

    def forward(self, sequences: torch.Tensor) -> torch.Tensor:
        present = ~sequences[..., :1].isnan()
        longest = int(present.sum(1).max())
        states = self.lstm(sequences[:, :longest].nan_to_num())[0]
        return self.head((states * present[:, :longest]).sum(1) / present.sum(1))

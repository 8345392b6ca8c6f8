"""The piano study's multi-class focal loss."""

import numpy as np
import torch


def class_weights(sizes: np.ndarray) -> np.ndarray:
    """Inverse to each class's size, and adding up to 1 (the paper's equation 5). An empty class has none."""
    inverse = np.divide(1, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
    return inverse / inverse.sum()


def focal_loss(logits: torch.Tensor, truth: torch.Tensor, weights: torch.Tensor, gamma: float) -> torch.Tensor:
    """The mean of −(1 − p)^γ log p, weighted by the true classes' `weights`. With γ = 0 it is a cross-entropy."""
    log_p = logits.log_softmax(1).gather(1, truth[:, None])[:, 0]
    # For γ under 1, the power has an infinite slope where p is 1.
    focus = (-log_p.expm1()).clamp(min=1e-12) ** gamma
    return -(weights[truth] * focus * log_p).sum() / weights[truth].sum()

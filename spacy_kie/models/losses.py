"""Probabilities from scores, and the loss that all the heads share."""

import numpy as np

from ..text.layout import Ints
from .backend import Floats

UNKNOWN = -1  # a target that teaches nothing


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def cross_entropy(scores: Floats, targets: Ints) -> tuple[float, Floats]:
    """The summed loss and its gradient."""
    log_probs = log_softmax(scores)
    known = np.flatnonzero(targets != UNKNOWN)
    gradient = np.zeros_like(scores)
    gradient[known] = np.exp(log_probs[known])
    gradient[known, targets[known]] -= 1
    return float(-log_probs[known, targets[known]].sum()), gradient

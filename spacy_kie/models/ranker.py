"""The linker's network: a score for each candidate."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from thinc.api import Model, NumpyOps

from .backend import Floats

_HASH_BITS = 16


class Evidence(NamedTuple):
    """A row of `features` for each candidate, and hashed `keys`, each with its owner's row."""

    features: Floats
    keys: NDArray[np.uint64]
    owners: NDArray[np.int64]


def build_ranker(prior: Sequence[float], hidden_width: int) -> Model:
    """Training learns corrections to the `prior` weights, so it also works untrained."""
    rng = np.random.default_rng(0)
    params: dict[str, Any] = {
        "hidden": rng.normal(0, len(prior) ** -0.5, (len(prior), hidden_width)),
        "output": np.zeros(hidden_width),
        "linear": np.zeros(len(prior)),
        "sparse": np.zeros(1 << _HASH_BITS),
    }
    return Model(
        "kie_ranker",
        _forward,
        params={name: value.astype(np.float32) for name, value in params.items()},
        attrs={"prior": list(prior)},
        ops=NumpyOps(),
    )


def _forward(model: Model, evidence: Evidence, is_train: bool) -> tuple[Floats, Callable]:
    features, keys, owners = evidence
    hidden_weights, output, linear, sparse = (
        np.asarray(model.get_param(name)) for name in ("hidden", "output", "linear", "sparse")
    )
    slots = (keys % len(sparse)).astype(np.int64)
    hidden = np.maximum(features @ hidden_weights, 0)
    scores = features @ (linear + model.attrs["prior"]) + hidden @ output
    scores += np.bincount(owners, sparse[slots], len(features))

    def backprop(d_scores: Floats) -> Any:
        gradients = {
            "hidden": features.T @ (np.outer(d_scores, output) * (hidden > 0)),
            "output": d_scores @ hidden,
            "linear": d_scores @ features,
            "sparse": np.bincount(slots, d_scores[owners], len(sparse)),
        }
        for name, gradient in gradients.items():
            model.inc_grad(name, gradient.astype(np.float32))
        return evidence

    return scores.astype(np.float32), backprop


def softmax_with_none(scores: Floats, starts: NDArray[np.int64]) -> Floats:
    """Probabilities within each run of candidates; what they leave of 1 goes to no link."""
    sizes = np.diff(starts, append=len(scores))
    weights = np.exp(scores.clip(-30, 30), dtype=np.float64)
    return (weights / np.repeat(1 + np.add.reduceat(weights, starts), sizes)).astype(np.float32)


def choice_loss(probabilities: Floats, is_right: NDArray[np.bool_]) -> tuple[float, Floats]:
    """Any right candidate will do. With none, the right answer is no link."""
    mass = probabilities[is_right].sum() if is_right.any() else 1 - probabilities.sum()
    mass = max(float(mass), 1e-9)
    return -float(np.log(mass)), (probabilities * (1 - is_right / mass)).astype(np.float32)

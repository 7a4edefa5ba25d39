"""A layer that gives each token its static vector, as it is."""

from collections.abc import Callable, Sequence
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model

from ..errors import KieError


def build_word_vectors() -> Model:
    return Model("kie_word_vectors", _forward, init=_init, dims={"nO": None})


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    if not X[0].vocab.vectors_length:
        raise KieError("The pipeline has no word vectors. Name some in [initialize] vectors.")
    model.set_dim("nO", X[0].vocab.vectors_length)


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    vectors = []
    for doc in docs:
        table = doc.vocab.vectors
        rows = table.find(keys=doc.to_array(table.attr).tolist())
        vectors.append(table.data[rows] * (rows >= 0)[:, None])
    return vectors, lambda gradients: []

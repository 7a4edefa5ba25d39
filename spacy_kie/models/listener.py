"""The layer through which a head reads the shared encoder."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from spacy.tokens import Doc
from thinc.api import Model

from ..errors import KieError
from .backend import Floats


class Upstream(Protocol):
    model: Model

    def has_seen(self, doc: Doc) -> bool: ...

    def vectors(self, docs: Sequence[Doc], is_train: bool) -> tuple[list[Floats], Callable]: ...


class EncoderListener(Model):
    def __init__(self, upstream: str):
        super().__init__("kie_encoder_listener", _forward, init=_init, dims={"nO": None})
        self.upstream_name = upstream
        self.encoder: Upstream | None = None  # set by the encoder, when a pipeline has both

    def missing_encoder(self, head: str) -> KieError:
        return KieError(
            f"{head} reads kie_encoder, which did not run. Enable it, or add it from the same "
            f'pipeline as the head: nlp.add_pipe("kie_encoder", source=source, before="{head}")'
        )


def _init(model: Any, X: Any = None, Y: Any = None) -> None:
    model.set_dim("nO", model.encoder.model.get_dim("nO"), force=True)


def _forward(model: Any, docs: Sequence[Doc], is_train: bool) -> tuple[list[Floats], Callable]:
    if model.encoder is None:
        raise model.missing_encoder("the head")
    return model.encoder.vectors(docs, is_train)

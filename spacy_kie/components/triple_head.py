"""What the trained Open IE components share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..errors import KieError
from ..triples import TRIPLE_SPANS_KEY, StoredTriple, store_triples, stored_triples
from .head import Head


class TripleHead(Head):
    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        scorer: Callable | None,
        triples_key: str | None,
        spans_key: str | None = None,
    ):
        super().__init__(vocab, model, name, spans_key, scorer)
        self.triples_key = triples_key

    def find_labels(self, references: Iterator[Doc]) -> dict[str, Any]:
        if not any(map(stored_triples, references)):
            raise KieError(f"{self.name} found no triples in the training data.")
        return {}

    def set_annotations(self, docs: Iterable[Doc], found: Sequence[list[StoredTriple]]) -> None:
        for doc, triples in zip(docs, found, strict=True):
            store_triples(doc, triples, self.triples_key)
            if self.spans_key:
                doc.user_data[TRIPLE_SPANS_KEY] = self.spans_key

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return super().score(examples, triples_key=self.triples_key, **kwargs)

"""`kie_openie`: all the tuples of each sentence, read from the encoder's states."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..errors import KieError
from ..models.head import Request, head_reader
from ..models.requests import Words
from ..models.tuple_decoding import EVIDENCE, decode_tuples, probabilities, step_requests
from ..models.tuple_lessons import tuple_lesson, tuple_loss
from ..openie.steps import COLUMNS, N_MARKS
from ..openie.tidying import tidied, without_copies
from ..openie.tuples import WordTuple, to_offsets, to_words
from ..triples import StoredTriple, stored_triples
from .head import Loss
from .triple_head import TripleHead


class OpenExtractor(TripleHead):
    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        spans_key: str | None,
        scorer: Callable | None,
        threshold: float,
        triples_key: str | None,
    ):
        super().__init__(vocab, model, name, scorer, triples_key, spans_key)
        if not 0 <= threshold <= 1:
            raise KieError(f"The threshold of {name} is a probability: from 0 to 1.")
        self.threshold = threshold

    def find_labels(self, references: Iterator[Doc]) -> dict[str, Any]:
        return super().find_labels(references) | {"calibration": list(EVIDENCE.values())}

    def network_sizes(self) -> dict[str, int]:
        of_words = int(COLUMNS["anchor"].stop)
        of_tuples = int(COLUMNS["more"].stop) - of_words
        return {"n_marks": N_MARKS, "n_word_outputs": of_words, "n_tuple_outputs": of_tuples}

    def candidates(self, docs: Sequence[Doc]) -> tuple[Words, list[list[tuple[WordTuple, Any]]]]:
        """Each document's tuples, however unsure, with the evidence that their scores come from."""
        self.require_ready(docs)
        words = Words.of(docs)
        if not len(words.tokens):
            return words, [[] for _ in docs]
        tuples, evidence = decode_tuples(head_reader(self.model, docs), words)
        scores = probabilities(evidence, self.cfg["calibration"]).tolist()
        # The tuples are in the order of their sentences, so each document's lie together.
        owners = np.searchsorted(words.offsets, [t.words[0] for t in tuples], side="right") - 1
        edges, found = np.searchsorted(owners, np.arange(len(docs) + 1)).tolist(), []
        for index, (doc, layout) in enumerate(zip(docs, words.layouts, strict=True)):
            first, shift = edges[index], -int(words.offsets[index])
            own = (
                tuples[at]._replace(score=scores[at]).shifted(shift)
                for at in range(first, edges[index + 1])
            )
            kept = tidied(own, layout.spelling(doc), layout.bounds)
            found.append([(one, evidence[first + at]) for at, one in kept.items()])
        return words, found

    def predict(self, docs: Iterable[Doc]) -> list[list[StoredTriple]]:
        words, found = self.candidates(list(docs))
        return [
            to_offsets(
                without_copies(t for t, _ in rows if (t.score or 0) >= self.threshold), layout
            )
            for rows, layout in zip(found, words.layouts, strict=True)
        ]

    def lesson(self, examples: Sequence[Example]) -> tuple[list[Request], Loss]:
        docs = [example.predicted for example in examples]
        words = Words.of(docs)
        gold, is_labelled = [], np.zeros(len(words.tokens), dtype=bool)
        for index, (example, layout) in enumerate(zip(examples, words.layouts, strict=True)):
            start, end = words.offsets[index : index + 2].tolist()
            triples = stored_triples(example.reference)
            is_labelled[start:end] = triples is not None
            gold += [to_words(triple, layout).shifted(start) for triple in triples or ()]
        steps, targets = tuple_lesson(gold, words, words.spelling(docs), is_labelled)
        return step_requests(words, steps), partial(tuple_loss, targets=targets)

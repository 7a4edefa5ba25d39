"""`kie_openie_ensemble`: SupervisedOIE, a tagger that learns from other extractors' output.

With no systems and a beam, it is the thesis's V2.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..errors import KieError
from ..models.head import Request
from ..models.requests import Words, sequence_requests
from ..models.role_tagging import N_STATES, Tree, best_roles, role_loss
from ..openie.tuples import WordTuple, to_words
from ..openie.votes import Ballot, ballots, by_sentence
from ..triples import StoredTriple, stored_triples
from .head import Loss
from .triple_finders import finished, require_parse, system_tuples
from .triple_head import TripleHead

Asked = list[list[tuple[Ballot, int]]]  # each document's ballots, with their first rows


class SupervisedEnsemble(TripleHead):
    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        scorer: Callable | None,
        triples_key: str | None,
        systems: Sequence[str],
        per_tuple: bool,
        beam_width: int,
    ):
        super().__init__(vocab, model, name, scorer, triples_key)
        if per_tuple and not systems:
            raise KieError(f"With no `systems`, {name} has no tuples to judge: unset `per_tuple`.")
        self.systems, self.per_tuple, self.beam_width = systems, per_tuple, beam_width

    def network_sizes(self) -> dict[str, int]:
        return {"n_systems": len(self.systems), "n_previous": N_STATES if self.beam_width else 1}

    def _ask(self, docs: Sequence[Doc]) -> tuple[Words, Asked, list[Request]]:
        words = Words.of(docs)
        asked: Asked = []
        sequences, marks, row = [], [], 0
        for doc, layout, offset in zip(docs, words.layouts, words.offsets, strict=False):
            require_parse(doc, self.name)
            tree, systems = Tree(doc, layout), list(system_tuples(doc, layout, self.systems))
            asked.append([])
            for ballot in ballots(systems, layout.bounds, self.per_tuple):
                asked[-1].append((ballot, row))
                sequences.append(np.arange(ballot.start, ballot.end) + offset)
                marks.append(tree.marks(ballot))
                row += ballot.end - ballot.start
        return words, asked, sequence_requests(words, sequences, marks)

    def predict(self, docs: Iterable[Doc]) -> list[list[StoredTriple]]:
        docs = list(docs)
        self.require_ready(docs)
        words, asked, requests = self._ask(docs)
        scores = self.model.predict((docs, requests))

        def tuples(of_doc: list[tuple[Ballot, int]]) -> Iterator[WordTuple]:
            for ballot, row in of_doc:
                rows = scores[row : row + ballot.end - ballot.start]
                for roles, score in best_roles(rows, self.beam_width):
                    yield from ballot.tuples(roles, score)

        return list(map(finished, map(tuples, asked), docs, words.layouts))

    def lesson(self, examples: Sequence[Example]) -> tuple[list[Request], Loss]:
        words, asked, requests = self._ask([example.predicted for example in examples])
        lessons: list[tuple[int, Any]] = []
        for example, layout, of_doc in zip(examples, words.layouts, asked, strict=True):
            if (triples := stored_triples(example.reference)) is None:
                continue
            gold = by_sentence([to_words(triple, layout) for triple in triples], layout.bounds)
            for ballot, row in of_doc:
                right = gold.get(ballot.start, [])
                # A beam can hold several readings, so it is taught each tuple as one of them.
                readings = [[found] for found in right] if self.beam_width and right else [right]
                lessons += [(row, ballot.target(reading)) for reading in readings]
        return requests, partial(role_loss, lessons=lessons)

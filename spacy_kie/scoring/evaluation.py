"""Run a pipeline on the raw text of gold records: its scores and its errors."""

from collections.abc import Iterator, Sequence
from typing import Any

from spacy.language import Language
from spacy.training import Example

from ..annotations import Mention, get_spans
from ..components.attributes import AttributeClassifier
from ..components.head import Head, spans_key_of
from ..components.linker import Linker
from ..components.relations import RelationClassifier
from ..components.span_head import SpanHead
from ..errors import KieError
from ..formats.records import Record, annotated_doc
from ..formats.triples import plain_triples
from ..triples import stored_triples
from .scorers import Item, attribute_items, entity_items, relation_items, score_entities
from .triples import plain_tuples, triple_scores


class Evaluation:
    def __init__(self, nlp: Language, records: Sequence[Record]):
        for record in records:
            if len(record["text"]) > nlp.max_length:
                raise KieError(f"Record {record['id']} is over {nlp.max_length:,} characters long.")
        self.records = records
        self.heads = [component for _, component in nlp.pipeline if isinstance(component, Head)]
        self.linkers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Linker)]
        self.spans_key = spans_key_of(nlp)
        # Gold triples are compared as words, which need not be those of the text.
        without_triples = ({k: v for k, v in r.items() if k != "triples"} for r in records)
        references = [
            annotated_doc(r, nlp.make_doc(r["text"]), self.spans_key) for r in without_triples
        ]
        self.examples = list(map(Example, nlp.pipe(r["text"] for r in records), references))

    def scores(self, indices: Sequence[int] | None = None) -> dict[str, Any]:
        indices = range(len(self.examples)) if indices is None else indices
        examples = [self.examples[index] for index in indices]
        scores = score_entities(examples, spans_key=self.spans_key)
        for head in self.heads:
            if isinstance(head, SpanHead):
                scores |= head.score(examples)
        for linker in self.linkers:
            scores |= linker.score(examples)
        if triples := [
            (plain_triples(self.records[index]), plain_tuples(example.predicted))
            for index, example in zip(indices, examples, strict=True)
            if "triples" in self.records[index] and stored_triples(example.predicted) is not None
        ]:
            scores |= triple_scores(triples)
        return scores | self._false_facts(examples)

    def scores_by(self, field: str) -> dict[str, dict[str, Any]]:
        values = [str(record.get(field)) for record in self.records]
        return {
            value: self.scores([index for index, v in enumerate(values) if v == value])
            for value in sorted(set(values))
        }

    def _false_facts(self, examples: Sequence[Example]) -> dict[str, int]:
        """The costliest error: a gold entity that is not current, under one that claims to be."""
        count = total = 0
        for example in examples:
            claimed = [s for s in get_spans(example.predicted, self.spans_key) if s._.is_current]
            for gold in get_spans(example.reference, self.spans_key):
                if gold._.is_current is False:
                    total += 1
                    count += any(
                        s.start_char < gold.end_char and gold.start_char < s.end_char
                        for s in claimed
                    )
        return {"false_facts": count, "not_current": total}

    def errors(self) -> Iterator[Record]:
        """Attributes count only on the spans that were found."""
        for record, example in zip(self.records, self.examples, strict=True):
            docs = (example.predicted, example.reference)
            predicted, gold = (entity_items(doc, self.spans_key) for doc in docs)
            yield from _differences(record, "entity", predicted, gold)
            found = {item[0] for item in predicted & gold}
            for head in self.heads:
                if isinstance(head, AttributeClassifier):
                    for name in head.attributes:
                        values = attribute_items(example, self.spans_key, name)
                        on_found = ({item for item in side if item[0] in found} for side in values)
                        yield from _differences(record, name, *on_found)
                elif isinstance(head, RelationClassifier):
                    sides = (relation_items(doc, head.symmetric) for doc in docs)
                    yield from _differences(record, "relation", *sides)


def _differences(
    record: Record, kind: str, predicted: set[Item], gold: set[Item]
) -> Iterator[Record]:
    ours = {item[:-1]: item[-1] for item in predicted - gold}
    right = {item[:-1]: item[-1] for item in gold - predicted}
    for mentions in sorted(ours.keys() | right.keys()):
        yield _error(record, kind, mentions, right.get(mentions), ours.get(mentions))


def _error(
    record: Record, kind: str, mentions: Sequence[Mention], gold: Any, predicted: Any
) -> Record:
    text = record["text"]
    start, end = min(m.start for m in mentions), max(m.end for m in mentions)
    return {
        "id": record["id"],
        "kind": kind,
        "offsets": [[mention.start, mention.end] for mention in mentions],
        "gold": gold,
        "predicted": predicted,
        "spans": [text[mention.start : mention.end] for mention in mentions],
        "context": text[max(0, start - 60) : end + 60],
    }

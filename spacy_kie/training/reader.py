"""Records as a corpus for `spacy train`."""

import random
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.training import Example

from ..annotations import Section, store_sections
from ..components.sections import Sectioniser
from ..errors import KieError
from ..formats.records import Record, annotated_doc, read_records
from ..text.layout import Layout
from .augment import Augmenter


class RecordCorpus:
    """With `sentences`, each example is one sentence with its section, so batches mix notes."""

    def __init__(
        self,
        path: Path | None,
        spans_key: str | None,
        sentences: bool,
        shuffle: bool,
        augment: Mapping[str, float],
        having: str | None,
    ):
        if augment and not sentences:
            raise KieError("The reader's `augment` works on sentences: set `sentences = true`.")
        self.path, self.spans_key, self.augment = path, spans_key, augment
        self.sentences, self.shuffle, self.having = sentences, shuffle, having
        self._records: list[Record] = []

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self.path is None:
            raise KieError("The corpus has no path: pass --paths.train and --paths.dev.")
        if not self._records:
            for record in read_records(Path(self.path)):
                if self.having and not any(self.having in e for e in record["entities"]):
                    continue
                self._records += split_sentences(nlp, record) if self.sentences else [record]
        if not self._records:
            raise KieError(
                f"{self.path} holds no records{self.having and f' with a {self.having}' or ''}."
            )
        records = self._records
        if self.shuffle:
            records = random.sample(records, len(records))
        augmenter = Augmenter(self.augment, records)
        for record in map(augmenter, records):
            doc = nlp.make_doc(record["text"])
            reference = annotated_doc(record, doc, self.spans_key)
            for side in (doc, reference) if self.sentences else ():
                store_sections(side, [Section(0, None, record["context"])])
            yield Example(doc, reference)


def split_sentences(nlp: Language, record: Record) -> list[Record]:
    """Cut a record where the pipeline would, but never through an entity or a relation."""
    doc = nlp.make_doc(record["text"])
    for _, component in nlp.components:
        if isinstance(component, Sectioniser):
            component(doc)
    layout = Layout.of(doc)
    starts = layout.starts[layout.bounds[:-1]]
    entities = record["entities"]
    tied = [(entity, entity) for entity in entities]
    tied += [(entities[r["head"]], entities[r["tail"]]) for r in record["relations"]]
    is_cut = np.ones(len(starts), dtype=bool)
    for a, b in tied:
        is_cut[1:] &= (starts[1:] <= min(a["start"], b["start"])) | (
            starts[1:] >= max(a["end"], b["end"])
        )
    cuts = [0, *starts[is_cut][1:].tolist()]
    ends = [*cuts[1:], len(record["text"])]
    contexts = [context for context, cut in zip(layout.contexts, is_cut, strict=True) if cut]
    parts: list[Record] = [
        {
            "id": record["id"],
            "text": record["text"][start:end].rstrip(),
            "context": context,
            "entities": [],
            "relations": [],
        }
        for start, end, context in zip(cuts, ends, contexts, strict=False)
    ]
    places = []
    for entity in entities:
        index = bisect_right(cuts, entity["start"]) - 1
        part, shift = parts[index], cuts[index]
        places.append((part, len(part["entities"])))
        end = min(entity["end"] - shift, len(part["text"]))
        part["entities"].append({**entity, "start": entity["start"] - shift, "end": end})
    for relation in record["relations"]:
        (part, head), (_, tail) = places[relation["head"]], places[relation["tail"]]
        part["relations"].append({**relation, "head": head, "tail": tail})
    return parts

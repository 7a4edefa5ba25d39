"""spaCy's DocBin. All entities are in a span group, and the longest that fit are `doc.ents`."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc, DocBin
from spacy.util import filter_spans

from ..annotations import NO_LINK, Mention, stored_attributes, stored_relations
from ..errors import KieError
from ..text.tokenizer import clinical_tokenizer
from ..triples import stored_triples
from .losses import Losses, item_place
from .records import Record, annotated_doc
from .spans import attributes_of, new_record
from .triples import offset_fields

SPANS_KEY = "entities"
_FIELDS_KEY = "kie.record.v1"  # what a Doc has no other place for


def write_docbin(records: Iterable[Record], path: Path, losses: Losses) -> None:
    tokenizer, docs = clinical_tokenizer(spacy.blank("en")), DocBin(store_user_data=True)
    for record in records:
        entities = record["entities"]
        of_entity = {name for entity in entities for name in entity}
        losses.add_fields(record, record.keys(), of_entity, ["hedged"], keeps_null=True)
        doc = annotated_doc(record, tokenizer(record["text"]), SPANS_KEY)
        doc.set_ents(filter_spans(doc.spans[SPANS_KEY]))
        seen: dict[tuple[int, int], Record] = {}
        further = []
        for index, entity in enumerate(entities):
            first = seen.setdefault((entity["start"], entity["end"]), entity)
            if first is not entity and (
                first == entity or first | {"label": entity["label"]} != entity
            ):
                place = item_place(record, "entity", index)
                losses.add(place, "spans over the same characters were merged, or their attributes")
            # Fields that are no attribute, and lists, which the reader does not look for on spans.
            names = entity.keys() - dict(attributes_of(entity)).keys() - {"text"}
            values = {name: entity[name] for name in names if entity[name] is not None}
            further += [values] if values.keys() - {"start", "end", "label"} else []
        fields = {k: v for k, v in record.items() if k not in ("text", "relations", "triples")}
        doc.user_data[_FIELDS_KEY] = fields | {"entities": further}
        docs.add(doc)
    docs.to_disk(path)


def read_docbin(path: Path, encoding: str, losses: Losses) -> Iterator[Record]:
    try:
        docs = DocBin(store_user_data=True).from_disk(path)
    except (ValueError, zlib.error):
        raise KieError(f"{path} is not a DocBin.") from None
    for index, doc in enumerate(docs.get_docs(spacy.blank("en").vocab), 1):
        place = f"{path}:{index}"
        if doc.cats or len(doc) and (doc.has_annotation("TAG") or doc.has_annotation("DEP")):
            losses.add(place, "records have no place for tags, parses or categories")
        yield _record(doc, place, losses)


def _listed(value: Any) -> Any:
    """MessagePack gives lists back as tuples."""
    if isinstance(value, dict):
        return {key: _listed(item) for key, item in value.items()}
    return list(map(_listed, value)) if isinstance(value, list | tuple) else value


def _record(doc: Doc, place: str, losses: Losses) -> Record:
    fields: Record = _listed(doc.user_data.get(_FIELDS_KEY, {}))
    further: dict[tuple[int, int, str], Record] = defaultdict(dict)
    for values in fields.pop("entities", ()):
        further[values["start"], values["end"], values["label"]] = values
    record, attributes = new_record(place, doc.text) | fields, stored_attributes(doc)
    spans = {Mention.of(s): s for group in (*doc.spans.values(), doc.ents) for s in group}
    indices: dict[Mention, int] = {}
    for mention, span in sorted(spans.items()):
        if not mention.label or not span.text.strip():
            losses.add(place, "a span has no label, or no words")
            continue
        link = {"concept": None if span.kb_id_ == NO_LINK else span.kb_id_} if span.kb_id_ else {}
        indices[mention] = len(indices)
        values = attributes.get(mention[:2], {})
        record["entities"].append(mention._asdict() | values | link | further[mention])
    for head, tail, label, _, hedged, _ in stored_relations(doc):
        if head in indices and tail in indices:
            relation = {"head": indices[head], "tail": indices[tail], "label": label}
            record["relations"].append(relation | ({"hedged": True} if hedged else {}))
        else:
            losses.add(place, "a relation has an end that is no longer a span")
    if (triples := stored_triples(doc)) is not None:
        record["triples"] = list(map(offset_fields, triples))
    return record

"""BioC, as XML or as JSON. Both are read into, and written from, the JSON form."""

import json
import re
from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ..errors import KieError
from ..files import decoding, open_bytes, suffix_of
from .folders import read_text, write_text
from .losses import Losses
from .records import Record
from .spans import (
    MISQUOTED,
    add_concepts,
    attributes_of,
    concept_ids,
    covers,
    fragments_of,
    join_ids,
    new_entity,
    new_record,
    set_attribute,
    split_ids,
)

Node = dict[str, Any]

_LISTS = {
    f"{tag}s": tag for tag in "document passage sentence annotation location relation node".split()
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TRUTH = {"true": True, "false": False}
_MAX_GAP = 100_000  # characters between two passages, which are filled with spaces


def _from_xml(element: ElementTree.Element) -> Node:
    node: Node = {"infons": {}, **element.attrib}
    for child in element:
        if child.tag == "infon":
            key, value = child.get("key"), "".join(child.itertext())
            # A key that is given twice keeps both values, as a list of ids is written.
            node["infons"][key] = (
                f"{node['infons'][key]},{value}" if key in node["infons"] else value
            )
        elif f"{child.tag}s" in _LISTS:
            node.setdefault(f"{child.tag}s", []).append(_from_xml(child))
        else:
            node[child.tag] = "".join(child.itertext())
    return node


def read_bioc(path: Path, encoding: str, losses: Losses) -> Iterator[Record]:
    try:
        if suffix_of(path) == ".json":
            collection = json.loads(read_text(path, encoding))
        else:
            with decoding(str(path), encoding), open_bytes(path) as file:
                # By default the file's own declaration gives its encoding.
                parser = ElementTree.XMLParser(
                    encoding=None if encoding == "utf-8-sig" else encoding
                )
                collection = _from_xml(ElementTree.parse(file, parser).getroot())
        records = [_read_document(document, path, losses) for document in collection["documents"]]
        json.dumps(records, ensure_ascii=False).encode()  # half of a character cannot be written
    except KieError:
        raise
    except (ElementTree.ParseError, json.JSONDecodeError) as error:
        line = error.lineno if isinstance(error, json.JSONDecodeError) else error.position[0]
        raise KieError(f"{path}:{line}: not well-formed, so not a BioC collection.") from None
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise KieError(
            f"{path} is not a BioC collection of documents, with ids, offsets and texts."
        ) from None
    yield from records


def _read_document(document: Node, path: Path, losses: Losses) -> Record:
    record: Record = new_record(str(document["id"]), "") | {"passages": []}
    record |= {"infons": document["infons"]} if document.get("infons") else {}
    parts, placements = [document], [(0, 0)]
    for passage in document.get("passages", ()):
        sentences, first = passage.get("sentences", []), len(placements)
        texts = [passage] if passage.get("text") else [s for s in sentences if s.get("text")]
        placed = {id(part): _append(record, int(part["offset"]), part["text"]) for part in texts}
        opening = next(iter(placed.values()), (0, 0))
        parts += [passage, *sentences]
        placements += [placed.get(id(part), opening) for part in parts[first:]]
        if placed:
            infons = passage.get("infons") or {}
            record["passages"].append({**infons, "start": opening[1], "end": len(record["text"])})
    # Ids may start again in each passage, so a relation looks among its own passage's first.
    scopes: list[dict[Any, int]] = [{} for _ in parts]
    for part, placement, scope in zip(parts, placements, scopes, strict=True):
        for annotation in part.get("annotations", ()):
            place = f"{path} (document {record['id']}, annotation {annotation.get('id')})"
            if entity := _read_annotation(annotation, *placement, record["text"], place, losses):
                scope[annotation.get("id")] = len(record["entities"])
                record["entities"].append(entity)
    counts = Counter(key for scope in scopes for key in scope)
    unique = {key: index for scope in scopes for key, index in scope.items() if counts[key] == 1}
    for part, scope in zip(parts, scopes, strict=True):
        for relation in part.get("relations", ()):
            place = f"{path} (document {record['id']}, relation {relation.get('id')})"
            _read_relation(relation, record, ChainMap(scope, unique), place, losses)
    return record


def _append(record: Record, offset: int, text: str) -> tuple[int, int]:
    """Add a passage's text. Gives its offset in the file, and in the record."""
    gap = max(offset - len(record["text"]), bool(record["text"]))
    record["text"] += " " * min(gap, _MAX_GAP) + text
    return offset, len(record["text"]) - len(text)


def _read_annotation(
    annotation: Node, offset: int, start: int, whole: str, place: str, losses: Losses
) -> Record | None:
    """Its passage begins at `offset` in the file, and at `start` in the record's `whole` text."""
    edges = [
        (int(at["offset"]) - offset, int(at["offset"]) + int(at["length"]) - offset)
        for at in annotation.get("locations", ())
    ]
    fragments, quoted = [(start + a, start + b) for a, b in edges], annotation.get("text") or ""
    if not covers(whole, fragments, quoted):  # some files count UTF-8 bytes
        text = whole[start : start + max((end for _, end in edges), default=0)]
        sizes = accumulate((len(character.encode()) for character in text), initial=0)
        at_byte = {size: index for index, size in enumerate(sizes, start)}
        fragments = [(at_byte.get(a, -1), at_byte.get(b, -1)) for a, b in edges]
    infons = dict(annotation.get("infons") or {})
    if not covers(whole, fragments, quoted) or not infons.get("type"):
        losses.add(place, MISQUOTED if infons.get("type") else "an annotation has no type")
        return None
    entity = new_entity(whole, fragments, infons.pop("type"))
    for key in ("identifier", "Identifier", "MESH"):
        add_concepts(entity, split_ids(str(infons.pop(key, None) or "")))
    return entity | _attributes(infons, place, losses)


def _attributes(infons: Node, place: str, losses: Losses) -> Record:
    values: Record = {}
    for key, value in infons.items():
        if reason := set_attribute(values, key, _TRUTH.get(str(value), value)):
            losses.add(place, reason)
    return values


def _read_relation(
    relation: Node, record: Record, indices: Mapping[Any, int], place: str, losses: Losses
) -> None:
    infons, nodes = dict(relation.get("infons") or {}), relation.get("nodes") or []
    label = infons.pop("type", None) or infons.pop("relation", None)
    if label and len(nodes) == 2 and all(node["refid"] in indices for node in nodes):
        nodes = nodes[::-1] if nodes[0].get("role") == "Arg2" else nodes
        (head, tail), roles = (indices[n["refid"]] for n in nodes), [n.get("role") for n in nodes]
        values = {"roles": roles} if all(roles) and roles != ["Arg1", "Arg2"] else {}
        found = {"head": head, "tail": tail, "label": label} | values
        record["relations"].append(found | _attributes(infons, place, losses))
    elif label and not nodes and (keys := _concept_keys(infons)):
        head, tail = map(infons.pop, keys)
        found = {"label": label, "head": head, "tail": tail}
        record.setdefault("concept_relations", []).append(
            found | _attributes(infons, place, losses)
        )
    else:
        losses.add(place, "a relation has no type, or does not join two annotations or concepts")


def _concept_keys(infons: Node) -> tuple[str, str] | None:
    pairs = (("entity1", "entity2"), ("Chemical", "Disease"))
    return next((pair for pair in pairs if set(pair) <= infons.keys()), None)


def write_bioc(records: Iterable[Record], path: Path, losses: Losses) -> None:
    is_json = suffix_of(path) == ".json"
    documents = []
    for record in records:
        text, count = (record["text"], 0) if is_json else _NOT_XML.subn(" ", record["text"])
        if count:
            losses.add(str(record["id"]), "control characters, which XML forbids, became spaces")
        documents.append(_document(record | {"text": text}, losses))
    collection = {"source": "", "date": "", "key": "", "infons": {}, "documents": documents}
    if is_json:
        return write_text(path, json.dumps(collection, ensure_ascii=False, indent=1) + "\n")
    xml = ElementTree.tostring(_to_xml("collection", collection), "unicode")
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
    write_text(path, head + _NOT_XML.sub(" ", xml).replace("\r", "&#13;") + "\n")


def _infons(item: Record) -> dict[str, str]:
    note = {"annotator_note": item["annotator_note"]} if item.get("annotator_note") else {}
    values = dict(attributes_of(item)) | note | {"type": item["label"]}
    return {k: json.dumps(v) if isinstance(v, bool) else str(v) for k, v in values.items()}


def _document(record: Record, losses: Losses) -> Node:
    text, entities, relations = record["text"], record["entities"], record["relations"]
    bounds = record.get("passages") or []
    is_covered = " ".join(text[p["start"] : p["end"]] for p in bounds).split() == text.split()
    bounds = bounds if bounds and is_covered else [{"start": 0, "end": len(text)}]
    of_document = ("infons", "concept_relations", *["passages"] * is_covered)
    of_entity = ("fragments", "concept", "annotator_note")
    losses.add_fields(record, of_document, of_entity, ("roles", "annotator_note"), attributes=True)
    passages = [
        {
            "infons": {k: str(v) for k, v in passage.items() if k not in ("start", "end")},
            "offset": passage["start"],
            "text": text[passage["start"] : passage["end"]],
            "annotations": [],
        }
        for passage in bounds
    ]
    for index, entity in enumerate(entities):
        ids, fragments = join_ids(concept_ids(entity)), fragments_of(entity)
        passage = next(
            p for p in passages[::-1] if p["offset"] <= entity["start"] or p is passages[0]
        )
        passage["annotations"].append(
            {
                "id": str(index),
                "infons": _infons(entity) | ({"identifier": ids} if ids else {}),
                "locations": [{"offset": a, "length": b - a} for a, b in fragments],
                "text": " ".join(text[a:b] for a, b in fragments),
            }
        )
    links: list[Node] = [
        {"infons": _infons(r) | {"entity1": r["head"], "entity2": r["tail"]}, "nodes": []}
        for r in record.get("concept_relations", ())
    ]
    for relation in relations:
        ends = zip(("head", "tail"), relation.get("roles", ["Arg1", "Arg2"]), strict=True)
        nodes = [{"refid": str(relation[end]), "role": role} for end, role in ends]
        links.append({"infons": _infons(relation), "nodes": nodes})
    return {
        "id": str(record["id"]),
        "infons": record.get("infons", {}),
        "passages": passages,
        "relations": [{"id": f"R{index}", **link} for index, link in enumerate(links)],
    }


def _to_xml(tag: str, node: Node) -> ElementTree.Element:
    element = ElementTree.Element(tag)
    for key, value in node.items():
        if tag in ("location", "node") or key == "id" and tag != "document":
            element.set(key, str(value))
        elif key == "infons":
            for name, text in value.items():
                ElementTree.SubElement(element, "infon", key=name).text = str(text)
        elif key in _LISTS:
            element.extend([_to_xml(_LISTS[key], child) for child in value])
        else:
            ElementTree.SubElement(element, key).text = str(value)
    return element

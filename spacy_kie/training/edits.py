"""Change a record's text, and move its labels with it."""

from collections.abc import Callable, Iterable

from ..formats.records import Record
from ..formats.triples import offset_fields, placed_triples

Edit = tuple[int, int, str]  # a stretch of the text, and what replaces it


def apply_edits(record: Record, edits: Iterable[Edit]) -> Record:
    """Edits must not overlap each other, or cross the edge of anything labelled."""
    text, edits = record["text"], sorted(edits, reverse=True)
    for start, end, replacement in edits:
        text = text[:start] + replacement + text[end:]

    def move(offset: int) -> int:
        return offset + sum(len(new) - (end - start) for start, end, new in edits if offset >= end)

    return _moved(record, move) | {"text": text}


def _moved(record: Record, move: Callable[[int], int]) -> Record:
    entities = [{**e, "start": move(e["start"]), "end": move(e["end"])} for e in record["entities"]]
    if "triples" not in record:
        return {**record, "entities": entities}
    triples = [offset_fields(triple.moved(move)) for triple in placed_triples(record)]
    return {**record, "entities": entities, "triples": triples}


def edges_of(record: Record) -> set[int]:
    parts = [p for t in placed_triples(record) for p in t.parts]
    parts.append(tuple((entity["start"], entity["end"]) for entity in record["entities"]))
    return {edge for part in parts for stretch in part for edge in stretch}


def without_full_stop(record: Record) -> Record:
    text = record["text"]
    is_free = len(text) > 1 and len(text) not in edges_of(record)
    return {**record, "text": text[:-1]} if is_free and text[-1] == "." else record


def joined(first: Record, separator: str, second: Record) -> Record:
    """Two sentences as one. It has triples only if both were labelled with them."""
    first = without_full_stop(first)
    shift, count = len(first["text"] + separator), len(first["entities"])
    second = _moved(second, lambda offset: offset + shift)
    renumbered = [
        {**r, "head": r["head"] + count, "tail": r["tail"] + count} for r in second["relations"]
    ]
    record = {
        **first,
        "text": first["text"] + separator + second["text"],
        "entities": first["entities"] + second["entities"],
        "relations": first["relations"] + renumbered,
    }
    if record.pop("triples", None) is not None and "triples" in second:
        record["triples"] = first["triples"] + second["triples"]
    return record

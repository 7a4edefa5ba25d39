"""What the annotation formats share about an entity: its fragments, its ids and its attributes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .records import NOT_ATTRIBUTES, Record

Fragments = Sequence[tuple[int, int]]

MISQUOTED = "the offsets do not cover the quoted text"
_OUR_NAMES = {name: name for name in ("assertion", "status", "negated", "hedged")}
_OUR_NAMES["negation"] = "negated"


def new_record(id: str, text: str) -> Record:
    return {"id": id, "text": text, "entities": [], "relations": []}


def covers(text: str, fragments: Fragments, quoted: str) -> bool:
    """Whatever their white space, which every format treats in its own way."""
    edges = [0, *(edge for fragment in sorted(fragments) for edge in fragment), len(text)]
    spellings = ("".join(text[a:b] for a, b in order) for order in (fragments, sorted(fragments)))
    wanted = "".join(quoted.split())
    return (
        bool(wanted)
        and edges == sorted(edges)
        and wanted in ("".join(s.split()) for s in spellings)
    )


def new_entity(text: str, fragments: Fragments, label: str) -> Record:
    """Fragments with only white space between them are one: the span was wrapped."""
    merged: list[list[int]] = []
    for start, end in sorted(fragments):
        if merged and not text[merged[-1][1] : start].strip():
            merged[-1][1] = end
        else:
            merged.append([start, end])
    entity = {"start": merged[0][0], "end": merged[-1][1], "label": label}
    return entity | ({"fragments": merged} if len(merged) > 1 else {})


def fragments_of(entity: Record) -> Fragments:
    return entity.get("fragments") or [(entity["start"], entity["end"])]


def concept_ids(entity: Record) -> list[str]:
    concept = entity.get("concept") or []
    if isinstance(concept, dict):
        return [concept["id"]]
    return list(concept) if isinstance(concept, list) else str(concept).split("|")


def add_concepts(entity: Record, ids: Iterable[str]) -> None:
    """Ids are joined by a bar, unless one holds a bar itself."""
    if known := [*concept_ids(entity), *ids]:
        entity["concept"] = known if any("|" in id for id in known) else "|".join(known)


def split_ids(joined: str) -> list[str]:
    """PubTator's and BioC's: joined by commas or by bars, though a variant's id holds bars."""
    parts = (
        [part] if re.match(r"[a-z]*\|[A-Z][A-Za-z]*\|", part) else part.split("|")
        for part in joined.split(",")
    )
    return [id.strip() for ids in parts for id in ids if id.strip() not in ("", "-", "-1")]


def join_ids(ids: Sequence[str]) -> str:
    return ("," if any("|" in id for id in ids) else "|").join(ids)


def attribute_name(name: str) -> str | None:
    """Ours in any letter case, and others as they are. None where a field has that name."""
    is_taken = name in NOT_ATTRIBUTES or name in ("head", "tail", "roles")
    return None if is_taken else _OUR_NAMES.get(name.lower(), name)


def attributes_of(item: Record) -> Iterator[tuple[str, Any]]:
    """An entity's or a relation's, if they have a plain value."""
    for name, value in item.items():
        if attribute_name(name) and isinstance(value, str | bool | int | float):
            yield name, value

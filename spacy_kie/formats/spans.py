"""What the annotation formats share about an entity: its fragments, its ids and its attributes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .records import NOT_ATTRIBUTES, Record

Fragments = Sequence[tuple[int, int]]

MISQUOTED = "the offsets do not cover the quoted text"
_OUR_NAMES = {name: name for name in ("assertion", "status", "negated", "hedged")}
_OUR_NAMES["negation"] = "negated"
_TRUTHS = dict.fromkeys(["true", "yes", "1", "negated", "negative", "neg", "hedged"], True)
_TRUTHS |= dict.fromkeys(["false", "no", "0", "affirmed", "positive", "pos"], False)


def new_record(id: str, text: str) -> Record:
    return {"id": id, "text": text, "entities": [], "relations": []}


def covers(text: str, fragments: Fragments, quoted: str) -> bool:
    """Whatever their white space, which every format treats in its own way."""
    edges = [0, *(edge for fragment in sorted(fragments) for edge in fragment), len(text)]
    spellings = ("".join(text[a:b] for a, b in order) for order in (fragments, sorted(fragments)))
    wanted = squeezed(quoted)
    return bool(wanted) and edges == sorted(edges) and wanted in map(squeezed, spellings)


def squeezed(text: str) -> str:
    return "".join(text.split())


def new_entity(text: str, fragments: Fragments, label: str) -> Record:
    """Fragments with only white space between them are one: the span was wrapped."""
    merged: list[list[int]] = []
    for start, end in sorted((a, b) for a, b in fragments if text[a:b].strip()):
        if merged and not text[merged[-1][1] : start].strip():
            merged[-1][1] = end
        else:
            merged.append([start, end])
    merged[0][0] = merged[0][1] - len(text[slice(*merged[0])].lstrip())
    merged[-1][1] = merged[-1][0] + len(text[slice(*merged[-1])].rstrip())
    entity = {"start": merged[0][0], "end": merged[-1][1], "label": label}
    return entity | ({"fragments": merged} if len(merged) > 1 else {})


def fragments_of(entity: Record) -> Fragments:
    return entity.get("fragments") or [(entity["start"], entity["end"])]


def concept_ids(entity: Record) -> list[str]:
    concept = entity.get("concept") or []
    if isinstance(concept, dict):
        return [str(concept["id"])] if concept["id"] else []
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


def set_attribute(item: Record, name: str, value: Any) -> str | None:
    """Ours take their values in any letter case. Gives the reason, if it cannot be kept."""
    key = name if name == "annotator_note" else attribute_name(name)
    if key is None:
        return "an attribute has the name of one of a record's own fields"
    if key in ("negated", "hedged"):
        value = _TRUTHS.get(str(value).lower())
    elif key in ("assertion", "status"):
        value = value.lower() if isinstance(value, str) else None
        value = "other_person" if value == "associated_with_someone_else" else value
    if value is None:
        return f"{key} has a value that cannot be read"
    if item.setdefault(key, value) != value:
        return "an annotation has a second value for an attribute, or a second note"
    if item.get("negated") and item.get("assertion") not in (None, "absent", "other_person"):
        del item["negated"]
        return "a negation mark contradicts the assertion, which stands"
    return None


def attributes_of(item: Record) -> Iterator[tuple[str, Any]]:
    """An entity's or a relation's, if they have a plain value."""
    for name, value in item.items():
        if attribute_name(name) and isinstance(value, str | bool | int | float):
            yield name, value

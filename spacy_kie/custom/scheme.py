"""What a corpus labels, and its split into training, development and test documents."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ..errors import KieError
from ..formats.records import Record
from ..formats.spans import attributes_of

_UNMARKED = {"assertion": "present", "status": "current"}
_MOST_VALUES = 500  # past this an attribute is free text, not a class


@dataclass(frozen=True)
class Scheme:
    labels: set[str]
    attributes: dict[str, set[Any]]  # with their values
    signatures: set[tuple[str, str, str]]  # a relation, and the labels of its head and tail

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Scheme":
        values, signatures = defaultdict(set), set()
        for record in records:
            entities = record["entities"]
            for name, value in (pair for entity in entities for pair in attributes_of(entity)):
                values[name].add(value)
            for relation in record["relations"]:
                ends = (entities[relation[end]]["label"] for end in ("head", "tail"))
                signatures.add((relation["label"], *ends))
        labels = {entity["label"] for record in records for entity in record["entities"]}
        classes = {name: seen for name, seen in values.items() if len(seen) <= _MOST_VALUES}
        return cls(labels, classes, signatures)


def have_overlaps(records: Sequence[Record]) -> bool:
    spans = (sorted({(e["start"], e["end"], e["label"]) for e in r["entities"]}) for r in records)
    return any(a[1] > b[0] for ordered in spans for a, b in pairwise(ordered))


def fill_unmarked(records: Sequence[Record]) -> None:
    """People mark the exceptions: if some of a label have an attribute, the rest get a value."""
    entities = [entity for record in records for entity in record["entities"]]
    defaults: dict[str, dict[str, Any]] = defaultdict(dict)
    for entity in entities:
        for name, value in attributes_of(entity):
            unmarked = False if isinstance(value, bool) else "none"
            defaults[entity["label"]][name] = _UNMARKED.get(name, unmarked)
    for record in records:
        for entity in record["entities"]:
            if "status" not in record.get("unlabelled", ()):
                entity.setdefault("status", _UNMARKED["status"])
            if entity.get("negated") and "assertion" in defaults[entity["label"]]:
                entity.setdefault("assertion", "absent")
            for name, value in defaults[entity["label"]].items():
                entity.setdefault(name, value)


def split(records: Sequence[Record], given: dict[str, list[Record]]) -> dict[str, list[Record]]:
    """A tenth of the texts for each split that is not `given`. Copies of a text stay together."""
    held_out = {record["text"] for part in given.values() for record in part}
    by_text = defaultdict(list)
    for record in records:
        if record["text"] not in held_out:
            by_text[hashlib.sha256(record["text"].encode()).digest()].append(record)
    groups = [by_text[key] for key in sorted(by_text)]
    wanted = [name for name in ("dev", "test") if name not in given]
    if len(groups) <= len(wanted):
        raise KieError(f"Training needs at least {len(wanted) + 1} different documents of its own.")
    size, parts = max(1, round(len(groups) / 10)), dict(given)
    for name in wanted:
        parts[name] = [record for _ in range(size) for record in groups.pop()]
    return parts | {"train": [record for group in groups for record in group]}

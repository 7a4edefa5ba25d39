"""Vary training sentences in the ways that real notes vary, keeping their labels true."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from ..errors import KieError
from ..formats.records import Record

Edit = tuple[int, int, str]  # a stretch of the text, and what replaces it


def apply_edits(record: Record, edits: Iterable[Edit]) -> Record:
    """Edits must not overlap each other, or cross the edge of an entity."""
    text, entities = record["text"], [dict(entity) for entity in record["entities"]]
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
        for entity in entities:
            for edge in ("start", "end"):
                if entity[edge] >= end:
                    entity[edge] += len(replacement) - (end - start)
    return {**record, "text": text, "entities": entities}


def _is_plain(entity: Record) -> bool:
    return entity.get("assertion", "present") == "present" and "status" not in entity


class Augmenter:
    """`rates` gives, for each kind of change, the share of sentences that get it."""

    def __init__(self, rates: Mapping[str, float], records: Sequence[Record]):
        kinds: dict[str, Callable[[Record], Record]] = {
            "swap": self._swap_entities,
            "typo": _mistype,
            "wrap": _wrap,
            "no_stop": _drop_full_stop,
            "join": self._join_next_line,
            "upper": lambda record: _recase(record, str.upper),
            "lower": lambda record: _recase(record, str.lower),
        }
        if unknown := rates.keys() - kinds.keys():
            raise KieError(f"Unknown augmentations {sorted(unknown)}: use {list(kinds)}.")
        self._changes = [(change, rates[kind]) for kind, change in kinds.items() if kind in rates]
        self._names, self._short = defaultdict(set), defaultdict(list)
        for record in records if rates else ():
            for entity in filter(_is_plain, record["entities"]):
                self._names[entity["label"]].add(record["text"][entity["start"] : entity["end"]])
            if record["entities"] and len(record["text"]) < 70 and record["text"][0].isupper():
                self._short[record["context"]].append(record)
        self._name_lists = {label: sorted(names) for label, names in self._names.items()}

    def __call__(self, record: Record) -> Record:
        for change, rate in self._changes:
            if random.random() < rate:
                record = change(record)
        return record

    def _swap_entities(self, record: Record) -> Record:
        """Put other names in, so that labels are learnt from the words around them.

        Names that carry their label in themselves ("NKDA", "appendectomy") and relations, which
        must make sense, are left alone.
        """
        related = {relation[end] for relation in record["relations"] for end in ("head", "tail")}
        edits, position = [], 0
        for index, entity in enumerate(record["entities"]):
            start, end, label = entity["start"], entity["end"], entity["label"]
            if start < position:
                return record
            position = end
            is_free = entity.get("status") != "past" and entity.get("assertion") != "conditional"
            is_known = record["text"][start:end] in self._names[label]
            if is_free and is_known and index not in related and random.random() < 0.6:
                edits.append((start, end, random.choice(self._name_lists[label])))
        return apply_edits(record, edits)

    def _join_next_line(self, record: Record) -> Record:
        """Two list items that were taken for one wrapped sentence."""
        others = self._short[record["context"]]
        if len(record["text"]) > 90 or not others or record["text"].endswith(":"):
            return record
        first, second = _drop_full_stop(record), random.choice(others)
        shift, count = len(first["text"]) + 1, len(first["entities"])
        moved = [
            {**e, "start": e["start"] + shift, "end": e["end"] + shift} for e in second["entities"]
        ]
        renumbered = [
            {**r, "head": r["head"] + count, "tail": r["tail"] + count} for r in second["relations"]
        ]
        return {
            **first,
            "text": f"{first['text']}\n{second['text']}",
            "entities": first["entities"] + moved,
            "relations": first["relations"] + renumbered,
        }


def _mistype(record: Record) -> Record:
    edges = {entity[edge] for entity in record["entities"] for edge in ("start", "end")}
    edits = []
    for word in re.finditer(r"[A-Za-z]{6,}", record["text"]):
        at = random.randrange(word.start() + 1, word.end() - 2)
        if random.random() < 0.3 and at + 1 not in edges:
            a, b = record["text"][at : at + 2]
            edits.append(
                (at, at + 2, random.choice([b + a, a, a + a + b, random.choice("aeiou") + b]))
            )
    return apply_edits(record, edits)


def _wrap(record: Record) -> Record:
    width = random.randint(25, 80)
    edits, margin = [], random.randint(3, width)
    for space in re.finditer(" ", record["text"]):
        if space.start() >= margin:
            edits.append((*space.span(), "\n"))
            margin = space.start() + width
    return apply_edits(record, edits)


def _drop_full_stop(record: Record) -> Record:
    text = record["text"]
    is_free = len(text) > 1 and all(entity["end"] < len(text) for entity in record["entities"])
    return {**record, "text": text[:-1]} if is_free and text[-1] == "." else record


def _recase(record: Record, change: Callable[[str], str]) -> Record:
    text = change(record["text"])
    return {**record, "text": text} if len(text) == len(record["text"]) else record

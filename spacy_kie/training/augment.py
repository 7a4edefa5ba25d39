"""Vary training sentences in the ways that real notes vary, keeping their labels true."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from ..errors import KieError
from ..formats.records import Record
from .augment_triples import Lengthener, detokenise
from .edits import apply_edits, edges_of, joined, without_full_stop


def _is_plain(entity: Record) -> bool:
    return entity.get("assertion", "present") == "present" and "status" not in entity


class Augmenter:
    """`rates` gives, for each kind of change, the share of sentences that get it."""

    def __init__(self, rates: Mapping[str, float], records: Sequence[Record]):
        lengthener = Lengthener(records)
        kinds: dict[str, Callable[[Record], Record]] = {
            "swap": self._swap_entities,
            "members": lengthener.add_members,
            "clauses": lengthener.add_clauses,
            "detokenise": detokenise,
            "typo": _mistype,
            "wrap": _wrap,
            "no_stop": without_full_stop,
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
            if start < position or "triples" in record:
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
        return joined(record, "\n", random.choice(others))


def _mistype(record: Record) -> Record:
    edges, edits = edges_of(record), []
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


def _recase(record: Record, change: Callable[[str], str]) -> Record:
    text = change(record["text"])
    return {**record, "text": text} if len(text) == len(record["text"]) else record

"""Variations for Open IE, whose labelled sentences are often tokenised and seldom very long."""

import random
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from ..formats.records import Record
from ..formats.triples import offset_fields, placed_triples
from ..triples import StoredTriple
from .edits import apply_edits, edges_of, joined

_TOKENISERS_SPACE = re.compile(
    r" (?=[,.;:!?%)\]](?: |$)|''|n't\b|'(?:s|re|ve|ll|d|m)\b)|(?<=``) |(?<=[($\[]) |(?<=s) (?=' )"
    r"|(?<=\w) (?=[-/] \w)|(?<=\w [-/]) (?=\w)"
)


def detokenise(record: Record) -> Record:
    """Space and quote a tokenised sentence as people write it."""
    text, edges = record["text"], edges_of(record)
    edits = [(*space.span(), "") for space in _TOKENISERS_SPACE.finditer(text)]
    quotes = random.choice(['""', "“”"])
    for quote in re.finditer("``|''", text):
        if quote.start() + 1 not in edges:
            edits.append((*quote.span(), quotes[quote[0] == "''"]))
    return apply_edits(record, edits)


def _list_member(record: Record) -> StoredTriple | None:
    """A triple whose object stands after a comma in a list, and is the next member of it."""
    triples = placed_triples(record)
    for first, second in pairwise(triples):
        if len(first.object) == len(second.object) == 1 and first[:2] == second[:2]:
            between = record["text"][first.object[0][1] : second.object[0][0]]
            if between.strip() == ",":
                return second
    return None


class Lengthener:
    def __init__(self, records: Sequence[Record]):
        self._records = records

    @cached_property
    def _members(self) -> list[str]:
        found = ((record, _list_member(record)) for record in self._records)
        return [r["text"][slice(*member.object[0])] for r, member in found if member]

    @cached_property
    def _statements(self) -> list[Record]:
        return [r for r in self._records if r.get("triples") and len(r["text"]) < 120]

    def add_members(self, record: Record) -> Record:
        if not (member := _list_member(record)):
            return record
        start, end = member.object[0]
        added = random.choices(self._members, k=round(2 ** random.uniform(1, 6.3)))
        longer = apply_edits(record, [(end - 1, end, ", ".join([record["text"][end - 1], *added]))])
        triples = placed_triples(longer)
        model = triples.pop(placed_triples(record).index(member))
        for text in (record["text"][start:end], *added):
            triples.append(model._replace(object=((start, start + len(text)),)))
            start += len(text) + len(", ")
        return {**longer, "triples": list(map(offset_fields, triples))}

    def add_clauses(self, record: Record) -> Record:
        separator = random.choice([", and ", " and ", "; ", ", ", ", but "])
        for _ in range(round(2 ** random.uniform(0, 3.3)) if record.get("triples") else 0):
            clause = random.choice(self._statements or [record])
            if re.match(r"(?:The|An?|He|She|It|They|In) ", clause["text"]):
                clause = {**clause, "text": clause["text"][0].lower() + clause["text"][1:]}
            record = joined(record, separator, clause)
        return record

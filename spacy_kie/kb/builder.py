"""Build a knowledge base from a stream of entries and edges."""

import sys
from array import array
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from ..errors import KieError
from .arrays import Arrays, HashIndex, Lists, Strings, write_arrays
from .entries import SET_RELATIONS, Edge, Entry, Item
from .names import NO_CONCEPT, NameWriter
from .words import hash_string

FORMAT_VERSION = 1
STORE = "concepts.safetensors"
_RELATION_BITS, _CONCEPT_BITS = 12, 26  # an edge is sorted as one 64-bit number


def id_hash(id: str) -> int:
    return hash_string(id.upper())


def build_kb(
    items: Iterable[Item], folder: Path, sources: Sequence[str] = (), licensed: bool = False
) -> dict[str, Any]:
    """Write a base and return its description. An earlier base stays until the new one is whole."""
    if folder.exists() and not folder.is_dir():
        raise KieError(f"{folder} is a file. Name a folder for the knowledge base.")
    concepts, names = _Concepts(), NameWriter()
    edges = _Edges(concepts.rows)
    for item in items:
        if isinstance(item, Edge):
            edges.add(item)
        else:
            names.add(concepts.add(item) if item.id else NO_CONCEPT, item.name, item.aliases)
    if not concepts.rows:
        raise KieError("The sources hold no concept. Check their format, and any filters.")
    arrays = edges.arrays() | concepts.arrays()
    meta = {
        "format": FORMAT_VERSION,
        "build": uuid4().hex,
        "sources": list(sources),
        "licensed": licensed,
        "concepts": len(concepts.rows),
        "edges": len(arrays["tails.values"]),
        "edges_left_out": edges.n_left_out,
        "relations": list(edges.relations),
        "labels": list(names.labels),
    }
    del concepts, edges  # the index of names needs their room
    arrays |= names.arrays()
    owners = arrays["aliases.concepts"]
    uses = np.bincount(owners - NO_CONCEPT, arrays["aliases.uses"], len(arrays["ids.starts"]))[1:]
    arrays["uses"], meta["aliases"] = uses.astype(np.int32), len(owners)
    write_arrays(folder / STORE, arrays, meta)
    return meta


class _Concepts:
    def __init__(self) -> None:
        self.rows: dict[str, int] = {}
        self._ranks = array("i")
        self._columns: dict[str, list[str]] = {
            name: [] for name in ("names", "types", "xrefs", "definitions", "cues")
        }

    def add(self, entry: Entry) -> int:
        row = self.rows.setdefault(entry.id, len(self.rows))
        names, types, xrefs, definitions, cues = self._columns.values()
        if row == len(names):
            self._ranks.append(-1)
            for column in self._columns.values():
                column.append("")
            names[row] = entry.aliases[0].text if entry.aliases else entry.id
        if entry.name and entry.name_rank > self._ranks[row]:
            names[row], self._ranks[row] = entry.name, entry.name_rank
        types[row] = sys.intern(_joined(types[row], entry.types))
        xrefs[row] = _joined(xrefs[row], [xref for xref in entry.xrefs if xref != entry.id])
        cues[row] = _joined(cues[row], entry.cues.lower().split())
        definitions[row] = definitions[row] or entry.definition
        return row

    def arrays(self) -> Arrays:
        arrays = Strings.of("ids", self.rows)
        for name, column in self._columns.items():
            arrays |= Strings.of(name, column)
        arrays |= HashIndex.pack(
            "by_id", array("Q", map(id_hash, self.rows)), [*self.rows.values()]
        )
        # Of the concepts that share a cross-reference, those that list it first come first.
        hashes, rows, places = array("Q"), array("i"), array("i")
        for row, joined in enumerate(self._columns["xrefs"]):
            for place, xref in enumerate(split(joined)):
                hashes.append(id_hash(xref))
                rows.append(row)
                places.append(place)
        order = np.argsort(places, kind="stable")
        return arrays | HashIndex.pack(
            "by_xref", np.asarray(hashes)[order], np.asarray(rows)[order]
        )


def split(joined: str) -> list[str]:
    return joined.split("\n") if joined else []


def _joined(earlier: str, values: list[str]) -> str:
    return "\n".join(dict.fromkeys([*split(earlier), *values])) if values else earlier


class _Edges:
    def __init__(self, rows: dict[str, int]):
        self._rows, self._codes, self._early = rows, array("Q"), list[Edge]()
        self.relations = {name: index for index, name in enumerate(SET_RELATIONS)}
        self.n_left_out = 0

    def add(self, edge: Edge) -> None:
        head, tail = self._rows.get(edge.head), self._rows.get(edge.tail)
        if head is None or tail is None:
            self._early.append(edge)
        elif head != tail:
            relation = self.relations.setdefault(edge.relation, len(self.relations))
            self._codes.append((head << _CONCEPT_BITS | tail) << _RELATION_BITS | relation)

    def arrays(self) -> Arrays:
        early, self._early = self._early, []
        for edge in early:
            self.add(edge)
        self.n_left_out, size = len(self._early), len(self._rows)
        if size >> _CONCEPT_BITS or len(self.relations) >> _RELATION_BITS:
            raise KieError("A base holds at most 67 million concepts and 4,095 kinds of relation.")
        codes = np.asarray(self._codes)
        codes.sort()
        codes = codes[np.diff(codes, prepend=~codes[:1]) != 0]
        relations = (codes % (1 << _RELATION_BITS)).astype(np.uint16)
        tails = ((codes >> _RELATION_BITS) % (1 << _CONCEPT_BITS)).astype(np.int32)
        heads = (codes >> (_RELATION_BITS + _CONCEPT_BITS)).astype(np.int32)
        in_sets = relations < len(SET_RELATIONS)
        members, sets = heads[in_sets], tails[in_sets]
        by_set = members[np.argsort(sets, kind="stable")]
        return {
            "relations": relations,
            **Lists.pack("tails", np.bincount(heads, minlength=size), tails),
            **Lists.pack("parents", np.bincount(members, minlength=size), sets),
            **Lists.pack("children", np.bincount(sets, minlength=size), by_set),
        }

"""A built base, read by row. `KnowledgeBase` is its public face."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..errors import UnknownConceptError
from .arrays import ArrayFile, HashIndex, Lists, Strings
from .builder import id_hash, split
from .names import NameIndex


class Store:
    def __init__(self, file: ArrayFile):
        self.file, self.meta = file, file.meta
        self.index = NameIndex(file)
        self.ids, self.names, self.definitions, self._types, self._xrefs, self._cues = (
            Strings(file, name)
            for name in ("ids", "names", "definitions", "types", "xrefs", "cues")
        )
        self.parents, self.children = Lists(file, "parents"), Lists(file, "children")
        self.uses = file.view("uses")
        self._by_id, self._by_xref = HashIndex(file, "by_id"), HashIndex(file, "by_xref")
        self._edges = [file.view(name) for name in ("tails.starts", "relations", "tails.values")]
        self.ancestors = lru_cache(maxsize=10_000)(lambda row: closure([row], self.parents))

    def __reduce__(self) -> tuple[type, tuple[ArrayFile]]:
        return type(self), (self.file,)

    def types(self, row: int) -> list[str]:
        return split(self._types[row])

    def xrefs(self, row: int) -> list[str]:
        return split(self._xrefs[row])

    def cues(self, row: int) -> list[str]:
        return split(self._cues[row])

    def find(self, id: str) -> list[int]:
        """The concept with this id or, failing that, those that have it as a cross-reference."""
        key = id_hash(id)
        rows = list(self._by_id[key] or self._by_xref[key])
        if len(rows) > 1:  # ids may differ in letter case alone
            rows = [row for row in rows if self.ids[row] == id] or rows
        return self.find(f"UMLS:{id}") if not rows and re.fullmatch(r"C\d{7}", id) else rows

    def find_any(self, ids: str) -> set[int]:
        """The concepts of gold ids that are joined by `|`."""
        return {row for id in ids.split("|") for row in self.find(id)}

    def rows(self, id: str) -> list[int]:
        if not (rows := self.find(id)):
            raise UnknownConceptError(
                f"The knowledge base has no concept {id!r}. Ids look like {self.ids[0]!r}; "
                "kb.search and `kie kb show` find one by name."
            )
        return rows

    def edges(self, row: int) -> Iterator[tuple[str, int]]:
        starts, relations, tails = self._edges
        for index in range(starts[row], starts[row + 1]):
            yield self.meta["relations"][relations[index]], tails[index]


def closure(rows: Iterable[int], neighbours: Lists) -> frozenset[int]:
    reached = set(rows)
    waiting = list(reached)
    while waiting:
        for row in neighbours[waiting.pop()]:
            if row not in reached:
                reached.add(row)
                waiting.append(row)
    return frozenset(reached)

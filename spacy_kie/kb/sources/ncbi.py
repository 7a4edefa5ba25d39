"""NCBI Taxonomy's dump: the folder that `taxdump.tar.gz` unpacks to."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from ...errors import KieError
from ..entries import IS_A, Alias, Edge, Entry, Item
from .lines import fault, find_parts, source_lines

_NOT_NAMES = ("authority", "type material")
_RELATED = ("includes", "in-part", "blast name")
# The nearest of these above a taxon gives its type.
_TYPES = {"1": "T001", "2": "T007", "2157": "T194", "10239": "T005", "2759": "T204"}
_TYPES |= {"4751": "T004", "33090": "T002", "33208": "T008"}


def _rows(folder: Path, name: str, n_columns: int) -> Iterator[list[str]]:
    for path, number, line in source_lines(find_parts(folder, name)):
        cells = line.removesuffix("\t|").split("\t|\t")
        if len(cells) < n_columns or not line.endswith("\t|") or not cells[0].isdigit():
            raise fault(path, number, f"the row is cut short, or is no row of {name}")
        yield cells


def read_ncbi(folder: Path) -> Iterator[Item]:
    for name in ("names.dmp", "nodes.dmp"):
        if not find_parts(folder, name):
            raise KieError(f"{folder} has no {name}. Unpack all of taxdump.tar.gz into it.")
    parents = {row[0]: row[1] for row in _rows(folder, "nodes.dmp", 2)}
    old_ids = defaultdict(list)
    for old, new, *_ in _rows(folder, "merged.dmp", 2):
        old_ids[new].append(f"NCBITaxon:{old}")

    @cache
    def type_of(taxon: str) -> str:
        parent = parents.get(taxon, taxon)
        return _TYPES.get(taxon) or (_TYPES["1"] if parent == taxon else type_of(parent))

    for taxon, rows in groupby(_rows(folder, "names.dmp", 4), itemgetter(0)):
        entry = Entry(f"NCBITaxon:{taxon}", types=[type_of(taxon)], xrefs=old_ids.get(taxon, []))
        for _, name, _, kind, *_ in rows:
            if kind == "scientific name":
                entry.name = name
            elif kind not in _NOT_NAMES:
                entry.aliases.append(Alias(name, is_weak=kind in _RELATED))
        yield entry
    yield from (Edge(f"NCBITaxon:{a}", IS_A, f"NCBITaxon:{b}") for a, b in parents.items())

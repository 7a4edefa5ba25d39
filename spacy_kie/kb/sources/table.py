"""A plain table of ids and names."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import KieError
from ...tables import read_table
from ..entries import HAS_INGREDIENT, IS_A, Alias, Edge, Entry, Item

ID_HEADINGS = ("concept_id", "code", "cui", "kb_id", "identifier")
_COLUMNS = {
    "id": ID_HEADINGS,
    "name": ("concept_name", "canonical_name", "preferred_name", "term"),
    "aliases": ("alias", "synonyms", "synonym"),
    "types": ("type", "tui", "semantic_type", "semantic_types"),
    "parents": ("parent", "parent_id", "is_a"),
    "ingredients": (),
    "xrefs": ("xref",),
    "definition": (),
}


def listed(cell: str) -> list[str]:
    return [value.strip() for value in re.split(r"[|;]", cell) if value.strip()]


def read_concept_table(path: Path, encoding: str = "utf-8-sig") -> Iterator[Item]:
    for place, row in read_table(path, _COLUMNS, ("id", "name"), encoding):
        if not row["id"] or not (row["name"] or row["aliases"]):
            raise KieError(f"{place}: a row needs an id and a name.")
        aliases = list(map(Alias, listed(row["aliases"])))
        types = [re.sub(r"^t(?=\d{3}$)", "T", type) for type in listed(row["types"])]
        yield Entry(row["id"], row["name"], aliases, types, listed(row["xrefs"]), row["definition"])
        for relation, column in ((IS_A, "parents"), (HAS_INGREDIENT, "ingredients")):
            yield from (Edge(row["id"], relation, tail) for tail in listed(row[column]))

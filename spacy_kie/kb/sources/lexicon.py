"""Our own tables, which add concepts, aliases and edges to the open vocabularies."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ...errors import KieError
from ...tables import read_table
from ..entries import IS_A, Alias, Edge, Entry, Item
from ..words import name_hash
from .table import read_concept_table

CONCEPTS, ALIASES, EDGES = TABLES = ("concepts.tsv", "aliases.tsv", "edges.tsv")
NOT_A = "not_a"
_FIRST_SENSE_USES = 4


def with_lexicon(items: Iterable[Item], folder: Path) -> Iterator[Item]:
    columns = dict.fromkeys(("head", "relation", "tail"), ())
    edges = [Edge(**row) for _, row in read_table(folder / EDGES, columns, list(columns))]
    removed = {edge._replace(relation=IS_A) for edge in edges if edge.relation == NOT_A}
    known = {""}
    for source in (items, read_concept_table(folder / CONCEPTS), edges):
        for item in source:
            if isinstance(item, Entry):
                known.add(item.id)
                yield item
            elif item.relation != NOT_A and item not in removed:
                yield item
    seen, columns = set(), dict.fromkeys(("alias", "label", "id", "broader", "cues"), ())
    for place, row in read_table(folder / ALIASES, columns, ("alias", "label", "id")):
        if row["id"] not in known:
            raise KieError(f"{place}: no vocabulary has the id {row['id']}.")
        key = (name_hash(row["alias"]), row["label"])
        uses = 1 if key in seen else _FIRST_SENSE_USES
        seen.add(key)
        alias = Alias(row["alias"], uses, bool(row["broader"]), row["label"])
        yield Entry(row["id"], aliases=[alias], cues=row["cues"])

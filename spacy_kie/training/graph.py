"""The graph that embeddings are trained on, and its split."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import KieError
from ..formats.records import gold_link, read_records
from ..kb.entries import IS_A, Edge
from ..kb.knowledge_base import KnowledgeBase
from ..kb.semantic_types import GROUP_OF
from ..kb.sources.lines import fault, source_lines
from ..tables import read_table

HAS_TYPE, IN_GROUP = "has_type", "in_group"


class Split(NamedTuple):
    train: list[Edge]
    dev: list[Edge]
    test: list[Edge]


def corpus_concepts(kb: KnowledgeBase, records: Path) -> set[str]:
    """The records' links and, for entities that were never linked, the concepts of their names."""
    store, rows = kb.store, set[int]()
    for record in read_records(records):
        for entity in record["entities"]:
            if "concept" not in entity:
                rows.update(store.index.concepts(record["text"][entity["start"] : entity["end"]]))
            elif entity["concept"]:
                rows.update(store.find(gold_link(entity)))
    if not (ids := {store.ids[row] for row in rows}):
        raise KieError(f"No entity of {records} is a concept of this knowledge base.")
    return ids


def read_edges(kb: KnowledgeBase, path: Path) -> Iterator[Edge]:
    """A table of further edges. An end that the base lacks becomes a node of the graph alone."""

    def node(id: str) -> str:
        return kb[id].id if id in kb else id

    for place, row in read_table(path, dict.fromkeys(Edge._fields, ()), Edge._fields):
        if not all(row.values()):
            raise KieError(f"{place}: an edge needs a head, a relation and a tail.")
        yield Edge(node(row["head"]), row["relation"], node(row["tail"]))


def read_semantic_network(path: Path) -> Iterator[Edge]:
    """SRSTRE1, where types and relations go by their ids."""
    for _, number, line in source_lines([path / "SRSTRE1" if path.is_dir() else path]):
        cells = line.split("|")
        if len(cells) != 4 or not cells[0][1:].isdigit():
            raise fault(path, number, "a row of SRSTRE1 is three ids, such as T121|T154|T047|")
        if cells[0] in GROUP_OF and cells[2] in GROUP_OF:
            yield Edge(*cells[:3])


def build_graph(
    kb: KnowledgeBase, extra: Iterable[Edge] = (), around: Collection[str] | None = None
) -> list[Edge]:
    """The edges within one hop of `around`, or all, with each concept's types and their groups."""
    store, ids = kb.store, [concept.id for concept in kb]
    own = (Edge(ids[row], r, ids[tail]) for row in range(len(kb)) for r, tail in store.edges(row))
    edges = drop_inverses(
        edge
        for source in (own, extra)
        for edge in source
        if around is None or edge.head in around or edge.tail in around or edge.head in GROUP_OF
    )
    nodes = {node for edge in edges for node in (edge.head, edge.tail)}.union(around or ids)
    edges += [
        Edge(id, HAS_TYPE, type)
        for row, id in enumerate(ids)
        if id in nodes
        for type in store.types(row)
    ]
    types = sorted(GROUP_OF.keys() & {edge.tail for edge in edges})
    return edges + [Edge(type, IN_GROUP, GROUP_OF[type]) for type in types]


def drop_inverses(edges: Iterable[Edge]) -> list[Edge]:
    """Of two relations that mirror each other, keep the one with the shorter name.

    They are told from the data, so this needs no table of inverses.
    """
    distinct = [edge for edge in dict.fromkeys(edges) if edge.head != edge.tail]
    between = defaultdict(list)
    for head, relation, tail in distinct:
        between[head, tail].append(relation)
    sizes = Counter(edge.relation for edge in distinct)
    mirrored = Counter((r, other) for h, r, t in distinct for other in between.get((t, h), ()))

    def is_dropped(head: str, relation: str, tail: str) -> bool:
        return any(
            2 * mirrored[relation, other] > sizes[relation]
            and (other != IS_A, len(other), other, tail)
            < (relation != IS_A, len(relation), relation, head)
            for other in between.get((tail, head), ())
        )

    return [edge for edge in distinct if not is_dropped(*edge)]


def split_graph(kb: KnowledgeBase, edges: list[Edge], size: int) -> Split:
    """Hold out `size` pairs of concepts twice over, each with all the edges between its two."""
    by_pair = defaultdict(list)
    for edge in edges:
        by_pair[min(edge.head, edge.tail), max(edge.head, edge.tail)].append(edge)
    pairs = [pair for pair in by_pair if pair[0] in kb and pair[1] in kb]
    random.Random(0).shuffle(pairs)
    # A node or relation that training never sees cannot be ranked.
    left = Counter(part for edge in edges for part in edge)
    held: list[list[Edge]] = []
    for pair in pairs:
        if len(held) == 2 * min(size, len(pairs) // 10):
            break
        taken = Counter(part for edge in by_pair[pair] for part in edge)
        if all(left[part] > count for part, count in taken.items()):
            left.subtract(taken)
            held.append(by_pair.pop(pair))
    if len(held) < 2:
        raise KieError("The graph has too few edges between concepts to hold any out.")
    folds = (by_pair.values(), held[::2], held[1::2])
    return Split(*([edge for group in fold for edge in group] for fold in folds))

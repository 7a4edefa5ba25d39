"""Merge the entries of several vocabularies that are one concept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from .entries import Alias, Edge, Entry, Item
from .semantic_types import groups_of
from .words import name_hash

_CONGENITAL = "T019"


def _vocabulary(id: str) -> str:
    return id.partition(":")[0]


def merge_equivalents(items: Iterable[Item]) -> Iterator[Item]:
    """The earliest entry gives the id, the name and the types.

    Cross-references are often loose, so a concept never holds two ids of one vocabulary, and an
    id that several entries claim goes to the one that shares its name.
    """
    entries: dict[str, Entry] = {}
    edges = []
    for item in items:
        if isinstance(item, Edge):
            edges.append(item)
        else:
            entries[item.id] = item
    order = {id: index for index, id in enumerate(entries)}
    clusters = {id: [id] for id in entries}
    for a, b in _equivalences(entries):
        joined = clusters[a] + clusters[b]
        if len(set(map(_vocabulary, joined))) == len(joined) and not _clash(joined, entries):
            clusters.update(dict.fromkeys(joined, sorted(joined, key=order.__getitem__)))
    for id, cluster in clusters.items():
        if id == cluster[0]:
            yield _merged([entries[member] for member in cluster], clusters)
    for head, relation, tail in edges:
        if head in clusters and tail in clusters:
            yield Edge(clusters[head][0], relation, clusters[tail][0])


def _clash(ids: list[str], entries: dict[str, Entry]) -> bool:
    """HPO's "Abnormality of the eye" is any eye finding; MeSH's "Eye Abnormalities" are inborn."""
    is_inborn = any(_CONGENITAL in entries[id].types for id in ids)
    return is_inborn and any(
        entries[id].name.startswith("Abnormal") for id in ids if id[:3] == "HP:"
    )


def _equivalences(entries: dict[str, Entry]) -> Iterator[tuple[str, str]]:
    """Pairs of ids, the surest first."""
    claims, by_cui, by_name = defaultdict(list), defaultdict(list), defaultdict(list)
    for entry in entries.values():
        by_name[name_hash(entry.name), groups_of(entry.types)[:1]].append(entry.id)
        for xref in entry.xrefs:
            if xref in entries:
                claims[xref, _vocabulary(entry.id)].append(entry)
            elif _vocabulary(xref) == "UMLS":
                by_cui[xref].append(entry.id)
    for ids in by_name.values():
        yield from zip(ids, ids[1:], strict=False)
    for (target, _), claimants in claims.items():
        names = _names(entries[target])
        sharing = [entry for entry in claimants if name_hash(entry.name) in names]
        sharing = sharing or [entry for entry in claimants if not names.isdisjoint(_names(entry))]
        if len(sharing) == 1:
            yield sharing[0].id, target
    for ids in by_cui.values():
        if len(set(map(_vocabulary, ids))) == len(ids):
            yield from zip(ids, ids[1:], strict=False)


def _names(entry: Entry) -> set[int]:
    return set(map(name_hash, [entry.name, *(alias.text for alias in entry.aliases)]))


def _merged(members: Sequence[Entry], known: dict[str, list[str]]) -> Entry:
    first, *others = members
    # A reference to an entry that stayed apart would make its id stand for two concepts.
    outside = [xref for member in members for xref in member.xrefs if xref not in known]
    return Entry(
        first.id,
        first.name,
        [*(Alias(other.name) for other in others), *(a for m in members for a in m.aliases)],
        first.types,
        list(dict.fromkeys([*(other.id for other in others), *outside])),
        next((member.definition for member in members if member.definition), ""),
    )

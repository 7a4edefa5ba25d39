"""A concept and its set, for a terminal."""

from collections.abc import Sequence

from ..kb.concept import Concept
from .table import format_table, printable


def _table(title: str, concepts: Sequence[Concept]) -> str:
    return format_table((title, "name"), [(concept.id, concept.name) for concept in concepts])


def format_concept(
    concept: Concept, members: Sequence[Concept], limit: int, others: Sequence[Concept]
) -> str:
    """`others` are further matches of the name that found it."""
    facts = {
        "id": concept.id,
        "name": concept.name,
        "CUI": concept.cui,
        "types": " ".join(concept.types + concept.groups),
        "xrefs": " ".join(concept.xrefs),
        "definition": concept.definition,
        "counts as": "; ".join(f"{parent.name} ({parent.id})" for parent in concept.parents),
    }
    parts = ["".join(f"{key:<12}{printable(value)}\n" for key, value in facts.items() if value)]
    listed = sorted(members, key=lambda member: (member.name.lower(), member.id))[: limit or None]
    parts.append(_table(f"{len(members):,} in its set", listed))
    if len(listed) < len(members):
        parts.append(f"{len(members) - len(listed):,} more; --limit 0 lists them all.\n")
    if others:
        parts.append(_table("other matches", others))
    return "\n".join(parts)

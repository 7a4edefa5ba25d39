"""What a source yields, and a base is built from."""

from dataclasses import dataclass, field
from typing import NamedTuple

IS_A, HAS_INGREDIENT = "is_a", "has_ingredient"
# The relations that concept sets follow, from the member to what it counts as.
SET_RELATIONS = (IS_A, HAS_INGREDIENT)


class Alias(NamedTuple):
    text: str
    uses: int = 1  # how often it was seen to name this concept
    is_weak: bool = False  # its source says, or does not rule out, that it is only related
    label: str = ""  # for mentions with this label, it overrules all aliases that have none


@dataclass
class Entry:
    """A concept, or more about one: entries with the same id are merged.

    An entry with no id lists aliases that, with their label, must get no link.
    """

    id: str
    name: str = ""
    aliases: list[Alias] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    xrefs: list[str] = field(default_factory=list)
    definition: str = ""
    cues: str = ""  # words that tend to occur near it
    name_rank: int = 0  # of an id's names, the first with the highest rank stands


class Edge(NamedTuple):
    head: str
    relation: str
    tail: str


Item = Entry | Edge

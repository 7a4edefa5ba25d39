"""A concept of a knowledge base."""

from dataclasses import dataclass

from .semantic_types import groups_of
from .store import Store


@dataclass(frozen=True, eq=False, repr=False)
class Concept:
    store: Store
    row: int

    @property
    def id(self) -> str:
        return self.store.ids[self.row]

    @property
    def name(self) -> str:
        return self.store.names[self.row]

    @property
    def xrefs(self) -> list[str]:
        return self.store.xrefs(self.row)

    @property
    def cui(self) -> str | None:
        return next((id[5:] for id in (self.id, *self.xrefs) if id.startswith("UMLS:")), None)

    @property
    def types(self) -> list[str]:
        return self.store.types(self.row)

    @property
    def groups(self) -> list[str]:
        return list(groups_of(self.types))

    @property
    def definition(self) -> str | None:
        return self.store.definitions[self.row] or None

    @property
    def parents(self) -> list["Concept"]:
        """What it is directly a kind of, and a combination's ingredients."""
        return [Concept(self.store, row) for row in dict.fromkeys(self.store.parents[self.row])]

    def is_a(self, id: str) -> bool:
        """Whether it is in the set of `id`, which holds that concept itself."""
        return not self.store.ancestors(self.row).isdisjoint(self.store.rows(id))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Concept) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"Concept({self.id!r}, {self.name!r})"

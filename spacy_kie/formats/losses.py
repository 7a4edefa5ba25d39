"""A tally of what a reader or a writer could not keep."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from .records import Record
from .spans import attributes_of

_SHOWN = 5
# Every format keeps these, or has no need to.
_DOCUMENT = frozenset(["id", "text", "entities", "relations", "format", "unlabelled"])
_ENTITY, _RELATION = (
    frozenset(["start", "end", "label", "text"]),
    frozenset(["head", "tail", "label"]),
)


class Losses:
    """Reasons and places name no words of a text."""

    def __init__(self) -> None:
        self.places: dict[str, list[str]] = defaultdict(list)

    def add(self, place: str, reason: str) -> None:
        self.places[reason].append(place)

    def add_fields(
        self,
        record: Record,
        of_document: Collection[str] = (),
        of_entity: Collection[str] = (),
        of_relation: Collection[str] = (),
        attributes: bool = False,
        keeps_null: bool = False,
    ) -> None:
        """Count each field of a record that holds something, and is not among those kept."""
        for kind, items, kept in (
            ("document", [record], _DOCUMENT.union(of_document)),
            ("entity", record["entities"], _ENTITY.union(of_entity)),
            ("relation", record["relations"], _RELATION.union(of_relation)),
        ):
            for index, item in enumerate(items):
                place = str(record["id"]) if item is record else item_place(record, kind, index)
                plain = dict(attributes_of(item)) if attributes and item is not record else {}
                if item.get("concept", "") is None and "concept" in kept and not keeps_null:
                    self.add(place, "the format cannot say that no concept fits")
                for name in sorted(item.keys() - kept - plain.keys()):
                    if item[name] and (name, item[name]) != ("status", "current"):
                        self.add(place, f"the format has no place for the {kind} field {name!r}")

    def summary(self) -> Iterator[str]:
        for reason, places in self.places.items():
            rest = f" and {len(places) - _SHOWN:,} more" if len(places) > _SHOWN else ""
            yield f"Not kept ({len(places):,}): {reason}, at {', '.join(places[:_SHOWN])}{rest}"


def item_place(record: Record, kind: str, index: int) -> str:
    return f"{record['id']} ({kind} {index})"

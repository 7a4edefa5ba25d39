"""A site's own table of aliases to add or block, laid over the base."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..errors import KieError
from ..kb.names import Match
from ..kb.sources.table import ID_HEADINGS, listed
from ..kb.store import Store
from ..kb.words import name_hash, name_words
from ..tables import read_table

ANY_LABEL = "*"
_COLUMNS = {
    "alias": ("aliases", "term", "mention", "text"),
    "id": ID_HEADINGS,
    "action": ("actions", "operation"),
    "label": ("labels",),
}


class Rule(NamedTuple):
    place: str
    alias: str
    id: str  # empty in a block of all the alias's concepts
    blocks: bool
    label: str


def read_rules(path: Path) -> list[Rule]:
    if not path.is_file():
        raise KieError(f"There is no table of aliases at {path}. Check the path.")
    rules = []
    for place, row in read_table(path, _COLUMNS, ["alias"]):
        action = row["action"].lower() or "add"
        if action not in ("add", "block") or not name_words(row["alias"]):
            raise KieError(f"{place}: a row needs an alias, and its action is add or block.")
        if action == "add" and not row["id"]:
            raise KieError(f"{place}: give the alias an id, or the action block.")
        rules += [
            Rule(place, alias, row["id"], action == "block", row["label"].upper())
            for alias in listed(row["alias"])
        ]
    return rules


class SiteAliases:
    def __init__(self, rules: Iterable[Rule], store: Store):
        self._rules: dict[int, list[tuple[Rule, list[int]]]] = defaultdict(list)
        for rule in rules:
            rows = store.find(rule.id) if rule.id else []
            if rule.id and not rows:
                raise KieError(f"{rule.place}: the knowledge base has no concept {rule.id!r}.")
            self._rules[name_hash(rule.alias)].append((rule, rows))

    def __contains__(self, bag: int) -> bool:
        return bag in self._rules

    def _applying(self, bag: int, label: str) -> list[tuple[Rule, list[int]]]:
        rules = self._rules.get(bag, ())
        return [r for r in rules if label == ANY_LABEL or r[0].label in ("", label.upper())]

    def added(self, bag: int, label: str) -> list[Match]:
        adding = (rows[0] for rule, rows in self._applying(bag, label) if not rule.blocks)
        return [Match(row, 0, 1, label) for row in adding]

    def blocks(self, bag: int, label: str, concept: int) -> bool:
        rules = self._applying(bag, label)
        if any(not rule.blocks and concept in rows for rule, rows in rules):
            return False
        return any(rule.blocks and (not rows or concept in rows) for rule, rows in rules)

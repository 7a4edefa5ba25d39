"""Results as plain tables for a terminal."""

from collections.abc import Sequence
from typing import Any

from ..formats.records import Record

_MAX_CELL = 48


def printable(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    # A note's control characters must not reach the terminal as commands.
    text = " ".join(("-" if value is None else str(value)).split())
    return "".join(character if character.isprintable() else "?" for character in text)


def format_table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    cells = [[printable(value) for value in row] for row in (header, *rows)]
    widths = [min(_MAX_CELL, max(map(len, column))) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in cells)


def _concept_cell(concept: dict[str, Any] | None) -> str | None:
    if concept is None:
        return None
    return f"{concept['name']} ({concept['id']}{', backed off' if concept['backed_off'] else ''})"


def format_record(record: Record) -> str:
    entities = record["entities"]
    columns = ("text", "label", "assertion", "status", "section")
    rows = [[entity[column] for column in columns] for entity in entities]
    for row, entity in zip(rows, entities, strict=True):
        if entity["negated"] and entity["assertion"] != "absent":
            row[2] = f"{row[2]}, negated"
        if "concept" in entity:
            row.append(_concept_cell(entity["concept"]))
    header = (*columns, "concept") if rows and "concept" in entities[0] else columns
    parts = [
        f"{printable(record['id'])}\n",
        format_table(header, rows) if rows else "No entities.\n",
    ]
    if relations := [
        (
            entities[r["head"]]["text"],
            r["label"],
            entities[r["tail"]]["text"],
            r["assertion"],
            r["score"],
        )
        for r in record["relations"]
    ]:
        parts.append(format_table(("head", "relation", "tail", "assertion", "score"), relations))
    return "\n".join(parts) + "\n"

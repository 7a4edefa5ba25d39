"""PubTator's titles, abstracts and linked mentions, as records."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import KieError
from ..files import open_text
from .jsonl import numbered_lines
from .records import Record


def read_pubtator(path: Path, prefix: str = "") -> Iterator[Record]:
    """`prefix` goes before each concept's id. Relations, which join concepts, are left out."""
    records: dict[str, Record] = {}
    with open_text(path) as file:
        for place, line in numbered_lines(file, str(path)):
            id, kind, text = (*line.split("|", 2), "", "")[:3]
            cells = line.split("\t")
            if kind in ("t", "a") and "\t" not in id:
                record = records.setdefault(
                    id, {"id": id, "text": "", "entities": [], "relations": []}
                )
                record["text"] += text if kind == "t" else f" {text}"
            elif cells[0] not in records or len(cells) < 4:
                raise KieError(f"{place}: not a PubTator line of a document that has a title.")
            elif cells[1].isdigit():
                _, start, end, text, label, ids = (*cells, "", "")[:6]
                record = records[cells[0]]
                if not end.isdigit() or record["text"][int(start) : int(end)] != text:
                    raise KieError(f"{place}: the offsets do not cover the mention's text.")
                concept = "|".join(prefix + id for id in ids.split("|") if id not in ("", "-1"))
                entity = {"start": int(start), "end": int(end), "label": label}
                record["entities"].append(entity | ({"concept": concept} if concept else {}))
    yield from records.values()

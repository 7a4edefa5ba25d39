"""PubTator: titles and abstracts, linked mentions, and relations between concepts."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import KieError
from .folders import lines_of, write_text
from .losses import Losses, item_place
from .records import Record
from .spans import MISQUOTED, add_concepts, concept_ids, covers, join_ids, new_record, split_ids

TEXT_LINE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)
_BREAKS = re.compile("[\t\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")


def read_pubtator(path: Path, encoding: str, losses: Losses) -> Iterator[Record]:
    records: dict[str, Record] = {}
    for place, line in lines_of(path, encoding):
        cells = [cell.strip() for cell in line.split("\t")]
        if match := TEXT_LINE.fullmatch(line):
            id, kind, text = match.groups()
            if kind == "t" and id in records:
                raise KieError(f"{place}: an earlier document has the same id. Change one.")
            _add_passage(records.setdefault(id, new_record(id, "") | {"passages": []}), kind, text)
        elif cells[0] not in records or len(cells) < 4:
            losses.add(place, "a line is not PubTator's, or its document has no title")
        elif cells[1].isdecimal():
            _add_mention(records[cells[0]], cells, place, losses)
        elif not cells[1][:1].isalpha() or any(cells[5:]):
            losses.add(place, "a line is neither a mention, with whole offsets, nor a relation")
        else:
            relation = dict(zip(("label", "head", "tail", "novel"), cells[1:], strict=False))
            records[cells[0]].setdefault("concept_relations", []).append(relation)
    if not records:
        raise KieError(f"{path} is not PubTator: it has no line like ID|t|Title.")
    yield from records.values()


def _add_passage(record: Record, kind: str, text: str) -> None:
    if text or kind == "t":
        record["text"] += text if kind == "t" else f" {text}"
        end, name = len(record["text"]), "title" if kind == "t" else "abstract"
        record["passages"].append({"start": end - len(text), "end": end, "type": name})


def _add_mention(record: Record, cells: list[str], place: str, losses: Losses) -> None:
    _, start, end, quoted, label, ids, *rest = (*cells, "", "")
    if not (end.isdecimal() and label and covers(record["text"], [(int(start), int(end))], quoted)):
        return losses.add(place, MISQUOTED if label else "a mention has no type")
    record["entities"].append({"start": int(start), "end": int(end), "label": label})
    add_concepts(record["entities"][-1], split_ids(ids))
    if any(rest):
        losses.add(place, "a composite mention keeps its ids, but not the words of each")


def write_pubtator(records: Iterable[Record], path: Path, losses: Losses) -> None:
    ids: set[str] = set()
    blocks = []
    for record in records:
        id = re.sub(r"[|\s]", "_", str(record["id"]))
        id = f"{id}-{len(ids)}" if id in ids else id
        ids.add(id)
        blocks.append("".join(f"{id}{line}\n" for line in _lines(record, losses)) + "\n")
    write_text(path, "".join(blocks))


def _lines(record: Record, losses: Losses) -> Iterator[str]:
    """Each without the id that begins it."""
    passages = record.get("passages", [])
    is_abstract = [passage.get("type") for passage in passages] in (
        ["title"],
        ["title", "abstract"],
    )
    losses.add_fields(record, ["concept_relations", *["passages"] * is_abstract], ["concept"])
    text, count = _BREAKS.subn(" ", record["text"])
    if count:
        losses.add(str(record["id"]), "line breaks and tabs of a text became spaces")
    stop = re.search(r"(?<=[.?!]) (?=.)", text)
    cut = passages[0]["end"] if is_abstract else stop.start() if stop else len(text)
    cut = cut if text[cut : cut + 1] == " " else len(text)
    yield from (f"|t|{text[:cut]}", f"|a|{text[cut + 1 :]}")
    ids = [join_ids(concept_ids(entity)) for entity in record["entities"]]
    for entity, id in zip(record["entities"], ids, strict=True):
        start, end = entity["start"], entity["end"]
        yield f"\t{start}\t{end}\t{text[start:end]}\t{entity['label']}\t{id or -1}"
    rows = [
        tuple(relation[key] for key in ("label", "head", "tail", "novel") if key in relation)
        for relation in record.get("concept_relations", ())
    ]
    for index, relation in enumerate(record["relations"]):
        row = (relation["label"], ids[relation["head"]], ids[relation["tail"]])
        fate = "now joins their concepts" if all(row) else "has an end with no concept to join"
        losses.add(item_place(record, "relation", index), f"a relation between mentions {fate}")
        rows += [row] if all(row) and row not in rows else []
    yield from ("".join(f"\t{cell}" for cell in row) for row in rows)

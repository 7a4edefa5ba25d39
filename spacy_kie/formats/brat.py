"""brat's stand-off files: a .txt and an .ann for each document."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise, product
from pathlib import Path
from typing import Any

from .folders import files_in, lines_of, read_text, with_file_names, write_text
from .losses import Losses, item_place
from .records import Record
from .spans import (
    MISQUOTED,
    Fragments,
    add_concepts,
    attributes_of,
    concept_ids,
    covers,
    fragments_of,
    new_entity,
    new_record,
    set_attribute,
)

_SPAN = re.compile(r"(T\S*)\s+(\S+) (\d+ \d+(?:; ?\d+ \d+)*)\s(.*)", re.DOTALL)
_LINE = re.compile(r"[^\s][^\n\r\t\x0b\x0c\x1c-\x1e\x85\u2028\u2029]*(?<!\s)")
_NO_DATABASE = "id"  # brat wants one before the colon of every id
_OUR_VALUES = {
    "assertion": "present absent possible conditional hypothetical other_person",
    "status": "current past planned allergy",
}
_UNREADABLE, _DANGLING = "a line is not brat's", "an annotation points to one that is not there"


def read_brat(path: Path, encoding: str, losses: Losses) -> Iterator[Record]:
    folder = path if path.is_dir() else path.parent
    texts = {str(file.with_suffix("")).lower(): file for file in files_in(folder, ".txt")}
    for file in files_in(path, ".ann"):
        exact, text = file.with_suffix(".txt"), texts.pop(str(file.with_suffix("")).lower(), None)
        if not (text := exact if exact.is_file() else text):
            losses.add(str(file), "an .ann file has no .txt file beside it")
            continue
        id = file.relative_to(folder).with_suffix("").as_posix()
        document = _Document(new_record(id, read_text(text, encoding)), losses)
        yield document.read(list(lines_of(file, encoding)))
    for text in texts.values() if path.is_dir() else ():
        losses.add(str(text), "a .txt file has no .ann file beside it")


def _countings(text: str) -> Iterator[Callable[[int], int]]:
    """From an offset in a file to one in its text. Tools count a CRLF, an emoji or a BOM apart."""
    yield lambda offset: offset
    for crlf, wide, mark in product((1, 0), (1, 2), (0, 1)):
        widths = (
            crlf if a + b == "\r\n" else wide if a > "\uffff" else 1
            for a, b in pairwise(text + " ")
        )
        places = list(enumerate(accumulate(widths, initial=mark)))
        indices = {offset: index for index, offset in reversed(places)}
        yield defaultdict(lambda: -1, indices).__getitem__


class _Document:
    def __init__(self, record: Record, losses: Losses):
        self.record, self.losses = record, losses
        self.entities: dict[str, int] = {}  # under the ids of spans, and of the events on them
        self.relations: dict[str, Record] = {}
        self.shared_triggers: set[str] = set()

    def read(self, lines: Sequence[tuple[str, str]]) -> Record:
        self._read_spans([(place, line) for place, line in lines if line[0] == "T"])
        others = [(place, line) for place, line in lines if line[0] != "T"]
        events = defaultdict(list)
        for _, line in others:
            event = re.match(r"(E\S*)\s+\S+:(\S+)", line)
            if event and event[2] in self.entities:
                self.entities[event[1]] = self.entities[event[2]]
                events[event[2]].append(event[1])
        self.shared_triggers = {id for ids in events.values() if len(ids) > 1 for id in ids}
        # Relations first, since attributes and notes may be about them.
        for place, line in sorted(others, key=lambda item: item[1][0] not in "ER*"):
            try:
                self._read_line(place, line)
            except KeyError:
                self.losses.add(place, _DANGLING)
            except ValueError:
                self.losses.add(place, _UNREADABLE)
        return self.record

    def _read_spans(self, lines: Sequence[tuple[str, str]]) -> None:
        text, spans = self.record["text"], []
        for place, line in lines:
            if match := _SPAN.fullmatch(line):
                numbers = list(map(int, re.findall(r"\d+", match[3])))
                spans.append((place, match, list(zip(numbers[::2], numbers[1::2], strict=True))))
            else:
                self.losses.add(place, _UNREADABLE)
        best: list[Fragments] = [[] for _ in spans]
        for count in _countings(text):
            moved = [[(count(a), count(b)) for a, b in fragments] for *_, fragments in spans]
            checked: list[Fragments] = [
                fragments if covers(text, fragments, match[4]) else []
                for fragments, (_, match, _) in zip(moved, spans, strict=True)
            ]
            best = max(best, checked, key=lambda found: sum(map(bool, found)))
            if all(best):
                break
        for (place, match, _), found in zip(spans, best, strict=True):
            if not found or match[1] in self.entities:
                self.losses.add(place, "two spans have one id" if found else MISQUOTED)
                continue
            self.entities[match[1]] = len(self.record["entities"])
            self.record["entities"].append(new_entity(text, found, match[2]))

    def _relate(self, head: str, tail: str, label: str) -> Record:
        relation = {"head": self.entities[head], "tail": self.entities[tail], "label": label}
        self.record["relations"].append(relation)
        return relation

    def _item(self, id: str) -> Record:
        return self.relations.get(id) or self.record["entities"][self.entities[id]]

    def _read_line(self, place: str, line: str) -> None:
        id, rest = line.split(None, 1)
        fields, _, comment = rest.partition("\t")
        label, *arguments = fields.split()
        if id[0] == "R":
            (first, head), (second, tail) = (argument.split(":") for argument in arguments)
            if (first, second) == ("Arg2", "Arg1"):
                head, tail = tail, head
            self.relations[id] = self._relate(head, tail, label)
            if {first, second} != {"Arg1", "Arg2"}:
                self.relations[id]["roles"] = [first, second]
        elif id[0] == "E":
            if id not in self.entities:
                raise KeyError
            for role, argument in (argument.split(":") for argument in arguments):
                if argument in self.entities:
                    self._relate(id, argument, role)
                else:
                    self.losses.add(place, _DANGLING)
        elif id[0] == "*":
            for head, tail in pairwise(arguments):
                self._relate(head, tail, label)
        elif id[0] in "AM":
            target, *value = arguments
            self._set(place, target, label, " ".join([*value, *comment.split()]) or True)
        elif id[0] == "#":
            (target,) = arguments
            self._set(place, target, "annotator_note", comment)
        elif id[0] == "N":
            target, concept = arguments
            concept = concept.removeprefix("Referent:").removeprefix(f"{_NO_DATABASE}:")
            add_concepts(self._item(target.removeprefix("Annotation:")), [concept])
        else:
            raise ValueError

    def _set(self, place: str, id: str, name: str, value: Any) -> None:
        if id in self.shared_triggers:
            self.losses.add(place, "an attribute is of one of several events on one span")
        elif reason := set_attribute(self._item(id), name, value):
            self.losses.add(place, reason)


def write_brat(records: Iterable[Record], folder: Path, losses: Losses) -> None:
    scheme = _Scheme()
    for name, record in with_file_names(records, losses):
        kept = ("fragments", "concept", "annotator_note")
        losses.add_fields(record, (), kept, ("roles", "annotator_note"), attributes=True)
        write_text(folder / f"{name}.txt", record["text"])
        lines = _Annotations(record, scheme, losses).lines()
        write_text(folder / f"{name}.ann", "".join(line + "\n" for line in lines))
    write_text(folder / "annotation.conf", scheme.text())


class _Scheme:
    """What the annotations use, so that brat opens them for correcting."""

    def __init__(self) -> None:
        self.entities: set[str] = set()
        self.relations: set[str] = {"<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"}
        self.attributes: dict[str, set[str]] = defaultdict(set)

    def text(self) -> str:
        attributes = [
            f"{name}\tArg:<ANY>" + (f", Value:{'|'.join(sorted(values))}" if values else "")
            for name, values in sorted(self.attributes.items())
        ]
        lines = ["[entities]", *sorted(self.entities), "[relations]", *sorted(self.relations)]
        return "\n".join([*lines, "[events]", "[attributes]", *attributes, ""])


class _Annotations:
    def __init__(self, record: Record, scheme: _Scheme, losses: Losses):
        self.record, self.scheme, self.losses = record, scheme, losses
        self._counts: dict[str, int] = defaultdict(int)

    def _id(self, letter: str) -> str:
        self._counts[letter] += 1
        return f"{letter}{self._counts[letter]}"

    def _word(self, value: Any, place: str) -> str:
        word = re.sub(r"\s", "_", str(value)) or "_"
        if word != value:
            self.losses.add(place, "a name or a value became one word of text")
        return word

    def lines(self) -> Iterator[str]:
        text = self.record["text"]
        for index, entity in enumerate(self.record["entities"]):
            id, place = self._id("T"), item_place(self.record, "entity", index)
            label = self._word(entity["label"], place)
            self.scheme.entities.add(label)
            parts = [part for a, b in fragments_of(entity) for part in _LINE.finditer(text, a, b)]
            offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
            yield f"{id}\t{label} {offsets}\t{' '.join(part[0] for part in parts)}"
            yield from self._about(id, entity, place)
            for concept in concept_ids(entity):
                concept = concept if ":" in concept else f"{_NO_DATABASE}:{concept}"
                yield f"{self._id('N')}\tReference {id} {self._word(concept, place)}\t{label}"
        for index, relation in enumerate(self.record["relations"]):
            id, place = self._id("R"), item_place(self.record, "relation", index)
            label = self._word(relation["label"], place)
            first, second = (self._word(r, place) for r in relation.get("roles", ["Arg1", "Arg2"]))
            self.scheme.relations.add(f"{label}\t{first}:<ENTITY>, {second}:<ENTITY>")
            yield f"{id}\t{label} {first}:T{relation['head'] + 1} {second}:T{relation['tail'] + 1}"
            yield from self._about(id, relation, place)

    def _about(self, id: str, item: Record, place: str) -> Iterator[str]:
        for name, value in attributes_of(item):
            if value is not False:
                name = self._word(name, place)
                values = [] if value is True else [self._word(value, place)]
                self.scheme.attributes[name].update(values, _OUR_VALUES.get(name, "").split())
                yield f"{self._id('A')}\t{' '.join([name, id, *values])}"
        if note := item.get("annotator_note"):
            yield f"{self._id('#')}\tAnnotatorNotes {id}\t{' '.join(str(note).splitlines())}"

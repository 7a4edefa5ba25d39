"""The 2010 i2b2/VA challenge's files: a tokenised text, with .con, .ast and .rel beside it."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

from ..errors import KieError
from .folders import files_in, lines_of, read_text, with_file_names, write_text
from .losses import Losses, item_place
from .records import Record
from .spans import MISQUOTED, new_record, set_attribute, squeezed

_CONCEPT = r'c="(.*?)" (\d+):(\d+) (\d+):(\d+)'
_LINES = {
    ".con": re.compile(rf'{_CONCEPT}\|\|t="([^"]*)"'),
    ".ast": re.compile(rf'{_CONCEPT}\|\|t="([^"]*)"\|\|a="([^"]*)"'),
    ".rel": re.compile(rf'{_CONCEPT}\|\|r="(.*?)"\|\|{_CONCEPT}'),
}
_FOLDERS = {".txt": "txt", ".con": "concept", ".ast": "ast", ".rel": "rel"}
_LABELS = {label: label.upper() for label in ("problem", "treatment", "test")}
_ASSERTIONS = {"other_person": "associated_with_someone_else"}
# Tools differ on whether leading or doubled spaces make empty tokens.
_TOKENS = [re.compile(pattern) for pattern in (r"\S+", r"^(?=\s)|\S+", r"(?:^|(?<= ))\S*")]


def read_i2b2(path: Path, encoding: str, losses: Losses) -> Iterator[Record]:
    """Files are paired by their stems, wherever in the folder they lie."""
    documents: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    if not path.is_dir():
        raise KieError(f"{path}: name the folder that holds i2b2's texts and their annotations.")
    for file in files_in(path, *_FOLDERS):
        documents[file.stem][file.suffix.lower()].append(file)
    for id, files in sorted(documents.items()):
        texts = files.pop(".txt", [])
        if not files:
            if "unannotated" not in texts[0].parts:
                losses.add(str(texts[0]), "a text has no annotation files")
        elif not texts:
            losses.add(str(next(iter(files.values()))[0]), "an annotation file has no text")
        elif len({text.read_bytes() for text in texts}) > 1:
            raise KieError(f"{texts[0]} and {texts[1]} differ, but have one name. Rename one.")
        else:
            document = _Document(new_record(id, read_text(texts[0], encoding)), losses)
            for suffix in _LINES:
                for file in files[suffix]:
                    for place, line in lines_of(file, encoding):
                        document.read_line(place, suffix, line.strip())
            yield document.sorted_record()


class _Document:
    def __init__(self, record: Record, losses: Losses):
        self.record, self.losses = record, losses
        self.lines = record["text"].split("\n")
        self.starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))
        self.entities: dict[tuple[int, int], dict[str, Record]] = defaultdict(dict)
        self.relations: set[tuple[tuple[int, int], tuple[int, int], str]] = set()

    def _token(self, pattern: re.Pattern[str], line: int, token: int) -> tuple[int, int]:
        found = list(pattern.finditer(self.lines[line - 1]))[token]
        return self.starts[line - 1] + found.start(), self.starts[line - 1] + found.end()

    def _locate(self, quoted: str, *numbers: str) -> tuple[int, int] | None:
        first_line, first, last_line, last = map(int, numbers)
        for pattern in _TOKENS if first_line else ():
            try:
                start = self._token(pattern, first_line, first)[0]
                end = self._token(pattern, last_line, last)[1]
            except IndexError:
                continue
            covered = self.record["text"][start:end]
            is_whole = covered and covered == covered.strip()
            if is_whole and squeezed(covered.lower()) == squeezed(quoted.lower()):
                return start, end
        return None

    def read_line(self, place: str, suffix: str, line: str) -> None:
        if not (match := _LINES[suffix].fullmatch(line)):
            return self.losses.add(place, f"a line is not one of a {suffix} file")
        label, *rest = match.groups()[5:]
        span = self._locate(*match.groups()[:5])
        other = self._locate(*rest) if suffix == ".rel" else span
        if not span or not other:
            self.losses.add(place, MISQUOTED)
        elif suffix != ".rel":
            label = _LABELS.get(label.lower(), label)
            new = {"start": span[0], "end": span[1], "label": label}
            entity = self.entities[span].setdefault(label, new)
            if rest and (reason := set_attribute(entity, "assertion", rest[0])):
                self.losses.add(place, reason)
        elif span in self.entities and other in self.entities:
            self.relations.add((span, other, label))
            if len(self.entities[span]) + len(self.entities[other]) > 2:
                self.losses.add(place, "a relation's end has two types, and the first was taken")
        else:
            self.losses.add(place, "a relation has an end that is no concept")

    def sorted_record(self) -> Record:
        indices = {}
        for span, by_label in sorted(self.entities.items()):
            indices[span] = len(self.record["entities"])
            self.record["entities"] += by_label.values()
        self.record["relations"] = [
            {"head": indices[head], "tail": indices[tail], "label": label}
            for head, tail, label in sorted(self.relations)
        ]
        return self.record


def write_i2b2(records: Iterable[Record], folder: Path, losses: Losses) -> None:
    labels = {ours: theirs for theirs, ours in _LABELS.items()}
    for name, record in with_file_names(records, losses):
        absent = all(e.get("assertion") == "absent" for e in record["entities"] if e.get("negated"))
        losses.add_fields(record, of_entity=["assertion", *["negated"] * absent])
        text, concepts = _tokenised(record, losses)
        files = {".txt": text, ".con": "", ".ast": "", ".rel": ""}
        for concept, entity in zip(concepts, record["entities"], strict=True):
            line = f'{concept}||t="{labels.get(entity["label"], entity["label"])}"'
            files[".con"] += f"{line}\n"
            if assertion := entity.get("assertion"):
                files[".ast"] += f'{line}||a="{_ASSERTIONS.get(assertion, assertion)}"\n'
        for relation in record["relations"]:
            head, tail = concepts[relation["head"]], concepts[relation["tail"]]
            files[".rel"] += f'{head}||r="{relation["label"]}"||{tail}\n'
        for suffix, content in files.items():
            write_text(folder / _FOLDERS[suffix] / f"{name}{suffix}", content)


def _tokenised(record: Record, losses: Losses) -> tuple[str, list[str]]:
    """The text with a space at each entity's edges, and each entity as i2b2 writes it."""
    text, cuts = record["text"], set()
    for index, entity in enumerate(record["entities"]):
        for edge in (entity["start"], entity["end"]):
            if edge and len(text[edge - 1 : edge + 1].strip()) == 2 and edge not in cuts:
                cuts.add(edge)
                losses.add(
                    item_place(record, "entity", index), "the text got a space beside a span"
                )
    edges = [0, *sorted(cuts), len(text)]
    spaced = " ".join(text[a:b] for a, b in zip(edges, edges[1:], strict=False))
    # A token is found by the number of visible characters before it, which spacing does not alter.
    tokens = [
        (f"{number}:{index}", len(token))
        for number, line in enumerate(spaced.split("\n"), 1)
        for index, token in enumerate(line.split())
    ]
    ends = list(accumulate(length for _, length in tokens))
    visible = list(accumulate((not character.isspace() for character in text), initial=0))
    concepts = []
    for entity in record["entities"]:
        start, end = entity["start"], entity["end"]
        first, last = (tokens[bisect_right(ends, n)][0] for n in (visible[start], visible[end] - 1))
        concepts.append(f'c="{" ".join(text[start:end].lower().split())}" {first} {last}')
    return spaced, concepts

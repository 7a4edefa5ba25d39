"""Read notes from text files, JSON Lines, folders of those, and standard input."""

import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..errors import KieError
from ..files import decoding, open_text, suffix_of, visible_files
from .jsonl import numbered_lines, parse_line

STDIN = Path("-")
_TEXT = (".txt", ".text", ".md", "")
_JSON_LINES = (".jsonl", ".ndjson", ".json")
# Read as one note, these would give results that look right and are not.
_UNSUPPORTED = (
    *(".csv", ".tsv", ".xls", ".xlsx", ".parquet"),
    *(".pdf", ".doc", ".docx", ".rtf", ".xml", ".html", ".zip"),
)


class Note(NamedTuple):
    id: Any
    text: str


def find_note_files(inputs: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The files to read, and those in folders that are of no kind that we read."""
    files, skipped = [], []
    for path in inputs:
        if path.is_dir():
            inside = visible_files(path)
            notes = [file for file in inside if suffix_of(file) in _TEXT + _JSON_LINES]
            if not notes:
                raise KieError(f"{path} holds no .txt or .jsonl file.")
            files += notes
            skipped += sorted(set(inside) - set(notes))
        elif path != STDIN and not path.exists():
            raise KieError(f"There is no file or folder {path}. Check the path.")
        elif suffix_of(path) in _UNSUPPORTED:
            raise KieError(f'Cannot read {path}: save it as text, or as JSON Lines with a "text".')
        else:
            files.append(path)
    return list(dict.fromkeys(files)), skipped


def read_notes(files: Iterable[Path], encoding: str, max_length: int) -> Iterator[Note | KieError]:
    """Each note or, so that a run can go on, the error that kept it from being read."""
    for path in files:
        try:
            if path == STDIN:
                with decoding("stdin", encoding):
                    stream = io.TextIOWrapper(sys.stdin.buffer, encoding, newline="")
                    yield from _read(stream, "stdin", False, max_length)
            else:
                with open_text(path, encoding) as file:
                    yield from _read(file, str(path), suffix_of(path) in _JSON_LINES, max_length)
        except KieError as error:
            yield error
        except OSError as error:
            yield KieError(f"Cannot read {path}: {error.strerror}.")


def _read(file: IO[str], name: str, is_json: bool, max_length: int) -> Iterator[Note | KieError]:
    start = file.read(max_length + 1)
    if start[:200].count("\0") > max(4, len(start[:200]) // 3):
        raise KieError(f"{name} is binary or UTF-16: name its encoding with --encoding.")
    if is_json and re.match(r"\s*(?:\[|\{\s*\n)", start):
        raise KieError(f"{name} is one JSON value. Save it as JSON Lines: one object a line.")
    if not is_json and not re.match(r'\s*\{\s*"', start):
        yield _checked(Note(name, start), name, max_length)
        return
    lines = chain(io.StringIO(start + file.readline(), newline=""), file)
    for place, line in numbered_lines(lines, name):
        try:
            fields = parse_line(place, line)
            fields = {key.strip().lower(): value for key, value in fields.items()} | fields
            if not isinstance(fields.get("text"), str):
                raise KieError(f'{place}: there is no "text" string.')
            yield _checked(Note(fields.get("id", place), fields["text"]), place, max_length)
        except KieError as error:
            yield error


def _checked(note: Note, place: str, max_length: int) -> Note:
    if len(note.text) > max_length:
        raise KieError(
            f"{place}: the note is over the limit of {max_length:,} characters. Split it."
        )
    return note

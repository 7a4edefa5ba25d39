"""Formats that keep each document in files of its own."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..files import open_text, visible_files
from .losses import Losses
from .records import Record


def files_in(path: Path, *suffixes: str) -> list[Path]:
    """Less the copies that a Mac puts into an archive."""
    return [
        file
        for file in (visible_files(path) if path.is_dir() else filter(Path.is_file, [path]))
        if file.suffix.lower() in suffixes
        and not any(part.startswith("__MACOSX") for part in file.relative_to(path).parts)
    ]


def read_text(path: Path, encoding: str) -> str:
    with open_text(path, encoding) as file:
        return file.read()


def lines_of(path: Path, encoding: str) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its place. Its other white space stays."""
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path, encoding)), 1):
        if (line := line.lstrip("\ufeff")).strip():
            yield f"{path}:{number}", line


def with_file_names(records: Iterable[Record], losses: Losses) -> Iterator[tuple[str, Record]]:
    """A safe name from each id, distinct even where letter case is ignored."""
    taken: set[str] = set()
    for record in records:
        id = re.sub(r"(?i)\.txt$", "", str(record["id"]))
        stem = name = re.sub(r"[^\w\-.,&()+ ]", "_", id)[-120:].strip(". ") or "document"
        while name.lower() in taken:
            name = f"{stem}-{len(taken)}" if name == stem else f"{name}-"
        taken.add(name.lower())
        if name != id:
            losses.add(str(record["id"]), "an id was changed to make a file's name")
        yield name, record


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())

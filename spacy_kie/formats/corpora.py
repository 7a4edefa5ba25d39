"""Annotated corpora in any of our formats: telling which one, reading it and writing it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import KieError
from ..files import open_text, replacing, staged, suffix_of
from .bioc import read_bioc, write_bioc
from .brat import read_brat, write_brat
from .docbin import read_docbin, write_docbin
from .folders import files_in
from .i2b2 import read_i2b2, write_i2b2
from .jsonl import format_line
from .losses import Losses
from .pubtator import TEXT_LINE, read_pubtator, write_pubtator
from .records import Record, read_records

READERS: dict[str, Callable[[Path, str, Losses], Iterator[Record]]] = {
    "records": lambda path, encoding, _: read_records(path, encoding),
    "brat": read_brat,
    "i2b2": read_i2b2,
    "pubtator": read_pubtator,
    "bioc": read_bioc,
    "docbin": read_docbin,
}
_FILE_WRITERS = {"pubtator": write_pubtator, "bioc": write_bioc, "docbin": write_docbin}
_FOLDER_WRITERS = {"brat": write_brat, "i2b2": write_i2b2}
_SUFFIXES = {
    ".jsonl": "records",
    ".ann": "brat",
    ".con": "i2b2",
    ".ast": "i2b2",
    ".pubtator": "pubtator",
    ".xml": "bioc",
    ".json": "bioc",
    ".spacy": "docbin",
}


def _format_of_file(path: Path, encoding: str) -> str | None:
    if suffix_of(path) not in (".txt", ".tsv", ".json"):
        return _SUFFIXES.get(suffix_of(path))
    with open_text(path, encoding) as file:
        opening = file.read(2000).lstrip()
    if suffix_of(path) != ".json":
        return "pubtator" if any(map(TEXT_LINE.match, opening.split("\n")[:5])) else None
    return "bioc" if re.search(r'(?<!\\)"documents"\s*:', opening) else None


def is_corpus_file(path: Path, encoding: str) -> bool:
    """JSON counts only if it is BioC, since scores are written as JSON too."""
    if suffix_of(path) == ".json" and path.is_file():
        return _format_of_file(path, encoding) == "bioc"
    return suffix_of(path) in {".txt", ".tsv", ".rel", *_SUFFIXES}


def find_sources(
    path: Path, encoding: str, format: str | None, losses: Losses
) -> tuple[str, list[Path]]:
    """The format of a file or a folder, and the paths to give to its reader."""
    path.stat()
    if not path.is_dir():
        found = format or _format_of_file(path, encoding)
        if not found:
            raise KieError(f"Cannot tell the format of {path}. Name it: {', '.join(READERS)}.")
        return found, [path]
    files = files_in(path, ".gz", ".txt", ".tsv", *_SUFFIXES)
    has_stand_off = any(_SUFFIXES.get(suffix_of(file)) in _FOLDER_WRITERS for file in files)
    by_format = defaultdict(list)
    for file in files:
        if not (has_stand_off and suffix_of(file) == ".txt"):
            by_format[_format_of_file(file, encoding)].append(file)
    formats = [format] if format else sorted(filter(None, by_format))
    if len(formats) != 1:
        held = f"holds {' and '.join(formats)} files" if formats else "holds no annotations"
        raise KieError(
            f"{path} {held}. Keep one format, or name it: {', '.join(formats or READERS)}."
        )
    (format,) = formats
    if format in _FOLDER_WRITERS:
        return format, [path]
    for file in by_format[None]:
        losses.add(str(file), f"a file does not look like {format}")
    return format, by_format[format]


def read_corpus(
    path: Path, losses: Losses, encoding: str = "utf-8-sig", format: str | None = None
) -> list[Record]:
    if format not in (None, *READERS):
        raise KieError(f"There is no format {format!r}. Choose from: {', '.join(READERS)}.")
    format, sources = find_sources(path, encoding, format, losses)
    records = [record for source in sources for record in READERS[format](source, encoding, losses)]
    if format != "records" and not any("status" in e for r in records for e in r["entities"]):
        # Else each entity would count as current, and teach that of a stopped drug.
        records = [record | {"unlabelled": ["status"]} for record in records]
    return records


def read_gold_records(
    path: Path, report: Callable[[str], object], encoding: str = "utf-8-sig"
) -> list[Record]:
    """For training and scoring, where records come first: a file of them may have any name."""
    if path.is_dir():
        suffixes = set(map(suffix_of, path.rglob("*")))
        is_records = ".jsonl" in suffixes and suffixes.isdisjoint([".ann", ".con"])
    else:
        is_records = not path.is_file() or _format_of_file(path, encoding) in (None, "records")
    if is_records:
        return list(read_records(path, encoding))
    losses = Losses()
    records = read_corpus(path, losses, encoding)
    for line in losses.summary():
        report(line)
    return records


def write_corpus(
    records: Iterable[Record], path: Path, losses: Losses, format: str | None = None
) -> str:
    """Whole or not at all. Gives the format, which by default follows the name of `path`."""
    by_name = "pubtator" if ".pubtator" in path.name.lower() else None if path.suffix else "brat"
    format = format or _SUFFIXES.get(path.suffix.lower(), by_name)
    if path.suffix.lower() == ".gz":
        raise KieError(f"{path}: the output is not compressed, so leave out .gz.")
    if format is None:
        raise KieError(
            f"End the name of {path} in .jsonl, .xml, .json, .pubtator or .spacy, or use --to."
        )
    if format in _FOLDER_WRITERS:
        if path.exists() and (not path.is_dir() or any(path.iterdir()) or path.samefile(".")):
            raise KieError(f"{path} exists. Name a new folder for the {format} files.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as scratch:
            folder = Path(scratch, "corpus")
            folder.mkdir(0o700)
            _FOLDER_WRITERS[format](records, folder, losses)
            folder.replace(path)
    elif path.is_dir():
        raise KieError(f"{path} is a folder. Name a file to write.")
    elif format == "records":
        with replacing(path) as file:
            file.writelines(map(format_line, records))
    else:
        with staged(path, 0o600) as scratch:
            _FILE_WRITERS[format](records, scratch, losses)
    return format

"""Join our stand-off labels to the public texts that they describe."""

import csv
import hashlib
import re
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Literal

from ..errors import KieError
from ..files import open_text, replacing
from ..formats.corpora import read_corpus
from ..formats.jsonl import format_line, read_objects
from ..formats.losses import Losses
from ..formats.records import record_files

Texts = Iterator[tuple[str, str]]


def _restore_line_breaks(text: str) -> str:
    """MTSamples was published with commas in place of its line breaks."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "\0", text.strip())
    text = re.sub(r":[ ]*,[ ]*", lambda match: ":\n" if match[0] == ":," else ":  ", text)
    text = re.sub(r"[ ]*,+(?=[^\s,])", "\n", text)
    text = re.sub(r"(?<=\.)[ ]*,[ ]+(?=[A-Z][a-z]+ |[A-Z]{3})", "  ", text)
    return text.replace("\0", ",").strip(" ,\n")


def _mtsamples(folder: Path) -> Texts:
    import rdata

    with warnings.catch_warnings(action="ignore"):  # about R classes that we do not need
        table = rdata.read_rda(folder / "mtsamples.rda", default_encoding="utf-8")["mtsamples"]
    for id, text in zip(table["note_id"], table["transcription"], strict=True):
        if isinstance(text, str):
            yield str(int(id)), _restore_line_breaks(text)


def _aci_bench(folder: Path) -> Texts:
    for path in folder.glob("*.csv"):
        with open_text(path) as file:
            yield from ((r["encounter_id"], r["note"]) for r in csv.DictReader(file) if "note" in r)


def _maccrobat(folder: Path) -> Texts:
    for path in folder.glob("*.txt"):
        yield path.stem, path.read_bytes().decode()


def _phee(folder: Path) -> Texts:
    for path in folder.glob("*.json"):
        yield from ((row["id"], row["context"]) for _, row in read_objects(path))


def _bc5cdr(folder: Path) -> Texts:
    for path in folder.glob("*.txt"):
        yield from ((record["id"], record["text"]) for record in read_corpus(path, Losses()))


def _first_column(quoting: Literal[0, 3], folder: Path) -> Texts:
    """Tokenised sentences, each under its file's place in the folder and its row."""
    for number, path in enumerate(sorted(folder.iterdir())):
        with open_text(path) as file:
            for index, row in enumerate(csv.reader(file, delimiter="\t", quoting=quoting)):
                yield f"{number}:{index}", row[0].replace("-LRB-", "(").replace("-RRB-", ")")


_SOURCES: dict[str, Callable[[Path], Texts]] = {
    "mtsamples": _mtsamples,
    "aci-bench": _aci_bench,
    "maccrobat": _maccrobat,
    "phee": _phee,
    "bc5cdr": _bc5cdr,
    "oie2016": partial(_first_column, csv.QUOTE_NONE),
    "imojie-sample": partial(_first_column, csv.QUOTE_NONE),
    "cycleoie-examples": partial(_first_column, csv.QUOTE_MINIMAL),
}


def join_corpus(labels: Path, assets: Path, output: Path) -> None:
    """Write one file of whole records for each folder in `labels`."""

    @cache
    def texts(source: str) -> dict[str, str]:
        if not (assets / source).is_dir():
            raise KieError(f"{assets / source} is missing: run `spacy project run fetch` first.")
        return dict(_SOURCES[source](assets / source))

    for split in sorted(path for path in labels.iterdir() if path.is_dir()):
        with replacing(output / f"{split.name}.jsonl") as joined:
            for place, record in chain.from_iterable(map(read_objects, record_files(split))):
                if "text" not in record:
                    source = record["source"]
                    whole = texts(source).get(record["source_id"], "")
                    text = whole[record["start"] : record["end"]]
                    if hashlib.sha1(text.encode()).hexdigest()[:10] != record["sha1"]:
                        raise KieError(f"{place}: the text in {source} is not the one labelled.")
                    is_whole = text.strip() == whole.strip() and source != "phee"
                    record |= {
                        "text": text,
                        "kind": f"{source}, {'whole' if is_whole else 'parts'}",
                    }
                joined.write(format_line(record))

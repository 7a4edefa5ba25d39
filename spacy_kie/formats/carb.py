"""CaRB's tab-separated files, which other Open IE benchmarks and systems write too."""

import math
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import KieError
from ..files import open_text, suffix_of
from ..openie.plain import PlainTuple, sentence_key
from .corpora import read_gold_records
from .records import Record
from .triples import plain_triples

SUFFIXES = (".tsv", ".oie")

BySentence = dict[str, list[PlainTuple]]


def _rows(path: Path, encoding: str) -> Iterator[tuple[str, list[str]]]:
    with open_text(path, encoding) as lines:
        for number, line in enumerate(lines, 1):
            if line.strip() and not line.lower().startswith("sentence\t"):  # nor a header
                yield f"{path}:{number}", line.rstrip("\r\n").split("\t")


def read_gold(path: Path, encoding: str = "utf-8-sig") -> BySentence:
    """Lines of sentence, relation and arguments. As in CaRB's scorer, contexts are left out."""
    gold: BySentence = {}
    spellings: dict[str, str] = {}
    for place, row in _rows(path, encoding):
        sentence, *fields = "\t".join(row).strip().split("\t")
        if not fields or re.fullmatch(r"-?\d+(\.\d+)?", fields[0]):
            raise KieError(f"{place}: expected a sentence, a relation and arguments, between tabs.")
        arguments = tuple(field for field in fields[1:] if "C: " not in field)
        sentence = spellings.setdefault(sentence_key(sentence), sentence.strip())
        gold.setdefault(sentence, []).append(PlainTuple(fields[0], arguments))
    return gold


def read_output(path: Path, encoding: str = "utf-8-sig") -> BySentence:
    """Lines of sentence, score, relation and arguments, by the sentence's key."""
    found: BySentence = {}
    for place, row in _rows(path, encoding):
        try:
            sentence, score, relation, *arguments = row
            if not math.isfinite(float(score)):
                raise ValueError
        except ValueError:
            raise KieError(
                f"{place}: expected a sentence, a number, a relation and arguments, between tabs."
            ) from None
        plain = PlainTuple(relation, tuple(arguments), float(score))
        found.setdefault(sentence_key(sentence), []).append(plain)
    return found


def gold_tuples(path: Path, encoding: str = "utf-8-sig") -> BySentence:
    """From a CaRB file, or from the documents of a corpus that have `triples`."""
    if suffix_of(path) in SUFFIXES:
        return read_gold(path, encoding)
    return tuples_of_records(read_gold_records(path, warnings.warn, encoding))


def tuples_of_records(records: Iterable[Record]) -> BySentence:
    gold: BySentence = {}
    for record in records:
        if "triples" in record:
            known = gold.setdefault(record["text"], [])
            known += [plain for plain in plain_triples(record) if plain not in known]
    return gold

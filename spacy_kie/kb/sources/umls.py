"""The UMLS Metathesaurus in Rich Release Format."""

import html
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from ...errors import KieError
from ..entries import HAS_INGREDIENT, IS_A, Alias, Edge, Entry, Item
from ..semantic_types import GROUP_OF
from .lines import fault, find_parts, source_lines
from .obo import standard_xref

_N_COLUMNS = {"MRCONSO": 18, "MRSTY": 6, "MRDEF": 8, "MRREL": 16, "MRRANK": 4, "MRFILES": 6}
_PREFERRED_RANK = 1_000_000  # above any in MRRANK
_DEFINITION_SOURCES = ("NCI", "MSH", "HPO", "GO", "MEDLINEPLUS")
# Their codes are whole ids already.
_PREFIXED = ("HPO", "GO")
_HEADINGS = ("MH", "NM")  # a MeSH code also covers narrower concepts; it stands for these first

# By RELA: the relation that concept sets follow, and whether the row states it backwards.
_SET_RELATIONS = {
    name: (relation, is_inverse)
    for relation, pairs in {
        IS_A: (
            "isa inverse_isa, tradename_of has_tradename, form_of has_form",
            "has_therapeutic_class therapeutic_class_of, has_structural_class structural_class_of",
            "has_mechanism_of_action mechanism_of_action_of",
        ),
        HAS_INGREDIENT: (
            "has_ingredient ingredient_of, has_ingredients ingredients_of, consists_of constitutes",
            "has_active_ingredient active_ingredient_of",
            "has_precise_ingredient precise_ingredient_of",
            "has_precise_active_ingredient precise_active_ingredient_of",
        ),
    }.items()
    for pair in ",".join(pairs).split(",")
    for name, is_inverse in zip(pair.split(), (False, True), strict=True)
}


@dataclass(frozen=True)
class Filters:
    languages: Collection[str] = ("ENG",)
    sources: Collection[str] = ()  # empty for all
    types: Collection[str] = ()  # types or groups


def find_release(path: Path) -> Path | None:
    """The folder with MRCONSO, given that file, its folder, or one up to two levels above."""
    if not path.is_dir():
        return path.parent if path.name.upper().startswith("MRCONSO.RRF") else None
    for pattern in ("", "*/", "*/*/"):
        folders = sorted(path.glob(pattern)) if pattern else [path]
        found = [f for f in folders if f.is_dir() and find_parts(f, "MRCONSO.RRF")]
        if len(found) > 1:
            raise KieError(f"{path} holds several releases. Name one, such as {found[-1]}.")
        if found:
            return found[0]
    return None


def read_umls(folder: Path, filters: Filters) -> Iterator[Item]:
    release = _Release(folder)
    if unknown := set(filters.types) - GROUP_OF.keys() - set(GROUP_OF.values()):
        raise KieError(f"{sorted(unknown)} are no semantic types or groups, such as T047 or DISO.")
    if filters.types and not find_parts(folder, "MRSTY.RRF"):
        raise KieError(f"{folder} has no MRSTY.RRF, so it cannot be filtered by semantic type.")
    kept: dict[str, str] = {}
    for entry in _entries(release, filters):
        kept[entry.id[5:]] = entry.id
        yield entry
    for row in release.rows("MRREL"):
        # A row reads "CUI2 RELA CUI1".
        head, tail = kept.get(row[4]), kept.get(row[0])
        is_wanted = not filters.sources or row[10] in filters.sources
        if head and tail and row[14] in "N" and row[3] != "XR" and is_wanted:
            relation, is_inverse = _relation(row[3], row[7], row[10])
            yield Edge(tail, relation, head) if is_inverse else Edge(head, relation, tail)


@cache
def _relation(coarse: str, fine: str, source: str) -> tuple[str, bool]:
    if not fine and coarse in ("CHD", "PAR"):
        return IS_A, coarse == "PAR"
    if source == "RXNORM" and fine in ("has_part", "part_of"):  # of a multiple ingredient
        return HAS_INGREDIENT, fine == "part_of"
    return _SET_RELATIONS.get(fine, (fine or coarse, False))


class _Release:
    def __init__(self, folder: Path):
        self._folder, self._sizes = folder, dict[str, str]()
        self._sizes = {row[0]: row[4] for row in self.rows("MRFILES")}

    def rows(self, table: str) -> Iterator[list[str]]:
        parts, width, count = find_parts(self._folder, f"{table}.RRF"), _N_COLUMNS[table], 0
        for path, number, line in source_lines(parts):
            row = line.split("|")
            if len(row) != width + 1 or row[-1]:
                raise fault(path, number, f"a row of {table} has {width} fields, each ending in |")
            count += 1
            yield row
        listed = self._sizes.get(f"{table}.RRF", "")
        if count and listed.isdigit() and count < int(listed):
            advice = "if it is your own subset, remove MRFILES.RRF"
            what = f"{table} ends after {count:,} of the {int(listed):,} rows in MRFILES; {advice}"
            raise fault(path, number, what)


def _entries(release: _Release, filters: Filters) -> Iterator[Entry]:
    types: dict[str, str] = {}
    for cui, type, *_ in release.rows("MRSTY"):
        types[cui] = sys.intern(f"{types.get(cui, '')} {type}")
    definitions = defaultdict(list)
    for cui, atom, _, _, source, text, suppressed, *_ in release.rows("MRDEF"):
        if suppressed in "N":
            order = (*_DEFINITION_SOURCES, source).index(source)
            definitions[cui].append((order, atom, text))
    ranks = {(row[1], row[2]): int(row[0]) for row in release.rows("MRRANK") if row[0].isdigit()}
    seen: set[str] = set()
    for cui, group in groupby(release.rows("MRCONSO"), itemgetter(0)):
        own_types = types.get(cui, "").split()
        if filters.types and not any(
            type in filters.types or GROUP_OF.get(type) in filters.types for type in own_types
        ):
            continue
        atoms = [row for row in group if row[16] in "N" and row[1] in filters.languages]
        named = [row for row in atoms if not filters.sources or row[11] in filters.sources]
        if not named:
            continue
        seen.update(*((row[1], row[11]) for row in named))
        rank, best = max(((_rank(row, ranks), row) for row in named), key=itemgetter(0))
        # MRDEF has no language, but its atoms do.
        texts = (d for d in definitions.get(cui, ()) if any(d[1] == row[7] for row in atoms))
        definition = html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", " ", min(texts, default="   ")[2]))
        yield Entry(
            f"UMLS:{cui}",
            best[14],
            [Alias(row[14]) for row in named],
            own_types,
            _xrefs(atoms),
            " ".join(definition.split()),
            name_rank=rank,
        )
    if missing := {*filters.languages, *filters.sources} - seen:
        raise KieError(f"No name passes the filters for {', '.join(sorted(missing))}. Check them.")


def _rank(atom: list[str], ranks: dict[tuple[str, str], int]) -> int:
    is_preferred = (atom[2], atom[4], atom[6]) == ("P", "PF", "Y")
    return _PREFERRED_RANK * is_preferred * (1 + (atom[1] == "ENG")) + ranks.get(
        (atom[11], atom[12]), 0
    )


@cache
def _prefix(source: str) -> str:
    return "" if source in _PREFIXED else standard_xref(f"{source}:") or ""


def _xrefs(atoms: list[list[str]]) -> list[str]:
    ordered = sorted(atoms, key=lambda row: (row[12] not in _HEADINGS) + (row[11] == "MSH") * 0.5)
    return [_prefix(row[11]) + row[13] for row in ordered if row[13] not in ("", "NOCODE")]

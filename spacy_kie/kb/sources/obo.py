"""OBO 1.2 and 1.4 ontologies."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..entries import IS_A, Alias, Edge, Entry, Item
from .lines import fault, source_lines

_TAG = re.compile(r"([\w-]+):\s*(.*)")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
_TRAILER = re.compile(r"\s+\{\w+=.*|(?<!\\)(?:^|\s)!.*")
_XREF = re.compile(r"[A-Za-z][\w.-]*:(?!//)[^\s\"]+")
_ESCAPES = {"n": " ", "t": " ", "W": " "}
_PREFIXES = {"MSH": "MESH", "UMLS_CUI": "UMLS", "NCI": "NCIT", "SNOMEDCT_US": "SCTID"}


def standard_xref(xref: str) -> str | None:
    """One spelling for each vocabulary's prefix; None for a MedGen id that poses as a CUI."""
    prefix, _, code = xref.partition(":")
    prefix = re.sub(r"(?<=SNOMEDCT_US)_.*", "", prefix.upper())
    prefix = _PREFIXES.get(prefix, prefix)
    return None if prefix == "UMLS" and not re.fullmatch(r"C\d{7}", code) else f"{prefix}:{code}"


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)


def read_obo(path: Path) -> Iterator[Item]:
    start = 0
    tags: list[tuple[int, str, str]] | None = None
    for _, number, line in source_lines([path]):
        line = line.strip()
        if re.fullmatch(r"\[\w+\]", line):
            yield from _term(path, start, tags) if tags is not None else ()
            start, tags = number, [] if line == "[Term]" else None
        elif line and line[0] != "!":
            if not (match := _TAG.match(line)):
                raise fault(path, number, 'an OBO line is "tag: value" or "[Term]"')
            if tags is not None:
                tags.append((number, match[1], match[2]))
    if tags is not None and [tag for _, tag, _ in tags] == ["id"]:
        raise fault(path, start, "the file ends inside this term")
    yield from _term(path, start, tags) if tags is not None else ()


def _term(path: Path, start: int, tags: list[tuple[int, str, str]]) -> Iterator[Item]:
    entry, links = Entry(""), []
    for number, tag, value in tags:
        if tag == "def" or tag.endswith("synonym"):
            if not (quoted := _QUOTED.match(value)):
                raise fault(path, number, f"the quoted text of a {tag} is not whole")
            if tag == "def":
                entry.definition = _unescape(quoted[1])
            else:
                is_exact = quoted[2] == "EXACT" or tag == "exact_synonym"
                entry.aliases.append(Alias(_unescape(quoted[1]), is_weak=not is_exact))
            continue
        value = _unescape(_TRAILER.sub("", value)).strip()
        if tag == "is_obsolete" and value == "true":
            return
        if tag in ("id", "name"):
            setattr(entry, tag, value)
        elif tag in ("xref", "alt_id") and (xref := _XREF.match(value)):
            entry.xrefs += filter(None, [standard_xref(xref[0])])
        elif tag in (IS_A, "relationship"):
            link = [IS_A, *value.split()] if tag == IS_A else value.split()
            if len(link) < 2:
                raise fault(path, number, f"this {tag} names no term")
            links.append(link[:2])
    if not entry.id:
        raise fault(path, start, "this term has no id")
    # A term that is only imported may have no name; edges to it are left out.
    if entry.name:
        yield entry
        yield from (Edge(entry.id, relation, tail) for relation, tail in links)

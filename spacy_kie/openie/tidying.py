"""Turn what an extractor tagged into tuples that can be read as facts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ..text.layout import Ints
from .framing import framed
from .negation import with_negation
from .tuples import Indices, WordTuple

_LOOSE = frozenset(", ; : . ! ? -- – — and or but".split())
_ARTICLES = frozenset("the a an his her its their".split())
_NAMING = frozenset(
    "called named nicknamed dubbed termed titled entitled considered deemed designated".split()
)
_UNIT = re.compile(r"\[\*\*[^\[\]]{0,30}?\*\*\]|[a-z]/[a-z]")


def _trimmed(part: Indices, spelling: Sequence[str]) -> Indices:
    start, end = 0, len(part)
    while start < end and spelling[part[start]] in _LOOSE:
        start += 1
    while start < end and spelling[part[end - 1]] in _LOOSE:
        end -= 1
    return part[start:end]


def _units(spelling: Sequence[str]) -> dict[int, range]:
    """For each word of a `[**placeholder**]` or of a form such as "h/o", all of its words."""
    marks = "".join(word if len(word) == 1 else "_" for word in spelling)
    spans = (range(*match.span()) for match in _UNIT.finditer(marks))
    return {word: unit for unit in spans for word in unit}


def _with_whole_units(found: WordTuple, units: Mapping[int, range]) -> WordTuple:
    """A unit goes to the part that has most of it."""
    for unit in {units[word] for part in found.parts for word in part if word in units}:
        parts = [[word for word in part if word not in unit] for part in found.parts]
        owner = max(range(len(parts)), key=lambda at: len(found.parts[at]) - len(parts[at]))
        parts[owner] = sorted([*parts[owner], *unit])
        found = found.with_parts(parts)
    return found


def _whole(found: WordTuple, spelling: Sequence[str]) -> WordTuple | None:
    found = found.with_parts([_trimmed(part, spelling) for part in found.parts])
    if found.prefix and len(found.relation) == 1 and found.object:
        verb = spelling[found.relation[0]]
        # A past form with a direct object is active, so it has no implied "is".
        if verb.endswith("ed") and verb not in _NAMING and spelling[found.object[0]] in _ARTICLES:
            found = found._replace(prefix="")
    if found.relation:
        return found if found.subject or found.object else None
    return found if found.prefix and found.subject and found.object else None


def tidied(
    tuples: Iterable[WordTuple], spelling: Sequence[str], bounds: Ints
) -> dict[int, WordTuple]:
    """The tuples of one document that state something, by their places among `tuples`.

    `spelling` has each word in lower case, and `bounds` each sentence's first.
    """
    if units := _units(spelling):
        tuples = (_with_whole_units(found, units) for found in tuples)
    whole = {at: one for at, found in enumerate(tuples) if (one := _whole(found, spelling))}
    in_context = framed(list(whole.values()), spelling, bounds.tolist()) if whole else []
    pairs = zip(whole, in_context, strict=True)
    return {at: with_negation(found, spelling) for at, found in pairs if found}


def without_copies(tuples: Iterable[WordTuple]) -> list[WordTuple]:
    tuples = list(tuples)
    return [tuples[index] for index in distinct(tuples)]


def distinct(tuples: Sequence[WordTuple]) -> list[int]:
    """Of two tuples with one relation, of which one holds the other's words, the surer stays.

    If they are equally sure, the longer does.
    """
    seen: dict[tuple[str, int], list[set[int]]] = defaultdict(list)
    kept = []
    ranks = [(-(found.score or 0), -len(found.words), index) for index, found in enumerate(tuples)]
    for *_, index in sorted(ranks):
        found = tuples[index]
        words = set(found.words)
        keys = [("", word) for word in found.relation] or [(found.prefix, word) for word in words]
        if not any(words <= other or other <= words for key in keys for other in seen[key]):
            kept.append(index)
            for key in keys:
                seen[key].append(words)
    return sorted(kept)

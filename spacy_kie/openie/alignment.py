"""Find where a tuple that is given as words lies in its sentence."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

from ..triples import PREFIXES, SUFFIXES, StoredTriple, Stretches

_WORD = re.compile(r"(?i)n['’]t\b|(?:(?!n['’]t\b)[^\W\d_])+|\d+|\S")
_MARKED = re.compile(
    rf"(?:\[({'|'.join(PREFIXES)})\])?\s*(.*?)\s*(?:\[({'|'.join(SUFFIXES)})\])?", re.DOTALL
)
_IN_FULL = {"n't": "not", "n’t": "not", "wo": "will", "ca": "can"}
_GAP_COST, _TAKEN_COST, _DISTANCE_COST = 3.0, 1000.0, 0.1


def _spelling(text: str) -> list[str]:
    return [_IN_FULL.get(word, word) for word in map(str.lower, _WORD.findall(text))]


class Aligner:
    """Of several matches it takes the one with the fewest gaps, near the tuple's other parts."""

    def __init__(self, text: str):
        self._offsets = [match.span() for match in _WORD.finditer(text)]
        self._places = defaultdict(list)
        for index, word in enumerate(_spelling(text)):
            self._places[word].append(index)

    def triple(
        self,
        subject: str,
        relation: str,
        object: str,
        extras: Sequence[str] = (),
        context: str = "",
        lenient: bool = False,
    ) -> StoredTriple | None:
        """None if a part is not words of the text in their order.

        `lenient` is for other systems' output: it passes over words that cannot be placed.
        """
        prefix, relation, suffix = self._implied(relation)
        parts = [_spelling(part) for part in (subject, relation, object, *extras, context)]
        if lenient:
            parts = list(map(self._placeable, parts))
        found: list[list[int]] = [[] for _ in parts]
        # The least ambiguous part first; a second round lets each part see all the others.
        order = sorted(range(len(parts)), key=lambda index: self._ambiguity(parts[index]))
        for index in order * 2:
            found[index] = []
            near = found[1] or [word for part in found for word in part]
            taken = {word for part in found for word in part}
            match = self._match(parts[index], taken, near)
            if match is None:
                return None
            found[index] = match
        if not any(found) or not (found[1] or prefix):
            return None
        first, second, third, *rest, last = map(self._stretches, found)
        return StoredTriple(first, second, third, tuple(filter(None, rest)), last, prefix, suffix)

    def _implied(self, relation: str) -> tuple[str, str, str]:
        """Words in square brackets are implied, and so are those that the text lacks."""
        marked = _MARKED.fullmatch(relation.strip())
        assert marked
        prefix, words, suffix = marked[1] or "", marked[2].split(), marked[3] or ""
        if prefix or suffix:
            return prefix, " ".join(words), suffix
        for start, cut in ((0, 0), (1, 0), (0, 1), (1, 1)):
            kept = words[start : len(words) - cut]
            prefix, suffix = "".join(words[:start]), "".join(words[start + len(kept) :])
            is_allowed = prefix in PREFIXES and suffix in SUFFIXES
            if is_allowed and self._match(_spelling(" ".join(kept)), (), ()) is not None:
                return prefix, " ".join(kept), suffix
        return "", relation, ""

    def _ambiguity(self, words: Sequence[str]) -> int:
        return min((len(self._places.get(word, ())) for word in words), default=0)

    def _placeable(self, words: Sequence[str]) -> list[str]:
        kept: list[str] = []
        for word in words:
            if self._match([*kept, word], (), ()) is not None:
                kept.append(word)
        return kept

    def _match(
        self, words: Sequence[str], taken: Collection[int], near: Sequence[int]
    ) -> list[int] | None:
        paths: list[tuple[float, list[int]]] = [(0.0, [])]
        for word in words:
            longer = []
            for place in self._places.get(word, ()):
                cost = _TAKEN_COST * (place in taken)
                distance = min((abs(place - other) for other in near), default=0)
                cost += _DISTANCE_COST * distance / len(words)
                options = [
                    (so_far + cost + (_skipping(place - path[-1] - 1) if path else 0), path)
                    for so_far, path in paths
                    if not path or path[-1] < place
                ]
                if options:
                    total, path = min(options)
                    longer.append((total, [*path, place]))
            paths = longer
        return min(paths)[1] if paths else None

    def _stretches(self, words: Sequence[int]) -> Stretches:
        return tuple((self._offsets[a][0], self._offsets[b][1]) for a, b in runs(words))


def _skipping(count: int) -> float:
    return count and _GAP_COST + _DISTANCE_COST * count


def runs(indices: Sequence[int]) -> list[tuple[int, int]]:
    """The first and last of each run of consecutive numbers."""
    if not indices:
        return []
    edges = [index for a, b in pairwise(indices) if b != a + 1 for index in (a, b)]
    edges = [indices[0], *edges, indices[-1]]
    return list(zip(edges[::2], edges[1::2], strict=True))

"""What the rest of a document says for each of a mention's candidates."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from math import sqrt

from spacy.tokens import Doc

from ..kb.store import Store
from ..kb.words import hash_string
from .candidates import Options

_NEARBY = 15  # tokens on either side
_CUE = re.compile(r"[^\W\d_]{5,}")
_COMMON = frozenset(
    """about after which with their there these other disease diseases disorder disorders syndrome
    patient patients acute chronic characterized associated caused usually often""".split()
)


class Cues:
    """The words that point to a concept: those given for it, or else its definition's."""

    def __init__(self, store: Store):
        self._store = store
        self.of = lru_cache(maxsize=5_000)(self._read)

    def _read(self, concept: int) -> frozenset[int]:
        given = self._store.cues(concept)
        text = f"{self._store.names[concept]} {'' if given else self._store.definitions[concept]}"
        words = {*given, *_CUE.findall(text.lower())} - _COMMON
        return frozenset(hash_string(form) for word in words for form in (word, f"{word}s"))


class Context:
    def __init__(self, doc: Doc, all_options: Sequence[Options], cues: Cues):
        self._doc, self._cues = doc, cues
        self._certain = {o.candidates[0].concept for o in all_options if _is_certain(o)}

    @cached_property
    def _words(self) -> list[int]:
        return self._doc.to_array("LOWER").tolist()

    @cached_property
    def _vocabulary(self) -> frozenset[int]:
        return frozenset(self._words)

    def features(self, options: Options, start: int, end: int) -> list[tuple[float, float, float]]:
        """The last three features of each candidate, for the mention at these tokens."""
        if _is_certain(options):
            return [(0, 0, 0)]
        concepts = [candidate.concept for candidate in options.candidates]
        if len(concepts) < 2 or not (options.is_exact or options.is_abbreviation):
            return [(concept in self._certain, 0, 0) for concept in concepts]
        own = self._words[start:end]
        nearby = set(self._words[max(0, start - _NEARBY) : end + _NEARBY]).difference(own)
        return [
            (
                concept in self._certain,
                sqrt(len(cues & nearby)),
                sqrt(len((cues & self._vocabulary).difference(own))),
            )
            for concept, cues in zip(concepts, map(self._cues.of, concepts), strict=True)
        ]


def _is_certain(options: Options) -> bool:
    return options.is_exact and len(options.candidates) == 1 and not options.is_abbreviation

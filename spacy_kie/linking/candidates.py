"""Find the concepts that a mention may name: exactly, respelt, backed off, or by trigrams."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..kb.names import IS_ABBREVIATION, IS_WEAK, NO_CONCEPT, Match
from ..kb.store import Store
from ..kb.words import HASH_MASK, bag_hash, hash_string, name_words
from .evidence import Candidate, Describer, Found, Query
from .meaning import (
    MODIFIERS,
    Difference,
    changes_meaning,
    conjuncts,
    difference,
    head_word,
    is_guess,
)
from .site_aliases import ANY_LABEL, SiteAliases
from .spelling import respell

MAX_WORDS = 24  # a longer span is no name
_ANY_SUBSET = 5  # of more words than this, only unbroken runs are tried
_N_BACKED_OFF, _MIN_COSINE = 5, 0.6
_N_SIMILAR = {True: 4, False: 30}  # by strictness
_SAME = Difference((), (), 0)


class Options(NamedTuple):
    """The candidates of one mention."""

    candidates: list[Candidate]
    is_exact: bool
    is_abbreviation: bool
    is_decided: bool = False  # by the site's table


NO_OPTIONS = Options([], False, False)


class CandidateFinder:
    """With `strict`, a candidate that would change the meaning or guess at a word is left out."""

    def __init__(self, store: Store, site: SiteAliases, strict: bool = True):
        self._index, self._site, self._strict = store.index, site, strict
        self.find = lru_cache(maxsize=20_000)(self._find)
        self._names = store.names
        self._describer = Describer(store, strict)

    def _find(self, text: str, label: str) -> Options:
        words = name_words(text)
        if not 0 < len(words) <= MAX_WORDS:
            return NO_OPTIONS
        mention, bag = Query(text, label, words, {}), bag_hash(words)
        if not (matches := self._matches(bag, mention)) and bag not in self._site:
            mention = Query(text, label, *respell(words, self._index))
            matches = self._matches(bag_hash(mention.words), mention) if mention.respelt else []
        found = [Found(matches, mention.words, _SAME)] if matches else self._inexact(mention)
        candidates = self._describer.candidates(mention, found)
        is_decided = False
        if bag in self._site:
            candidates = [c for c in candidates if not self._site.blocks(bag, label, c.concept)]
            is_decided = len({match.concept for match in self._site.added(bag, label)}) == 1
        is_short = any(match.flags & IS_ABBREVIATION for f in found[:1] for match in f.matches)
        return Options(candidates, bool(matches), is_short, is_decided)

    def _matches(self, bag: int, mention: Query) -> list[Match]:
        """The aliases with these words: the site's, else those for this label, else all."""
        label, rows = mention.label, self._index.exact(bag)
        if "left" in mention.words and "right" in mention.words:  # a shunt's direction
            rows = [
                row for row in rows if not changes_meaning(mention.words, self._index.words(row))
            ]
        matches = list(map(self._index.match, rows))
        if bag in self._site:
            matches = self._site.added(bag, label) or [
                m._replace(concept=NO_CONCEPT) if self._site.blocks(bag, label, m.concept) else m
                for m in matches
            ]
        if len(matches) < 2 or not self._strict:
            return matches
        return [m for m in matches if m.label == label or m.label and label == ANY_LABEL] or matches

    def _inexact(self, mention: Query) -> list[Found]:
        found = self._backed_off(mention)
        if found:
            if MODIFIERS.issuperset(found[0].difference.dropped):
                return found
            if whole := self._spelt_out(mention, found):
                return [whole]
            if self._strict and (pairs := conjuncts(mention.text)):  # half of it is no link
                return [f for f in found if all((a in f.words) == (b in f.words) for a, b in pairs)]
            if self._strict and head_word(mention.text) in found[0].words:
                return found
        seen: dict[int, int | None] = {bag_hash(f.words): place for place, f in enumerate(found)}
        similar = self._index.trigrams.search(" ".join(mention.words), _N_SIMILAR[self._strict])
        for cosine, row in similar:
            if cosine < _MIN_COSINE and self._strict:
                break
            words = self._index.words(row)
            if (bag := bag_hash(words)) in seen:
                if (place := seen[bag]) is not None and not found[place].cosine:
                    found[place] = found[place]._replace(cosine=cosine)
                continue
            seen[bag] = None
            differing = difference(mention.words, words)
            if not (
                self._strict and (is_guess(differing) or changes_meaning(mention.words, words))
            ):
                found.append(Found(self._matches(bag, mention), words, differing, cosine))
        return found

    def _spelt_out(self, mention: Query, parts: list[Found]) -> Found | None:
        """The name that the mention becomes once a part gets its concept's: "pulmonary HTN"."""
        for part in parts:
            modifiers = tuple(word for word in part.difference.dropped if word in MODIFIERS)
            rest = [word for word in part.difference.dropped if word not in MODIFIERS]
            for match in part.matches[:3] if rest else ():
                if match.concept == NO_CONCEPT or match.label and match.flags & IS_WEAK:
                    continue
                name = name_words(self._names[match.concept])
                if set(name).isdisjoint(rest) and self._index.exact(bag := bag_hash(rest + name)):
                    return Found(
                        self._matches(bag, mention), rest + name, Difference(modifiers, (), 0)
                    )
        return None

    def _backed_off(self, mention: Query) -> list[Found]:
        words, found = mention.words, list[Found]()
        for mask, bag in _subsets(list(map(hash_string, words))):
            if self._index.exact(bag) or bag in self._site:
                kept = [word for index, word in enumerate(words) if mask >> index & 1]
                dropped = tuple(word for index, word in enumerate(words) if not mask >> index & 1)
                if not (MODIFIERS.issuperset(kept) or changes_meaning(words, kept)):
                    found.append(
                        Found(self._matches(bag, mention), kept, Difference(dropped, (), 0))
                    )
                    if (
                        len(found) == _N_BACKED_OFF
                        or len(found) == 1
                        and MODIFIERS.issuperset(dropped)
                    ):
                        break
        return found


@lru_cache
def _masks(size: int) -> list[tuple[int, tuple[int, ...]]]:
    """The proper subsets to try, each as bits and as places: the largest and latest first."""
    if size <= _ANY_SUBSET:
        masks = list(range(1, 2**size - 1))
    else:
        masks = [(1 << b) - (1 << a) for b in range(size + 1) for a in range(max(0, b - 6), b)]
    masks = sorted(set(masks) - {2**size - 1}, key=lambda mask: (-mask.bit_count(), -mask))
    return [(mask, tuple(i for i in range(size) if mask >> i & 1)) for mask in masks]


def _subsets(hashes: list[int]) -> Iterator[tuple[int, int]]:
    for mask, places in _masks(len(hashes)):
        yield mask, sum(map(hashes.__getitem__, places)) & HASH_MASK

"""Find the concepts that a mention may name: exactly, respelt, backed off, or by trigrams."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

from spacy.strings import hash_string

from ..kb.names import IS_ABBREVIATION, IS_NAME, IS_WEAK, NO_CONCEPT, Match
from ..kb.semantic_types import groups_of
from ..kb.store import Store
from ..kb.words import HASH_MASK, bag_hash, name_words
from .features import COLUMN
from .meaning import (
    MODIFIERS,
    Difference,
    changes_meaning,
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
_COVERAGE, _GAP, _ROUTES = (COLUMN[name] for name in ("coverage", "coverage_gap", "log_routes"))


class Candidate(NamedTuple):
    concept: int
    id: str
    backed_off: bool
    features: list[float]
    keys: list[int]  # hashes of its sparse features


class Options(NamedTuple):
    """The candidates of one mention."""

    candidates: list[Candidate]
    is_exact: bool
    is_abbreviation: bool
    is_decided: bool = False  # by the site's table


NO_OPTIONS = Options([], False, False)


class _Found(NamedTuple):
    matches: list[Match]
    words: Sequence[str]
    difference: Difference
    cosine: float = 0.0


class _Mention(NamedTuple):
    text: str
    label: str
    words: list[str]
    respelt: dict[str, float]  # the corrected words, each with its doubt


class CandidateFinder:
    """With `strict`, a candidate that would change the meaning or guess at a word is left out."""

    def __init__(self, store: Store, site: SiteAliases, strict: bool = True):
        self._store, self._index, self._site, self._strict = store, store.index, site, strict
        self.find = lru_cache(maxsize=20_000)(self._find)
        self._kind = lru_cache(maxsize=20_000)(self._read_kind)

    def _find(self, text: str, label: str) -> Options:
        words = name_words(text)
        if not 0 < len(words) <= MAX_WORDS:
            return NO_OPTIONS
        mention, bag = _Mention(text, label, words, {}), bag_hash(words)
        if not (matches := self._matches(bag, mention)) and bag not in self._site:
            mention = _Mention(text, label, *respell(words, self._index))
            matches = self._matches(bag_hash(mention.words), mention) if mention.respelt else []
        found = [_Found(matches, mention.words, _SAME)] if matches else self._inexact(mention)
        candidates = self._candidates(mention, found)
        is_decided = False
        if bag in self._site:
            candidates = [c for c in candidates if not self._site.blocks(bag, label, c.concept)]
            is_decided = bool(self._site.added(bag, label))
        is_short = any(match.flags & IS_ABBREVIATION for f in found[:1] for match in f.matches)
        return Options(candidates, bool(matches), is_short, is_decided)

    def _matches(self, bag: int, mention: _Mention) -> list[Match]:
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

    def _inexact(self, mention: _Mention) -> list[_Found]:
        found = self._backed_off(mention)
        if self._strict and found and head_word(mention.text) in found[0].words:
            return found
        if found and MODIFIERS.issuperset(found[0].difference.dropped):
            return found
        seen: dict[int, int | None] = {bag_hash(f.words): place for place, f in enumerate(found)}
        for cosine, row in self._index.trigrams.search(
            " ".join(mention.words), _N_SIMILAR[self._strict]
        ):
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
                found.append(_Found(self._matches(bag, mention), words, differing, cosine))
        return found

    def _backed_off(self, mention: _Mention) -> list[_Found]:
        words, found = mention.words, []
        for mask, bag in _subsets(list(map(hash_string, words))):
            if (self._index.exact(bag) or bag in self._site) and len(found) < _N_BACKED_OFF:
                kept = [word for index, word in enumerate(words) if mask >> index & 1]
                dropped = tuple(word for index, word in enumerate(words) if not mask >> index & 1)
                if not (MODIFIERS.issuperset(kept) or changes_meaning(words, kept)):
                    found.append(
                        _Found(self._matches(bag, mention), kept, Difference(dropped, (), 0))
                    )
                    if MODIFIERS.issuperset(dropped) and len(found) == 1:
                        break
        return found

    def _read_kind(self, concept: int, label: str) -> tuple[bool, list[int]]:
        """Whether it is a disorder, and the keys that pair its types with the label."""
        types = self._store.types(concept) or ["none"]
        groups, vocabulary = groups_of(types), self._store.ids[concept].partition(":")[0]
        kinds = (*types[:2], *groups[:2], vocabulary)
        return "DISO" in groups, [hash_string(f"{label} {kind}") for kind in kinds]

    def _candidates(self, mention: _Mention, found: list[_Found]) -> list[Candidate]:
        if len(found) == 1:
            return list(self._describe(mention, found[0]))
        best: dict[int, Candidate] = {}
        routes: dict[int, int] = {}
        for one in found:
            for candidate in self._describe(mention, one):
                routes[candidate.concept] = routes.get(candidate.concept, 0) + 1
                rival = best.setdefault(candidate.concept, candidate)
                if _closeness(candidate) > _closeness(rival):
                    best[candidate.concept] = candidate
        most = max((candidate.features[_COVERAGE] for candidate in best.values()), default=0)
        for concept, candidate in best.items():
            candidate.features[_GAP] = most - candidate.features[_COVERAGE]
            candidate.features[_ROUTES] = log(routes[concept])
        return list(best.values())

    def _describe(self, mention: _Mention, found: _Found) -> Iterator[Candidate]:
        label, (dropped, added, _) = mention.label, found.difference
        wording, word_keys = self._wording(mention, found)
        has_unknown = self._strict and any(len(w) > 5 and not self._index.count(w) for w in dropped)
        pooled = _pool(found.matches)
        all_uses = sum(match.uses for match in pooled)
        for concept, flags, uses, alias_label in pooled:
            if concept == NO_CONCEPT:
                continue
            is_disorder, kind_keys = self._kind(concept, label)
            if has_unknown and not is_disorder:
                continue  # the unknown word may be the drug itself
            is_for_label = alias_label == label or bool(alias_label) and label == ANY_LABEL
            is_short = bool(flags & IS_ABBREVIATION)
            if (
                is_short
                and dropped
                and not is_for_label
                and found.words[0].upper() not in mention.text
            ):
                continue  # "face" is no FACE
            features = [
                1.0,
                not (dropped or added),
                is_for_label,
                bool(alias_label) and not is_for_label,
                bool(flags & IS_NAME),
                bool(flags & IS_WEAK),
                is_short and not is_for_label,
                is_short and found.words[0].upper() not in mention.text,
                log(uses or 1),
                uses / (all_uses or 1),
                log(1 + self._store.uses[concept]),
                0.0,
                *wording,
            ]
            is_broader = bool(dropped or alias_label and flags & IS_WEAK)
            id = self._store.ids[concept]
            yield Candidate(concept, id, is_broader, features, kind_keys + word_keys)

    def _wording(self, mention: _Mention, found: _Found) -> tuple[list[float], list[int]]:
        """The features from `coverage` on, and the keys of the words that differ."""
        words, (dropped, added, varied) = mention.words, found.difference
        doubt = sum(mention.respelt.get(word, 0) for word in found.words) if mention.respelt else 0
        ending = [log(len(words)), 0, 0, 0]
        if not (dropped or added):
            return [1, 0, found.cosine, 0, 0, 0, 0, 0, 0, varied, doubt, 0, *ending], []
        rarity, head = self._index.rarity, head_word(mention.text)
        places = [index for index, word in enumerate(words) if word not in dropped] or [0]
        n_modifiers = sum(word in MODIFIERS or word.isdigit() for word in dropped)
        weights = [rarity(word) * (0.3 if word in MODIFIERS else 1) for word in words]
        features = [
            sum(weights[place] for place in places) / sum(weights) * (len(dropped) < len(words)),
            0,
            found.cosine,
            min(n_modifiers, 3),
            min(len(dropped) - n_modifiers, 4),
            head in dropped,
            any(not self._index.count(word) for word in dropped),
            min(len(added), 3),
            sum(map(rarity, added)),
            varied,
            doubt,
            places[-1] - places[0] >= len(places),
            *ending,
        ]
        keys = [f"{'after' if words.index(w) > places[0] else 'before'} {w}" for w in dropped]
        keys += [f"added {word}" for word in added]
        keys += [f"{a} for {b}" for a in added[:2] for b in dropped[:2]]
        keys.append(f"to {' '.join(found.words)}")
        return features, list(map(hash_string, keys))


def _closeness(candidate: Candidate) -> float:
    features = candidate.features
    return features[_COVERAGE] + features[COLUMN["cosine"]] - features[COLUMN["added_rarity"]]


def _pool(matches: list[Match]) -> list[Match]:
    """One match for each concept."""
    if len(matches) < 2:
        return matches
    pooled: dict[int, Match] = {}
    for match in matches:
        if earlier := pooled.get(match.concept):
            flags = earlier.flags & match.flags | (earlier.flags | match.flags) & IS_NAME
            label = earlier.label or match.label
            match = Match(match.concept, flags, earlier.uses + match.uses, label)
        pooled[match.concept] = match
    return list(pooled.values())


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

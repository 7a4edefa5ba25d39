"""Describe the aliases found for a mention, as the features of candidate concepts."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

from ..kb.names import IS_ABBREVIATION, IS_NAME, IS_WEAK, NO_CONCEPT, Match
from ..kb.semantic_types import groups_of
from ..kb.store import Store
from ..kb.words import hash_string
from .features import COLUMN
from .meaning import MODIFIERS, Difference, head_word
from .site_aliases import ANY_LABEL

_COVERAGE, _GAP, _ROUTES = (COLUMN[name] for name in ("coverage", "coverage_gap", "log_routes"))


class Candidate(NamedTuple):
    concept: int
    id: str
    backed_off: bool
    features: list[float]
    keys: list[int]  # hashes of its sparse features


class Found(NamedTuple):
    """The aliases that have these words, and how the words differ from the mention's."""

    matches: list[Match]
    words: Sequence[str]
    difference: Difference
    cosine: float = 0.0


class Query(NamedTuple):
    text: str
    label: str
    words: list[str]
    respelt: dict[str, float]  # the corrected words, each with its doubt


class Describer:
    def __init__(self, store: Store, strict: bool):
        self._store, self._index, self._strict = store, store.index, strict
        self._kind = lru_cache(maxsize=20_000)(self._read_kind)

    def _read_kind(self, concept: int, label: str) -> tuple[bool, list[int]]:
        """Whether it is a disorder, and the keys that pair its types with the label."""
        types = self._store.types(concept) or ["none"]
        groups, vocabulary = groups_of(types), self._store.ids[concept].partition(":")[0]
        kinds = (*types[:2], *groups[:2], vocabulary)
        return "DISO" in groups, [hash_string(f"{label} {kind}") for kind in kinds]

    def candidates(self, mention: Query, found: list[Found]) -> list[Candidate]:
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

    def _describe(self, mention: Query, found: Found) -> Iterator[Candidate]:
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
            case_differs = is_short and found.words[0].upper() not in mention.text
            if case_differs and dropped and not is_for_label:
                continue  # "face" is no FACE
            features = [
                1.0,
                not (dropped or added),
                is_for_label,
                bool(alias_label) and not is_for_label,
                bool(flags & IS_NAME),
                bool(flags & IS_WEAK),
                is_short and not is_for_label,
                case_differs,
                log(uses or 1),
                uses / (all_uses or 1),
                log(1 + self._store.uses[concept]),
                0.0,  # `log_routes`, once all are found
                *wording,
            ]
            is_broader = bool(dropped or alias_label and flags & IS_WEAK)
            id = self._store.ids[concept]
            yield Candidate(concept, id, is_broader, features, kind_keys + word_keys)

    def _wording(self, mention: Query, found: Found) -> tuple[list[float], list[int]]:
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

"""The index of a base's aliases: by their words, by spelling, and by character trigrams."""

from array import array
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from math import log
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from .arrays import ArrayFile, Arrays, HashIndex, Lists, Strings
from .entries import Alias
from .words import bag_hash, deletions, hash_string, is_abbreviation, name_hash, name_words

if TYPE_CHECKING:
    from .trigrams import TrigramIndex

NO_CONCEPT = -1
IS_NAME, IS_WEAK, IS_ABBREVIATION = 1, 2, 4
_MIN_TYPO, _MAX_TYPO, _TWO_TYPOS = 5, 30, 10  # lengths of a word


class Match(NamedTuple):
    """An alias of a concept."""

    concept: int
    flags: int
    uses: int
    label: str


class NameWriter:
    def __init__(self) -> None:
        self._text, self._lengths, self._hashes = bytearray(), array("I"), array("Q")
        self._columns = {"concepts": array("i"), "uses": array("H")}
        self._columns |= {"flags": array("B"), "labels": array("B")}
        self._words: Counter[str] = Counter()
        self.labels = {"": 0}

    def add(self, concept: int, name: str, aliases: Sequence[Alias]) -> None:
        """Aliases with the same words are kept as one."""
        kept: dict[tuple[int, str], list] = {}
        for index, alias in enumerate([Alias(name), *aliases]):
            if not (words := name_words(alias.text)):
                continue
            flags = IS_WEAK * alias.is_weak | IS_ABBREVIATION * is_abbreviation(alias.text)
            row = kept.setdefault((bag_hash(words), alias.label), [words, flags, 0, not index])
            if "," not in alias.text:  # rather than "Pain, Chest"
                row[0] = words
            row[1] &= flags
            row[2] += alias.uses
        concepts, uses, all_flags, labels = self._columns.values()
        for (hash, label), (words, flags, count, is_name) in kept.items():
            encoded = " ".join(words).encode()
            self._text += encoded
            self._lengths.append(len(encoded))
            self._hashes.append(hash)
            self._words.update(words)
            concepts.append(concept)
            uses.append(min(count, 2**16 - 1))
            all_flags.append(flags | IS_NAME * is_name)
            labels.append(self.labels.setdefault(label, len(self.labels)))

    def arrays(self) -> Arrays:
        from .trigrams import index_trigrams

        arrays = {f"aliases.{name}": np.asarray(column) for name, column in self._columns.items()}
        arrays |= Lists.pack("aliases", self._lengths, np.frombuffer(self._text, np.uint8))
        arrays |= HashIndex.pack("bags", self._hashes, np.arange(len(self._hashes)))
        words = self._words
        arrays |= Strings.of("words", words)
        arrays |= HashIndex.pack("word_counts", list(map(hash_string, words)), [*words.values()])
        hashes, rows = array("Q"), array("i")
        for row, word in enumerate(words):
            if _MIN_TYPO <= len(word) <= _MAX_TYPO and word.isalpha():
                hashes.extend(map(hash_string, deletions(word)))
                rows.extend([row] * (len(hashes) - len(rows)))
        arrays |= HashIndex.pack("deletions", hashes, rows)
        return arrays | index_trigrams(arrays["aliases.values"], arrays["aliases.starts"])


class NameIndex:
    def __init__(self, file: ArrayFile):
        self._file = file
        self._aliases, self._words = Strings(file, "aliases"), Strings(file, "words")
        self._bags, self._deletions = HashIndex(file, "bags"), HashIndex(file, "deletions")
        self._word_counts = HashIndex(file, "word_counts")
        self._concepts, self._flags, self._uses, self._labels = (
            file.view(f"aliases.{name}") for name in ("concepts", "flags", "uses", "labels")
        )
        self._label_names = file.meta["labels"]
        self.count = lru_cache(maxsize=50_000)(self._count)

    def __len__(self) -> int:
        return len(self._aliases)

    def match(self, row: int) -> Match:
        label = self._label_names[self._labels[row]]
        return Match(self._concepts[row], self._flags[row], self._uses[row], label)

    def words(self, row: int) -> list[str]:
        return self._aliases[row].split(" ")

    def exact(self, bag: int) -> Sequence[int]:
        """The rows of the aliases whose words have this `bag_hash`."""
        return self._bags[bag]

    def concepts(self, name: str) -> list[int]:
        """The concepts that have just this name."""
        owners = (self._concepts[row] for row in self.exact(name_hash(name)))
        return [concept for concept in owners if concept != NO_CONCEPT]

    def _count(self, word: str) -> int:
        return sum(self._word_counts[hash_string(word)])

    def rarity(self, word: str) -> float:
        """Near 0 for a word in every alias, and 1 for an unknown one."""
        return 1 - log(1 + self.count(word)) / log(10 + 2 * len(self))

    def neighbours(self, word: str) -> dict[str, int]:
        """Other known words that a slip could have turned into this one, with the edits between."""
        if not (_MIN_TYPO - 1 <= len(word) <= _MAX_TYPO and word.isalpha()):
            return {}
        rows = {row for form in deletions(word) for row in self._deletions[hash_string(form)]}
        near = ((other, OSA.distance(word, other)) for other in map(self._words.__getitem__, rows))
        return {other: edits for other, edits in near if 0 < edits <= 1 + (len(word) >= _TWO_TYPOS)}

    def respellings(self, word: str) -> list[str]:
        """The known words nearest to an unknown one, the commonest first."""
        if len(word) < _MIN_TYPO or self.count(word):
            return []
        near = self.neighbours(word)
        nearest = (other for other, edits in near.items() if edits == min(near.values()))
        return sorted(nearest, key=lambda other: (-self.count(other), other))

    @cached_property
    def trigrams(self) -> "TrigramIndex":
        from .trigrams import TrigramIndex  # Numba takes a while to start

        return TrigramIndex(self._file)

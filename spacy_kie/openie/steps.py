"""The steps in which the extractor reads a sentence's tuples.

A first step marks the anchors: the words at which relations begin. Then each step tags one tuple
of one anchor and says whether the anchor has another, as the verb before a list has. So the anchors
are read side by side, a mistake at one does not reach the others, and no step reads more than a
fixed number of words, however long its sentence is.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..text.layout import Ints
from ..triples import PREFIXES, SUFFIXES
from .tuples import WordTuple

OUTSIDE, SUBJECT, RELATION, OBJECT, NEW_EXTRA, EXTRA, CONTEXT = range(7)
N_TAGS = 7

# The network's answers, and the number of choices in each. The first two are about a word.
ANSWERS = {
    "tag": N_TAGS,
    "anchor": 2,
    "prefix": len(PREFIXES),
    "suffix": len(SUFFIXES),
    "negated": 2,
    "more": 2,
}
COLUMNS = {
    name: slice(*edges)
    for name, edges in zip(ANSWERS, pairwise(np.cumsum([0, *ANSWERS.values()])), strict=True)
}

_REACH = 64  # words on either side of the anchor, and of the latest member of a list
_DISTANCES = np.array([-32, -16, -8, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 9, 17, 33])
_PLACES = 1 + np.searchsorted(_DISTANCES, np.arange(-_REACH, _REACH + 1), side="right")
_HISTORY = 2 + len(_DISTANCES)  # where the second kind of mark starts
N_MARKS = _HISTORY + 1 + 2 * N_TAGS

# Labellers differ on whether these belong to a relation, so they would make unsteady anchors.
_ADVERBS = frozenset(
    """also still then now later soon often never always already first thus just even again once
    not sometimes therefore thereby further instead yet long almost both either neither
    to""".split()
)
_VERBS_IN_LY = frozenset("apply comply fly imply multiply rally rely reply supply".split())


def anchor_of(found: WordTuple, spelling: Sequence[str]) -> int:
    """The relation's first verb or, where it has no word, the start of the later argument."""
    for word in found.relation:
        text = spelling[word]
        if text not in _ADVERBS and (not text.endswith("ly") or text in _VERBS_IN_LY):
            return word
    if found.relation:
        return found.relation[0]
    return max(part[0] for part in (found.subject, found.object, found.words) if part)


@dataclass(frozen=True)
class Step:
    words: Ints  # those that it reads
    marks: Ints  # for each: its place beside the anchor, and its part in the earlier tuples
    anchor: int = 0  # an index into `words`


def anchor_steps(bounds: Ints) -> Iterator[Step]:
    for start, end in pairwise(bounds.tolist()):
        for words in np.array_split(np.arange(start, end), 1 + (end - start) // (2 * _REACH)):
            yield Step(words, np.full((len(words), 2), (0, _HISTORY)))


class Thread:
    """The tuples of one anchor, so far."""

    def __init__(self, anchor: int, start: int, end: int):
        self.anchor, self.start, self.end = anchor, start, end
        self.tuples: list[WordTuple] = []
        self._used: set[int] = set()
        self._focus = anchor

    def add(self, found: WordTuple) -> None:
        known = set(self.tuples[-1].words) if self.tuples else set()
        self._focus = max((word for word in found.words if word not in known), default=self._focus)
        self._used.update(found.words)
        self.tuples.append(found)

    def _around(self, word: int) -> Ints:
        return np.arange(max(self.start, word - _REACH), min(self.end, word + _REACH + 1))

    def step(self) -> Step:
        words = self._around(self.anchor)
        if self.tuples and len(words) < self.end - self.start:
            words = np.union1d(words, self._around(self._focus))
        marks = np.empty((len(words), 2), dtype=np.int64)
        marks[:, 0] = _PLACES.take(words + (_REACH - self.anchor), mode="clip")
        marks[:, 1] = _HISTORY
        if self.tuples:
            is_used = np.array([word in self._used for word in words.tolist()])
            marks[:, 1] += 1 + tags_of(self.tuples[-1], words) + N_TAGS * is_used
        return Step(words, marks, int(words.searchsorted(self.anchor)))


def tags_of(found: WordTuple, words: Ints) -> Ints:
    tags = dict.fromkeys(found.context, CONTEXT)
    for extra in found.extras:
        tags |= dict.fromkeys(extra, EXTRA) | {extra[0]: NEW_EXTRA}
    for tag, part in ((OBJECT, found.object), (SUBJECT, found.subject), (RELATION, found.relation)):
        tags |= dict.fromkeys(part, tag)
    return np.array([tags.get(word, OUTSIDE) for word in words.tolist()], dtype=np.int64)


def parts_of(tags: Sequence[int], words: Sequence[int]) -> list[list[int]]:
    """The subject, relation, object, extras and context."""
    parts: list[list[int]] = [[] for _ in range(N_TAGS)]
    extras: list[list[int]] = []
    for word, tag in zip(words, tags, strict=True):
        if tag == NEW_EXTRA or tag == EXTRA and not extras:
            extras.append([word])
        else:
            (extras[-1] if tag == EXTRA else parts[tag]).append(word)
    return [parts[SUBJECT], parts[RELATION], parts[OBJECT], *extras, parts[CONTEXT]]


def by_anchor(tuples: Iterable[WordTuple], spelling: Sequence[str]) -> dict[int, list[WordTuple]]:
    """Each anchor's tuples, in the order in which they are read."""
    groups = defaultdict(list)
    for found in sorted(tuples, key=lambda found: found.words):
        groups[anchor_of(found, spelling)].append(found)
    return groups

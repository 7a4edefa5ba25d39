"""Set the tuples of several systems side by side, word by word (Roy, 2021, chapter 3).

A ballot is a sentence with one role for each word from each system. In the published method a
sentence has one ballot, which cannot hold tuples that overlap. With a ballot for each distinct
tuple, it can.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from ..text.layout import Ints
from .steps import OBJECT, OUTSIDE, RELATION, SUBJECT
from .tuples import WordTuple

N_ROLES = 4  # the first four tags of `steps`: the thesis's O, E1, R and E2
_ALIKE = 0.3


def roles(found: WordTuple) -> dict[int, int]:
    """Extras count as part of the second argument."""
    second = (word for part in (found.object, *found.extras) for word in part)
    first = dict.fromkeys(found.subject, SUBJECT)
    return dict.fromkeys(second, OBJECT) | first | dict.fromkeys(found.relation, RELATION)


def role_sequence(tuples: Sequence[WordTuple], start: int, end: int) -> Ints:
    """One role for each word. A tuple that contradicts an earlier one is left out."""
    known: dict[int, int] = {}
    for theirs in map(roles, tuples):
        if all(known.get(word, role) == role for word, role in theirs.items()):
            known |= theirs
    return np.array([known.get(word, OUTSIDE) for word in range(start, end)], dtype=np.int64)


def likeness(first: WordTuple, second: WordTuple) -> float:
    """The share of words that have one role in both, if the two have one relation."""
    is_implied = first.prefix and first.prefix == second.prefix
    if not is_implied and set(first.relation).isdisjoint(second.relation):
        return 0.0
    ours, theirs = roles(first).items(), roles(second).items()
    return len(ours & theirs) / len(ours | theirs)


def best_match(found: WordTuple, others: Sequence[WordTuple]) -> list[WordTuple]:
    """The likest of `others`, or nothing."""
    best = max(others, key=lambda other: likeness(found, other), default=None)
    return [best] if best and likeness(found, best) >= _ALIKE else []


def by_sentence(tuples: Sequence[WordTuple], bounds: Ints) -> dict[int, list[WordTuple]]:
    """Under each sentence's first word."""
    groups = defaultdict(list)
    for found in tuples:
        if words := found.words:
            groups[int(bounds[bounds.searchsorted(words[0], side="right") - 1])].append(found)
    return groups


@dataclass(frozen=True)
class Ballot:
    start: int
    end: int
    choices: list[list[WordTuple]]  # of each system
    seed: WordTuple | None = None  # the tuple that it is about, if it is not about all of them

    @property
    def votes(self) -> Ints:
        """[word, system]"""
        columns = [role_sequence(choice, self.start, self.end) for choice in self.choices]
        return np.array(columns, dtype=np.int64).reshape(-1, self.end - self.start).T

    def target(self, gold: Sequence[WordTuple]) -> Ints:
        return role_sequence(
            best_match(self.seed, gold) if self.seed else gold, self.start, self.end
        )

    def tuples(self, tags: Ints, score: float) -> Iterator[WordTuple]:
        """Tags cannot say what is denied, implied or reported: the likest vote says that."""
        found = [_whole(tags, self.start, self.seed)] if self.seed else _in_turn(tags, self.start)
        voted = [one for choice in self.choices for one in choice]
        for one in found:
            for model in [self.seed] if self.seed else best_match(one, voted):
                context = sorted(set(model.context) - set(one.words))
                # Its auxiliaries too: the "improve" of "may ease and improve" is no fact.
                shared = [word for word in model.relation if [word] < list(one.relation[:1])]
                relation = sorted({*shared, *one.relation}.difference(one.subject, one.object))
                one = one._replace(relation=relation, context=context, negated=model.negated)
            yield one._replace(score=score)


def ballots(
    systems: Sequence[Sequence[WordTuple]], bounds: Ints, per_tuple: bool
) -> Iterator[Ballot]:
    grouped = [by_sentence(tuples, bounds) for tuples in systems]
    for start, end in pairwise(bounds.tolist()):
        choices = [groups.get(start, []) for groups in grouped]
        if not per_tuple:
            yield Ballot(start, end, choices)
            continue
        spent: list[WordTuple] = []
        for own, seeds in enumerate(choices):
            for seed in [found for found in seeds if found not in spent]:
                alike = [[seed] if i == own else best_match(seed, c) for i, c in enumerate(choices)]
                spent += [found for choice in alike for found in choice]
                yield Ballot(start, end, alike, seed)


def majority(votes: Ints) -> tuple[Ints, float]:
    """Each word's role if most systems give it that, and how far they agree on those words."""
    shares = (votes[:, :, None] == np.arange(N_ROLES)).mean(axis=1)
    tags = np.where(shares.max(axis=1) > 0.5, shares.argmax(axis=1), OUTSIDE)
    return tags, float(shares.max(axis=1)[tags != OUTSIDE].mean()) if tags.any() else 0.0


def _whole(tags: Ints, start: int, seed: WordTuple) -> WordTuple:
    subject, relation, second = (
        (start + np.flatnonzero(tags == role)).tolist() for role in (SUBJECT, RELATION, OBJECT)
    )
    extras = [[word for word in extra if word in second] for extra in seed.extras]
    object = sorted(set(second).difference(*extras))
    return seed.with_parts([subject, relation, object, *extras, []])


def _in_turn(tags: Ints, start: int) -> list[WordTuple]:
    """Each run of relation words, with the subject before it and the objects up to the next."""
    runs = [
        (role, [start + index for index in indices])
        for role, indices in groupby(range(len(tags)), tags.tolist().__getitem__)
        if role != OUTSIDE
    ]
    subjects = [words for role, words in runs if role == SUBJECT]
    found, relation = [], list[int]()
    for (role, words), (next_role, _) in pairwise([*runs, (OUTSIDE, [])]):
        if role == RELATION:
            relation = words
        if relation and subjects and (role == OBJECT or role == RELATION and next_role != OBJECT):
            subject = subjects[max(0, bisect_left(subjects, relation) - 1)]
            found.append(WordTuple(subject, relation, words if role == OBJECT else []))
    return found

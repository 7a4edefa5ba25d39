"""The word-level and tuple-level F1 of Roy (2021), chapter 3."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from spacy.scorer import PRFScore

from ..openie.plain import PlainTuple

ROLES = ("subject", "relation", "object")
OVERLAP = 0.5  # of a gold part's words. The thesis does not give its value

Sentences = Iterable[tuple[Sequence[PlainTuple], Sequence[PlainTuple]]]


def _bags(plain: PlainTuple) -> list[Counter[str]]:
    parts = " ".join(plain.arguments[:1]), plain.relation, " ".join(plain.arguments[1:])
    return [Counter(part.lower().split()) for part in parts]


def word_scores(sentences: Sentences) -> dict[str, PRFScore]:
    """For each role: the words that have it in some tuple of their sentence."""
    scores = {role: PRFScore() for role in ROLES}
    for sides in sentences:
        for index, role in enumerate(ROLES):
            gold, found = (
                reduce(or_, (_bags(plain)[index] for plain in side), Counter[str]())
                for side in sides
            )
            scores[role] += PRFScore(
                tp=(gold & found).total(), fp=(found - gold).total(), fn=(gold - found).total()
            )
    return scores


def tuple_score(sentences: Sentences) -> PRFScore:
    """Each gold tuple takes the first free one whose three parts all overlap its own enough."""
    score = PRFScore()
    for gold, found in sentences:
        free = list(map(_bags, found))
        for right in map(_bags, gold):
            for parts in free:
                pairs = zip(right, parts, strict=True)
                if all((ours & theirs).total() >= OVERLAP * ours.total() for ours, theirs in pairs):
                    free.remove(parts)
                    break
        matched = len(found) - len(free)
        score += PRFScore(tp=matched, fp=len(free), fn=len(gold) - matched)
    return score

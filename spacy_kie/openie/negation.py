"""The plain signs of a denial, which hold whatever a network or a parser made of them."""

from collections.abc import Sequence

from .tuples import Indices, WordTuple

_NOT = frozenset("not n't n’t never cannot".split())
_NO = frozenset("no neither nobody nothing none".split())
_DENY = frozenset("deny denies denied denying".split())
# Before these, a negative word denies nothing: "not only", "no fewer than", "nothing but".
_UNDOING = frozenset("only solely just merely fewer less more later other else but doubt".split())
# What "said" has as its object may hold a denial, but the saying is not denied.
_SPEECH = frozenset("said says say told added stated reported wrote noted thought".split())
# A denial passes through these to the clause that they report. Through "know" it does not.
_CLAIMS = frozenset(
    """think thought believe believed feel felt true case evidence sign signs indication suggest
    suggests show shows showed find found appear appears seem seems""".split()
)


def _has_sign(words: Indices, signs: frozenset[str], spelling: Sequence[str]) -> bool:
    for word in words:
        if spelling[word] in signs:
            following = "".join(spelling[word + 1 : word + 2])
            if following not in _UNDOING and (spelling[word], following) != ("no", "."):
                return True
    return False


def _denies_its_clause(context: Indices, spelling: Sequence[str]) -> bool:
    words = [spelling[word] for word in context]
    if not {"if", "unless", "whether", "in"}.isdisjoint(words):
        return False
    is_claim = not _CLAIMS.isdisjoint(words)
    return _has_sign(context, _DENY | _NOT | _NO if is_claim else _DENY, spelling)


def with_negation(found: WordTuple, spelling: Sequence[str]) -> WordTuple:
    """Put back a "not" that the relation lost, and mark the tuple if anything plainly denies it."""
    beside = [word - 1 for word in found.relation if word]
    if found.relation and found.object and found.object[0] == found.relation[-1] + 2:
        beside.append(found.relation[-1] + 1)
    lost = {word for word in beside if _has_sign([word], _NOT, spelling)}
    # In "was not used as fuel but as food", the second tuple rightly has none.
    if lost and "but" not in spelling[min(lost) : found.words[-1]]:
        found = found._replace(relation=sorted(lost.difference(*found.parts).union(found.relation)))
    is_clause = len(found.object) > 3 and any(spelling[w] in _SPEECH for w in found.relation)
    is_denied = (
        _has_sign(found.relation, _NOT | _DENY, spelling)
        or _has_sign([*found.subject[:1], *found.object[: not is_clause]], _NO, spelling)
        or _denies_its_clause(found.context, spelling)
    )
    return found._replace(negated=True) if is_denied else found

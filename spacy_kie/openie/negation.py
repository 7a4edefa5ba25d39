"""The plain signs of a denial or a doubt, which hold whatever an extractor made of them."""

from collections.abc import Sequence

from .tuples import Indices, WordTuple

NOT = frozenset("not n't n’t never cannot".split())
_NO = frozenset("no neither nor nobody nothing none".split())
_DENY = frozenset("deny denies denied denying".split())
_IN_A_RELATION = NOT | _DENY | {"no"}
_HEDGES = frozenset(
    "allegedly reportedly supposedly probably possibly perhaps maybe apparently presumably".split()
)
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
            following, after = (*spelling[word + 1 : word + 3], "", "")[:2]
            is_undone = following in _UNDOING and after not in ("", ".", ",")
            is_number = spelling[word] == "no" and following == "." and after[:1].isdigit()
            if not is_undone and not is_number:
                return True
    return False


def _denies_its_clause(context: Indices, spelling: Sequence[str]) -> bool:
    words = [spelling[word] for word in context]
    if not {"if", "unless", "whether", "in"}.isdisjoint(words):
        return False
    is_claim = not _CLAIMS.isdisjoint(words)
    return _has_sign(context, _DENY | NOT | _NO if is_claim else _DENY, spelling)


def _beside_the_verb(found: WordTuple) -> list[int]:
    beside = [word - 1 for word in found.relation if word]
    if found.relation and found.object and found.object[0] == found.relation[-1] + 2:
        beside.append(found.relation[-1] + 1)
    return beside


def _lost_words(found: WordTuple, spelling: Sequence[str]) -> list[set[int]]:
    """The negations and hedges that stand next to each part, but were left out of it."""
    subject, relation, object, *_, context = lost = [set[int]() for _ in found.parts]
    beside = _beside_the_verb(found)
    for word in beside:
        # In "was not used as fuel but as food", the second tuple rightly has no "not".
        if _has_sign([word], NOT, spelling) and "but" not in spelling[word : found.words[-1]]:
            relation.add(word)
        if word and spelling[word] == "longer" and spelling[word - 1] == "no":
            relation |= {word - 1, word}
    after_subject = [word + 1 for word in found.subject[-1:] if word + 1 < len(spelling)]
    is_verbal = bool(found.relation) and not found.prefix
    relation |= {w for w in (*beside, *after_subject) if is_verbal and spelling[w] in _HEDGES}
    for word in found.subject[:1] if not found.context else ():
        before = word - 1 - (spelling[word - 1] == ",")
        context |= {before} if before >= 0 and spelling[before] in _HEDGES else set()
    for missing, part in ((subject, found.subject[:1]), (object, found.object[:1])):
        missing |= {w - 1 for w in part if w and _has_sign([w - 1], _NO, spelling)}
    context |= {w - 1 for w in found.context if w and _has_sign([w - 1], _NO | NOT, spelling)}
    return lost


def with_negation(found: WordTuple, spelling: Sequence[str]) -> WordTuple:
    """Put back the signs that a tuple lost, and mark it if anything plainly denies it."""
    if any(lost := _lost_words(found, spelling)):
        pairs = zip(found.parts, lost, strict=True)
        found = found.with_parts(
            [sorted(new.difference(*found.parts).union(p)) for p, new in pairs]
        )
    is_clause = len(found.object) > 3 and any(spelling[w] in _SPEECH for w in found.relation)
    openers = [*found.subject[:1], *found.object[: not is_clause]]
    is_denied = (
        _has_sign(found.relation, _IN_A_RELATION, spelling)
        or _has_sign(openers, _NO, spelling)
        or _denies_its_clause(found.context, spelling)
    )
    return found._replace(negated=True) if is_denied else found

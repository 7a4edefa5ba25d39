"""A tuple for each clause, with its further arguments and its lists split, after ClausIE."""

from collections.abc import Iterator

from spacy.tokens import Span, Token

from ..tuples import WordTuple
from .syntax import (
    RELATIVE_PRONOUNS,
    VERBS,
    children,
    members,
    phrase,
    stated,
    subject_of,
    verb_group,
)

_OBJECTS = ("dobj", "attr", "acomp", "oprd")
_FINITE = ("VBD", "VBZ", "VBP", "MD")
_MOST_SUBJECTS = 8  # a longer list stays whole, since each member would repeat every object


def by_clauses(sentence: Span) -> Iterator[WordTuple]:
    for word in sentence:
        if word.pos_ in VERBS and word.dep_ not in ("aux", "auxpass", "amod", "xcomp"):
            yield from _clause(word)
        elif word.dep_ == "appos" and word.pos_ in ("NOUN", "PROPN"):
            for description in members(word):
                yield from stated(word, phrase(word.head), [], description, prefix="is")


def _clause(verb: Token) -> Iterator[WordTuple]:
    subject, relation, verbs = subject_of(verb), verb_group(verb), [verb]
    is_finite = any(word.tag_ in _FINITE for word in relation)
    if not is_finite and (subject is None or verb.tag_ not in ("VBN", "VBG")):
        return
    while not children(verbs[-1], *_OBJECTS) and (further := children(verbs[-1], "xcomp")):
        verbs.append(further[0])
        relation += verb_group(further[0])
    objects, extras = _arguments(verbs, relation)
    subjects = [children(verb, "expl")]
    if subject is not None:
        is_modified = subject == verb.head
        subjects = [phrase(subject, [verb])] if is_modified else list(members(subject))
        subjects = subjects if len(subjects) <= _MOST_SUBJECTS else [list(subject.subtree)]
    for first in subjects:
        for second in objects:
            yield from stated(verb, first, relation, second, extras, "" if is_finite else "is")


def _arguments(
    verbs: list[Token], relation: list[Token]
) -> tuple[list[list[Token]], list[list[Token]]]:
    """Each alternative object, and the extras. A preposition that leads joins `relation`."""
    verb = verbs[-1]
    modifiers = [
        word
        for each in verbs
        for word in children(each, "prep", "agent", "dative", "npadvmod", "xcomp", "advcl")
        if word not in verbs and (word.dep_ != "advcl" or word.left_edge.tag_ == "TO")
    ]
    direct = children(verb, *_OBJECTS)
    leading = [word for word in modifiers if word.i > verb.i and children(word, "pobj")]
    objects: list[list[Token]] = [[]]
    if direct:
        is_relative = direct[0].tag_ in RELATIVE_PRONOUNS and verbs[0].dep_ == "relcl"
        objects = [phrase(verbs[0].head, verbs)] if is_relative else list(members(direct[0]))
        modifiers += direct[1:]
    elif reported := children(verb, "ccomp"):
        objects = [list(reported[0].subtree)]
    elif leading:
        relation.append(leading[0])
        objects = list(members(children(leading[0], "pobj")[0]))
        modifiers.remove(leading[0])
    return objects, [list(word.subtree) for word in modifiers]

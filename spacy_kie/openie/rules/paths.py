"""A binary tuple for each dependency path between two nouns, through a verb or a noun.

The paths are those of OLLIE: subject-verb-object, subject-verb-preposition,
subject-verb-object-preposition, and the titles, appositives and possessives of names.
"""

from collections.abc import Iterator

from spacy.tokens import Span, Token

from ..tuples import WordTuple
from .syntax import NOUNS, VERBS, children, phrase, stated, subject_of, verb_group


def by_paths(sentence: Span) -> Iterator[WordTuple]:
    for word in sentence:
        if word.pos_ in VERBS:
            yield from _through_verb(word)
        elif word.pos_ in NOUNS:
            yield from _through_noun(word)


def _governed(word: Token) -> Iterator[tuple[Token, Token]]:
    for preposition in children(word, "prep", "agent", "dative"):
        yield from ((preposition, noun) for noun in children(preposition, "pobj"))


def _whole(noun: Token) -> list[Token]:
    """With the rest of its list."""
    rest = (word for other in children(noun, "conj", "cc") for word in other.subtree)
    return [*phrase(noun), *rest]


def _through_verb(verb: Token) -> Iterator[WordTuple]:
    noun = subject_of(verb)
    if noun is None:
        return
    subject = phrase(noun, [verb]) if noun == verb.head else _whole(noun)
    relation = verb_group(verb)
    prefix = "is" if verb.tag_ in ("VBN", "VBG") and len(relation) == 1 else ""
    objects = children(verb, "dobj", "attr", "acomp", "xcomp", "ccomp")[:1]
    for object in objects:
        yield from stated(verb, subject, relation, _whole(object), prefix=prefix)
    relation += [word for object in objects for word in _whole(object)]
    for preposition, other in _governed(verb):
        if len(relation) < 9 and preposition.i > verb.i:
            yield from stated(verb, subject, [*relation, preposition], _whole(other), prefix=prefix)


def _through_noun(noun: Token) -> Iterator[WordTuple]:
    if noun.dep_ == "appos":
        for preposition, other in _governed(noun):
            role = [*phrase(noun, list(noun.rights)), preposition]
            yield from stated(noun, phrase(noun.head), role, phrase(other), prefix="is")
    elif noun.dep_ == "compound" and (noun.pos_, noun.head.pos_) == ("NOUN", "PROPN"):
        yield from stated(noun, phrase(noun.head, [noun]), [], phrase(noun), prefix="is")
    elif noun.dep_ == "poss" and noun.pos_ == "PROPN":
        owner = phrase(noun, children(noun, "case"))
        yield from stated(noun, owner, [], phrase(noun.head, [noun]), prefix="has")

"""Relations as runs of parts of speech between the nearest noun chunks, after ReVerb."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from spacy.tokens import Span, Token

from ..tuples import WordTuple
from .syntax import RELATIVE_PRONOUNS, VERBS, stated

_LETTERS = {"ADP": "p", "PART": "t", "ADV": "r", "ADJ": "w", "NOUN": "w", "DET": "w"}
# Verbs, then at most an adjective or a short noun phrase, and a preposition: "is a part of".
_RELATION = re.compile(r"(?:[rt]*v)+[rt]*(?:w{0,2}p+)?")


def _letter(word: Token) -> str:
    is_verb = word.pos_ in VERBS and word.dep_ != "amod"
    return "v" if is_verb else "r" if word.dep_ == "neg" else _LETTERS.get(word.pos_, "x")


def _noun_phrases(sentence: Span) -> list[Span]:
    """Noun chunks, joined across "of"."""
    doc, joined = sentence.doc, list[Span]()
    for chunk in sentence.noun_chunks:
        if joined and doc[joined[-1].end : chunk.start].text == "of":
            joined[-1] = doc[joined[-1].start : chunk.end]
        elif chunk.root.tag_ not in RELATIVE_PRONOUNS:
            joined.append(chunk)
    return joined


def by_phrases(sentence: Span) -> Iterator[WordTuple]:
    words = [word for word in sentence if not word.is_space]
    chunks = _noun_phrases(sentence)
    ends = [chunk.end for chunk in chunks]
    for match in _RELATION.finditer("".join(map(_letter, words))):
        relation = words[match.start() : match.end()]
        left, right = bisect_right(ends, relation[0].i), bisect_right(ends, relation[-1].i + 1)
        if left and right < len(chunks) and relation[0].tag_ != "TO":
            object = [word for word in chunks[right] if word.i > relation[-1].i]
            verb = [word for word in relation if word.pos_ in VERBS][-1]
            if object[0].i <= relation[-1].i + 2:
                yield from stated(verb, list(chunks[left - 1]), relation, object)

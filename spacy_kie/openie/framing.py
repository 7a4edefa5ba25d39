"""What a tuple owes to the text around it: a question, a heading, a lead-in or a quotation."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from .tuples import Indices, WordTuple

_STOPS = frozenset([".", "!", ";", "...", "…"])
_BULLETS = frozenset("-–•·*▪●○◦")
# A line that ends in a colon and has one of these governs the list under it.
_GOVERNING = frozenset("if unless whether when should that no not denies denied".split())
_DOUBTING_LABELS = frozenset("myth false hypothesis claim rumor rumour allegation".split())
_CLOSERS = {"“": "”", "``": "''", '"': '"'}
_LONGEST_QUOTATION = 300


def framed(
    tuples: Sequence[WordTuple], spelling: Sequence[str], bounds: Sequence[int]
) -> list[WordTuple | None]:
    """Each tuple with the context that other sentences give it, or None if it states nothing."""
    sentences = [bisect_right(bounds, found.words[-1]) - 1 for found in tuples]
    has_verb = {at for at, found in zip(sentences, tuples, strict=True) if not found.prefix}
    lead_ins, quotations = _lead_ins(spelling, bounds), _quotations(spelling)
    places = [quotations.get(found.words[0]) for found in tuples]
    speakers = {place: t.context for place, t in zip(places, tuples, strict=True) if t.context}
    results: list[WordTuple | None] = []
    for found, at, place in zip(tuples, sentences, places, strict=True):
        marks = _final_marks(spelling[max(bounds[at], bounds[at + 1] - 8) : bounds[at + 1]])
        is_heading = at not in has_verb and _STOPS.isdisjoint(marks)
        context = found.context or lead_ins.get(at) or place and speakers.get(place) or ()
        if is_heading or "?" in marks or "？" in marks:
            results.append(None)
        else:
            taken = found.words
            results.append(found._replace(context=[word for word in context if word not in taken]))
    return results


def _final_marks(words: Sequence[str]) -> set[str]:
    """The punctuation that ends a sentence, before and after any note's number."""
    marks: set[str] = set()
    for word in reversed(words):
        if any(map(str.isalpha, word)):
            return marks | (set(word.lstrip("abcdefghijklmnopqrstuvwxyz")) & {".", "?"})
        marks |= {word, *word}
    return marks


def _lead_ins(spelling: Sequence[str], bounds: Sequence[int]) -> dict[int, Indices]:
    found: dict[int, Indices] = {}
    governing: Indices = ()
    for at, (start, end) in enumerate(pairwise(bounds)):
        if spelling[start] in _DOUBTING_LABELS and end > start + 1 and spelling[start + 1] == ":":
            found[at] = [start]
        elif governing and (
            governing[-1] == start - 2
            or spelling[start][0] in _BULLETS
            or spelling[start][0].isdigit()
        ):
            found[at] = governing
        else:
            governing = ()
        if spelling[end - 1] == ":":
            signs = _GOVERNING if end - start > 2 else _DOUBTING_LABELS | {"denies"}
            governing = () if signs.isdisjoint(spelling[start:end]) else range(start, end - 1)
    return found


def _quotations(spelling: Sequence[str]) -> dict[int, int]:
    """For each quoted word, the first word of its quotation."""
    found: dict[int, int] = {}
    closer, start = "", 0
    for index, word in enumerate(spelling):
        if word == closer and index - start <= _LONGEST_QUOTATION:
            found |= dict.fromkeys(range(start, index), start)
            closer = ""
        elif word in _CLOSERS and not (index and spelling[index - 1].isdigit()):  # not inches
            closer, start = _CLOSERS[word], index + 1
    return found

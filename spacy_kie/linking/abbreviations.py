"""Abbreviations that a document defines, found as by Schwartz and Hearst (2003)."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from spacy.tokens import Doc, Span

_IN_BRACKETS = re.compile(r"[(\[]\s?([^\W_][\w+/.-]{0,11}(?: \w{1,4})?)\s?[)\];,]")
_LONG_IN_BRACKETS = re.compile(r"(?<![\w-])([A-Z][A-Z\d-]{1,7}) \(([^()\n]{6,80})\)")
_CLAUSE_END = re.compile(r".*(?:[.;:!?]\s|[()\[\]]\s|\n\s*\n)", re.DOTALL)
_PART = re.compile(r"\w+(?:[-/+.]\w+)*")
_LOOK_BACK = 120


def find_definitions(doc: Doc, text: str) -> dict[str, str]:
    """Each short form's first definition. Those of scispaCy's detector come first."""
    found: dict[str, str] = {}
    if Doc.has_extension("abbreviations"):
        for short in doc._.abbreviations or ():
            if isinstance(short, dict):  # with `make_serializable`
                found.setdefault(short["short_text"], short["long_text"])
            else:
                found.setdefault(short.text, str(short._.long_form))
    if "(" not in text and "[" not in text:
        return found
    for match in _IN_BRACKETS.finditer(text):
        before = _CLAUSE_END.sub("", text[max(0, match.start() - _LOOK_BACK) : match.start()], 1)
        if long_form := _long_form(match[1], before):
            found.setdefault(match[1], long_form)
    for short, words in _LONG_IN_BRACKETS.findall(text):
        if _long_form(short, words) == words:
            found.setdefault(short, words)
    return {short.removesuffix("s"): long for short, long in found.items() if short[2:]} | found


def appositions(spans: Sequence[Span], text: str) -> dict[str, str]:
    """A guess: a code in brackets after a span of its label names the same thing."""
    found: dict[str, str] = {}
    for long, short in pairwise(spans):
        between, code = (
            text[long.end_char : short.start_char],
            text[short.start_char : short.end_char],
        )
        is_code = len(code) <= 10 and sum(map(str.isupper, code)) > 1
        if is_code and long.label == short.label and between.strip() in ("(", "["):
            name = text[long.start_char : long.end_char]
            if len(name) > len(code):
                found.setdefault(code, name)
    return found


def _long_form(short: str, before: str) -> str | None:
    """The fewest words at the end of `before` that hold the short form's letters in order."""
    if short.islower() and len(short) > 4 or not any(map(str.isalpha, short)):
        return None
    if short.istitle() and short.isalpha() and len(short) > 3:  # a brand, or a remark
        return None
    if len(short) == 1:
        word = "".join(before.split()[-1:])
        return word if short.isupper() and len(word) > 5 and word[0].upper() == short else None
    letters = [c for c in short.removesuffix("s").lower() if c.isalnum()]
    candidate = " ".join(before.split()[-min(len(letters) + 5, 2 * len(letters)) :])
    lower, position = candidate.lower(), len(candidate)
    if len(lower) != len(candidate) or len(letters) < 2:
        return None
    for index in reversed(range(len(letters))):
        position = lower.rfind(letters[index], 0, position)
        while index == 0 and position > 0 and lower[position - 1].isalnum():
            position = lower.rfind(letters[0], 0, position)
        if position < 0:
            return None
    long_form = candidate[candidate.rfind(" ", 0, position + 1) + 1 :]
    words = long_form.split()
    is_tight = sum(len(word) > 4 for word in words) <= len(letters)
    return (
        long_form if is_tight and len(long_form) > len(short) + 2 and short not in words else None
    )


def expand(mention: str, definitions: Mapping[str, str]) -> str:
    if not definitions:
        return mention
    if mention in definitions:
        return definitions[mention]
    # "mitral stenosis (MS)" must not say it twice.
    plain = _IN_BRACKETS.sub(lambda match: "" if match[1] in definitions else match[0], mention)
    # A single letter is spelt out only where it stands alone: not in "hepatitis B".
    return _PART.sub(lambda part: len(part[0]) > 1 and definitions.get(part[0]) or part[0], plain)

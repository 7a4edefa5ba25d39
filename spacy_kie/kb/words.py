"""Reduce a name to the words that matter, so that its spellings and word orders meet.

Stored bases hold these words and their hashes: a change here needs a new format version.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from spacy.strings import hash_string  # type: ignore[attr-defined]

HASH_MASK = 2**64 - 1

_GREEK = "αalpha βbeta γgamma δdelta εepsilon κkappa λlambda μmu ωomega".split()
_SPELT_OUT = str.maketrans({name[0]: f" {name[1:]} " for name in _GREEK} | {"’": "'"})
_WORD = re.compile(r"[^\W\d_]+(?:'s\b)?|\d+")
_SKIPPED = frozenset("of the in on nos".split())
_NUMBERED = frozenset("type stage grade class factor phase".split())
_NUMBERS = {
    word: str(number)
    for words in ("i ii iii iv v vi vii viii ix x", "one two three four five")
    for number, word in enumerate(words.split(), 1)
}
_BRITISH = re.compile(r"(?<=[a-z])ae(?=[a-z]{2})|oe(?=[dsa][a-z]|a$)|(?<=[a-z]{3})our(?=s?$)")
_PLURAL = re.compile(r"(?<=..[^aeiou])ies$|(?:(?<=ss)|(?<=x)|(?<=sh)|(?<=tch))es$|(?<=..[^siu])s$")
_SHORT_PLURALS = frozenset(
    "legs arms eyes ears toes hips lips ribs gums meds labs rays cuts fits tics eggs nuts".split()
)
_PLURAL_ABBREVIATION = re.compile(r"(?<=[A-Z]{2})s\b")
_MINUS = re.compile(r"(?<=[A-Z\d])[-−](?=[ /,)]|$)")  # "ER- breast cancer"
# "non-ischemic" is one word, so that no part of it can stand for the whole.
_PREFIX = re.compile(
    r"\b(non|anti|pre|pseudo|hypo|hyper|brady|tachy|micro|macro|sub|intra|extra)[-‐–\s]+"
    r"(?!episode|event|attack|and\b|or\b)(?=[a-z])"
)
_SHORTHAND = {"pos": "positive", "neg": "negative", "pulm": "pulmonary", "resp": "respiratory"}
_AMERICAN = {"ae": "e", "oe": "e", "our": "or"}


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    word = _SHORTHAND.get(word, word.removesuffix("'s"))
    if len(word) <= 4 and word not in _SHORT_PLURALS:  # AIDS, POTS and TIPS are no plurals
        return word
    word = _BRITISH.sub(lambda match: _AMERICAN[match[0]], word.replace("sulph", "sulf"))
    return _PLURAL.sub(lambda match: "y" if match[0] == "ies" else "", word)


def name_words(name: str) -> list[str]:
    text = _MINUS.sub(" negative ", _PLURAL_ABBREVIATION.sub("", name)).lower()
    text = _PREFIX.sub(r"\1", text.replace("+", " positive "))
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text).translate(_SPELT_OUT)
        text = "".join(c for c in decomposed if not unicodedata.combining(c))
    found = _WORD.findall(text)
    words = [_stem(word) for word in found if word not in _SKIPPED] or found
    if not _NUMBERED.isdisjoint(words):
        words[1:] = [
            _NUMBERS.get(word, word) if before in _NUMBERED else word
            for before, word in zip(words, words[1:], strict=False)
        ]
    return words


def bag_hash(words: Iterable[str]) -> int:
    """The same for any order of the words. Being a sum, it is cheap to take of their subsets."""
    return sum(map(hash_string, words)) & HASH_MASK


def name_hash(name: str) -> int:
    return bag_hash(name_words(name))


def is_abbreviation(name: str) -> bool:
    return len(name) <= 7 and sum(map(str.isupper, name)) > max(1, sum(map(str.islower, name)) - 1)


def deletions(word: str) -> set[str]:
    """A word and its misspelling share one of these, if one edit lies between them."""
    return {word, *(word[:i] + word[i + 1 :] for i in range(len(word)))}

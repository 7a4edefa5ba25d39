"""A tuple as plain words, which is how benchmarks and other systems give it."""

import re
import string
from typing import NamedTuple

from ..triples import StoredTriple, spell

_NO_PART_OF_KEY = re.compile(rf"-[LR][RSC]B-|[\s{re.escape(string.punctuation)}“”‘’]")


class PlainTuple(NamedTuple):
    relation: str
    arguments: tuple[str, ...]  # the subject, then the object and the extras
    score: float | None = None

    @classmethod
    def of(cls, triple: StoredTriple, text: str) -> "PlainTuple":
        """Without its context, as in CaRB."""
        others = [spell(text, part) for part in (triple.object, *triple.extras) if part]
        relation = spell(text, triple.relation, triple.prefix, triple.suffix)
        return cls(relation, (spell(text, triple.subject), *others), triple.score)


def sentence_key(sentence: str) -> str:
    """What a sentence keeps however it is tokenised."""
    return _NO_PART_OF_KEY.sub("", sentence)

"""How the words of a mention differ from a name's, and which differences change a meaning."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ..kb.words import name_words

# Words that say how bad, where, when or how much, and leave the concept as it is.
MODIFIERS = frozenset(
    name_words(
        """mild moderate severe slight significant marked minimal trace small large extensive some
        left right bilateral l r lt rt bilat b sided side intermittent occasional frequent constant
        persistent recurrent progressive worsening new onset ongoing residual underlying known
        acute chronic diffuse focal localized multiple mildly moderately severely slightly very
        uncontrolled controlled poorly well stable active episode symptomatic asymptomatic obvious
        oral po iv intravenous topical inhaled subcutaneous daily nightly prn bid tid qid mg mcg ml
        tablet capsule cream ointment drip dose repeat routine serial baseline initial
        to his her their my this these both several any an longstanding"""
    )
)
# Words that a name may have beyond the mention without being any narrower.
_FILLERS = frozenset(
    name_words(
        """disease disorder syndrome drug agent therapy procedure surgery examination measurement
        test study and with to"""
    )
)
_NEGATORS = frozenset("no not without un post ex borderline".split())
# After a name, these make it something else: "heparin reversal", "stroke mimic", "Advil PM".
_CANCELLING = frozenset(
    name_words(
        """blocker blockade inhibitor antagonist binder reversal antidote fab antibody analog
        substitute free sparing negative mimic like prevention immunity risk insipidus
        pm d hct plus"""
    )
)
# With other words, these have other senses: "T wave depression".
_POLYSEMOUS = frozenset("depression cold tension hypo hyper".split())
_PREPOSITIONS = re.compile(
    r"(?i)\s(?:of|in|on|at|to|with|without|for|from|over|under|around|during|after|by|into)\s"
)
_CONJUNCTS = re.compile(
    r"(?i)\b(\w+),?(?:\s+(?:and|or|&|and/or)\s+|(?<=[a-z]{3})/(?=[a-z]{3}))(?=(\w+))"
)
_CONTRASTS = frozenset(
    name_words(
        """left right upper lower anterior posterior medial lateral acute chronic benign malignant
        primary secondary high low positive negative increased decreased elevated reduced
        systolic diastolic alpha beta gamma male female"""
    )
)
_CONTRASTING_PART = re.compile(
    r"^(?:hyp(?:o|er)|brady|tachy|micro|macro|int(?:ra|er)|extra|endo|exo|supra|infra|sub|pseudo"
    r"|non|anti|poly|oligo|a[bd](?=duct)|dys|il[ei](?=[ua]))"
    r"|(?:ectomy|[^s]otomy|ostomy|penia|cytosis|philia|phagia|phasia|plasia)$|uret(?:er|hr)"
)
_ENDING = re.compile(
    r"(?<=....)(?:ically|ical|icity|ation|ated|ating|ate|atic|ness|ing|ion|ive|ity|ism|osis|otic"
    r"|ous|ary|ial|ful|ed|ia|ic|al|ar|is|us|um|[aeiy])$"
)


class Difference(NamedTuple):
    dropped: tuple[str, ...]  # of the mention
    added: tuple[str, ...]  # of the name
    varied: int  # pairs of words with one stem, such as anemic and anemia


def difference(mention: Sequence[str], name: Sequence[str]) -> Difference:
    dropped = [word for word in mention if word not in name]
    added = [word for word in name if word not in mention]
    if "".join(dropped) == "".join(added):  # "heart burn"
        return Difference((), (), 0)
    varied = 0
    for word in added[:]:
        if other := next((other for other in dropped if _root(word) == _root(other)), None):
            dropped.remove(other)
            added.remove(word)
            varied += 1
    return Difference(tuple(dropped), tuple(added), varied)


@lru_cache(maxsize=50_000)
def _root(word: str) -> str:
    return _ENDING.sub("", word)


@lru_cache(maxsize=50_000)
def contrasts(word: str) -> frozenset[str]:
    """What sets a word against its neighbours: a number, a letter, *left*, *hypo-*, *-ectomy*."""
    if len(word) == 1 or word.isdigit() or word in _CONTRASTS or word in _NEGATORS:
        return frozenset([word])
    return frozenset(part[-5:] for part in _CONTRASTING_PART.findall(word))


def changes_meaning(mention: Sequence[str], name: Sequence[str]) -> bool:
    """Whether the name claims what the mention does not, or keeps what the mention negates."""
    said = frozenset().union(*map(contrasts, mention))
    if any(not contrasts(word) <= said for word in name):
        return True
    sides = [[word for word in words if word in ("left", "right")] for words in (mention, name)]
    if len(sides[1]) > 1 and sides[0] != sides[1]:
        return True
    if len(name) == 1 and name[0] in _POLYSEMOUS and not {*mention} - {*name} <= MODIFIERS:
        return True
    if any(a in name and b in _CANCELLING and b not in name for a, b in pairwise(mention)):
        return True
    whole = "".join(name)
    for word, following in zip(mention, [*mention[1:], ""], strict=True):
        if word in name or word in whole and len(word) > 4:
            continue
        if word in _NEGATORS and following in name and word + following not in whole:
            return True
        # "nonischemic" and "hypothyroidism" are no forms of "ischemic" and "thyroid".
        if any(len(other) > 3 and other[:6] in word[1:] for other in name if other not in mention):
            is_prefixed = word.startswith(("un", "pre", "a", "in", "im", "de")) or contrasts(word)
            if is_prefixed and word[:5] not in whole:
                return True
    return False


def conjuncts(mention: str) -> list[tuple[str, str]]:
    """The words on either side of each *and*, *or* and slash, unless they only give a side."""
    pairs = ((name_words(a), name_words(b)) for a, b in _CONJUNCTS.findall(mention))
    return [(a[-1], b[0]) for a, b in pairs if a and b and not {a[-1], b[0]} <= MODIFIERS]


def is_guess(differing: Difference) -> bool:
    """Whether the name says more than the mention, or puts one word for another."""
    if not _FILLERS.issuperset(differing.added):
        return True
    return bool(differing.added) and not (MODIFIERS | _FILLERS).issuperset(differing.dropped)


@lru_cache(maxsize=1)
def head_word(mention: str) -> str:
    """The noun that says what kind of thing a mention is: *pain*, in *sharp pain in the knee*."""
    words = name_words(_PREPOSITIONS.split(mention.partition(",")[0], 1)[0])
    nouns = [w for w in words if w not in MODIFIERS and len(w) > 1 and not w.isdigit()]
    return nouns[-1] if nouns else ""

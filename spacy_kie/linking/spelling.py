"""Correct the slips in a mention, where the correction is beyond doubt."""

from ..kb.names import NameIndex
from ..kb.words import bag_hash
from .meaning import contrasts

# Vocabularies have typos of their own: a word in this share of the aliases may be a slip for a
# word that is this much commoner.
_RARE, _MUCH_COMMONER = 1 / 10_000, 50

Respelt = tuple[list[str], dict[str, float]]  # the words, and the doubt of each corrected one


def respell(words: list[str], index: NameIndex) -> Respelt:
    corrected = _whole_name(words, index) or [_clear_correction(word, index) for word in words]
    pairs = zip(words, corrected, strict=True)
    return corrected, {new: 8 / len(new) for old, new in pairs if new != old}


def _whole_name(words: list[str], index: NameIndex) -> list[str] | None:
    """The one name that correcting one word gives: the other words settle what was meant."""
    names = []
    for place, word in enumerate(words if len(words) > 1 else ()):
        if len(word) > 3 and (count := index.count(word)) <= _RARE * len(index):
            for other in index.neighbours(word):
                name = [*words[:place], other, *words[place + 1 :]]
                is_likely = index.count(other) >= _MUCH_COMMONER * count
                if (
                    is_likely
                    and contrasts(word) <= contrasts(other)
                    and index.exact(bag_hash(name))
                ):
                    names.append(name)
    return names[0] if len(names) == 1 else None


def _clear_correction(word: str, index: NameIndex) -> str:
    """A word such as "hypetension" could be either of two opposites, and stays as it is."""
    best, *others = index.respellings(word) or [word]
    is_clear = all(
        contrasts(other) == contrasts(best) and index.count(best) >= 3 * index.count(other)
        for other in others
    )
    return best if is_clear and contrasts(word) <= contrasts(best) else word

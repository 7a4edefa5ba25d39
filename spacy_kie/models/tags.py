"""BILOU tags, and decoding that allows only well-formed sequences of them.

Tag 0 is outside; each label then has four: begin, inside, last and unit.
"""

import numpy as np
from numpy.typing import NDArray

from ..text.layout import Ints
from .backend import Floats

OUTSIDE = 0
BEGIN, INSIDE, LAST, UNIT = range(4)


def count_tags(n_labels: int) -> int:
    return 1 + 4 * n_labels


def span_tags(label: int, length: int) -> Ints:
    parts = [UNIT] if length == 1 else [BEGIN, *[INSIDE] * (length - 2), LAST]
    return 1 + 4 * label + np.array(parts)


def _allowed(n_tags: int) -> NDArray[np.bool_]:
    """Whether a tag (column) may follow another (row)."""
    tags = np.arange(n_tags)
    label, part = np.divmod(tags - 1, 4)
    is_open = (tags > 0) & np.isin(part, (BEGIN, INSIDE))
    goes_on = (tags > 0) & np.isin(part, (INSIDE, LAST))
    return np.where(is_open[:, None], goes_on & (label[:, None] == label), ~goes_on)


def _viterbi(log_probs: Floats, transitions: Floats) -> Ints:
    best = transitions[OUTSIDE] + log_probs[0]
    pointers = []
    for row in log_probs[1:]:
        paths = best[:, None] + transitions
        pointers.append(paths.argmax(axis=0))
        best = paths.max(axis=0) + row
    tags = [(best + transitions[:, OUTSIDE]).argmax()]
    for pointer in reversed(pointers):
        tags.append(pointer[tags[-1]])
    return np.array(tags[::-1])


def decode(log_probs: Floats, bounds: Ints) -> tuple[Ints, Ints, Ints, Floats]:
    """The best spans within sentences: first word, last word, label and least tag probability."""
    allowed = _allowed(log_probs.shape[1])
    tags = log_probs.argmax(axis=1)
    # Where the best tags are well-formed as they stand, no search can better them.
    previous = np.roll(tags, 1)
    previous[bounds[:-1]] = OUTSIDE
    is_wrong = ~allowed[previous, tags]
    is_wrong[bounds[1:] - 1] |= ~allowed[tags[bounds[1:] - 1], OUTSIDE]
    transitions = np.where(allowed, 0.0, -np.inf)
    for sentence in np.flatnonzero(np.logical_or.reduceat(is_wrong, bounds[:-1])):
        words = slice(bounds[sentence], bounds[sentence + 1])
        tags[words] = _viterbi(log_probs[words], transitions)
    label, part = np.divmod(tags - 1, 4)
    first = np.flatnonzero((tags > 0) & np.isin(part, (BEGIN, UNIT)))
    last = np.flatnonzero((tags > 0) & np.isin(part, (LAST, UNIT)))
    chosen = np.where(tags > 0, log_probs[np.arange(len(tags)), tags], 0)
    return first, last, label[first], np.exp(np.minimum.reduceat(chosen, first))

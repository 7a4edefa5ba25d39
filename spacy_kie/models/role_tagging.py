"""What comes before and after SupervisedOIE's network: its marks, its loss and its beam search."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from spacy.tokens import Doc

from ..openie.votes import N_ROLES, Ballot
from ..text.layout import Ints, Layout
from .backend import Floats
from .losses import cross_entropy, log_softmax

N_SYNTAX_MARKS = 2048  # parts of speech and dependency labels are hashed into these; 0 is no word

# What V2 knows of the words before: the last one's role or, if it had none, the latest role there
# was. Each state, and the role of the next word, give the next state.
_NEXT_STATE = np.array([[after, 1, 2, 3] for after in (0, 4, 5, 6, 4, 5, 6)])
N_STATES = len(_NEXT_STATE)


class Tree:
    """Each word's part of speech and dependency label, and its neighbours in the parse."""

    def __init__(self, doc: Doc, layout: Layout):
        columns = doc.to_array(["POS", "DEP", "HEAD"]).reshape(-1, 3)[layout.tokens]
        self.labels = 1 + (columns[:, :2] % np.uint64(N_SYNTAX_MARKS - 1)).astype(np.int64)
        words = np.arange(len(columns))
        parents = layout.tokens.searchsorted(layout.tokens + columns[:, 2].view(np.int64))
        # The word, its parent, and its nearest children on the left and on the right.
        self.family = np.full((len(words) + 1, 4), -1)
        self.family[words, 0] = words
        self.family[words, 1] = np.where(parents == words, -1, parents)
        lefts, rights = words[words < parents], words[words > parents][::-1]
        self.family[parents[lefts], 2], self.family[parents[rights], 3] = lefts, rights

    def marks(self, ballot: Ballot) -> Ints:
        own = np.hstack([self.labels[ballot.start : ballot.end], ballot.votes])
        family = self.family[ballot.start : ballot.end] - ballot.start
        is_there = (family >= 0) & (family < len(own))
        return own.take(family, axis=0, mode="clip") * is_there[:, :, None]


def role_loss(scores: Floats, lessons: Sequence[tuple[int, Ints]]) -> tuple[float, Floats]:
    """A lesson is a first row and the roles from there on. Several may share their rows."""
    by_previous = scores.reshape(len(scores), -1, N_ROLES)
    gradient = np.zeros_like(by_previous)
    total = 0.0
    for row, roles in lessons:
        states = accumulate(roles[:-1], lambda state, role: _NEXT_STATE[state, role], initial=0)
        previous = list(states) if by_previous.shape[1] > 1 else 0
        places = (np.arange(row, row + len(roles)), previous)
        loss, part = cross_entropy(by_previous[places], roles)
        gradient[places] += part
        total += loss
    return total, gradient.reshape(scores.shape)


def best_roles(scores: Floats, beam_width: int) -> list[tuple[Ints, float]]:
    """Sequences of roles, each with the geometric mean of its words' probabilities."""
    log_probs = log_softmax(scores.reshape(-1, N_ROLES)).reshape(len(scores), -1, N_ROLES)
    if not beam_width:
        best = log_probs[:, 0]
        return [(best.argmax(axis=1), float(np.exp(best.max(axis=1).mean())))]
    paths, states, totals = np.zeros((1, 0), np.int64), np.zeros(1, np.int64), np.zeros(1)
    for choices in log_probs:
        extended = (totals[:, None] + choices[states]).ravel()
        kept = np.argsort(-extended, kind="stable")[:beam_width]
        rows, roles = np.divmod(kept, N_ROLES)
        paths, states = np.column_stack([paths[rows], roles]), _NEXT_STATE[states[rows], roles]
        totals = extended[kept]
    return list(zip(paths, np.exp(totals / len(scores)).tolist(), strict=True))

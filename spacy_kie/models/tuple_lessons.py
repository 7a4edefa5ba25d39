"""What the tuple reader should answer at each step, given the right tuples."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..openie.steps import COLUMNS, Step, Thread, anchor_steps, by_anchor, tags_of
from ..openie.tuples import WordTuple
from ..text.layout import Ints
from ..triples import PREFIXES, SUFFIXES
from .backend import Floats
from .losses import UNKNOWN, cross_entropy
from .requests import Words

# A tuple has many tags, but few of the other answers.
_WEIGHTS = {"tag": 1.0, "anchor": 3.0, "prefix": 2.0, "suffix": 2.0, "negated": 3.0, "more": 3.0}


def tuple_lesson(
    gold: Sequence[WordTuple], words: Words, spelling: Sequence[str], is_labelled: NDArray[np.bool_]
) -> tuple[list[Step], Ints]:
    """The steps, and a row of targets for each word that they read."""
    groups = by_anchor((found for found in gold if found.words), spelling)
    is_anchor = np.zeros(len(spelling), dtype=np.int64)
    is_anchor[list(groups)] = 1
    steps = [step for step in anchor_steps(words.bounds) if is_labelled[step.words[0]]]
    targets = [np.zeros((0, len(COLUMNS)), dtype=np.int64)]
    for step in steps:
        targets.append(np.full((len(step.words), len(COLUMNS)), UNKNOWN))
        targets[-1][:, 1] = is_anchor[step.words]
    for anchor, tuples in groups.items():
        thread = Thread(anchor, *words.sentence_bounds(anchor))
        for count, found in enumerate(tuples, 1):
            steps.append(thread.step())
            target = np.full((len(steps[-1].words), len(COLUMNS)), UNKNOWN)
            target[:, 0] = tags_of(found, steps[-1].words)
            implied = PREFIXES.index(found.prefix), SUFFIXES.index(found.suffix)
            target[0, 2:] = *implied, found.negated, count < len(tuples)
            targets.append(target)
            thread.add(found)
    return steps, np.concatenate(targets)


def tuple_loss(scores: Floats, targets: Ints) -> tuple[float, Floats]:
    total, gradient = 0.0, np.empty_like(scores)
    for (name, columns), target in zip(COLUMNS.items(), targets.T, strict=True):
        loss, part = cross_entropy(scores[:, columns], target)
        total, gradient[:, columns] = total + _WEIGHTS[name] * loss, _WEIGHTS[name] * part
    return total, gradient

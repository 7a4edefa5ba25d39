"""Read the tuples of a batch of sentences from the tuple reader, a round of steps at a time."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import log

import numpy as np
from numpy.typing import ArrayLike

from ..openie.steps import COLUMNS, Step, Thread, anchor_steps, parts_of
from ..openie.tuples import WordTuple
from ..triples import PREFIXES, SUFFIXES
from .backend import Floats
from .head import Request
from .losses import log_softmax
from .requests import Words, sequence_requests

# What a tuple's score is worked out from, and the weight of each before any calibration.
EVIDENCE = {
    "constant": 1.5,
    "log probability of its anchor": 1.0,
    "least log probability of a 'more' that led to it": 1.0,
    "least log probability of a tag": 1.0,
    "log of its length": 0.0,
    "log of its place among its anchor's tuples": 0.0,
    "has an implied verb": 0.0,
    "has a context": 0.0,
}
_LEAST_ANCHOR, _LEAST_MORE = log(0.15), log(0.3)
_LAST_PLACE = 3  # later members of a list are as sure as this one


def probabilities(evidence: ArrayLike, calibration: ArrayLike) -> Floats:
    return 0.5 + 0.5 * np.tanh(np.dot(evidence, calibration) / 2)  # the logistic function


def step_requests(words: Words, steps: Sequence[Step]) -> list[Request]:
    anchors = np.array([step.anchor for step in steps], dtype=np.int64)
    return sequence_requests(words, [s.words for s in steps], [s.marks for s in steps], anchors)


def decode_tuples(
    read: Callable[[Sequence[Request]], Floats], words: Words
) -> tuple[list[WordTuple], Floats]:
    """The tuples in the order of the text, and a row of evidence for each."""
    scores = read(step_requests(words, list(anchor_steps(words.bounds))))
    as_anchor = log_softmax(scores[:, COLUMNS["anchor"]])[:, 1]
    anchors = np.flatnonzero(as_anchor >= _LEAST_ANCHOR).tolist()
    # Each open thread, with the least sure "more" that has led to it.
    threads = [(Thread(anchor, *words.sentence_bounds(anchor)), 0.0) for anchor in anchors]
    found: list[tuple[int, WordTuple, list[float]]] = []
    # Each sentence gets about as many steps as it has words, even from an untrained network.
    spent: Counter[int] = Counter()
    while threads:
        spent.update(thread.start for thread, _ in threads)
        steps = [thread.step() for thread, _ in threads]
        scores = read(step_requests(words, steps))
        edges = np.cumsum([0, *(len(step.words) for step in steps)])
        tag_scores = log_softmax(scores[:, COLUMNS["tag"]])
        tags = tag_scores.argmax(axis=1).tolist()
        worst = np.minimum.reduceat(tag_scores.max(axis=1), edges[:-1]).tolist()
        of_tuples = scores[edges[:-1]]
        prefixes, suffixes, negations = (
            of_tuples[:, COLUMNS[name]].argmax(axis=1).tolist()
            for name in ("prefix", "suffix", "negated")
        )
        more = log_softmax(of_tuples[:, COLUMNS["more"]])[:, 1].tolist()
        still_open = []
        for i, (thread, weakest) in enumerate(threads):
            raw = WordTuple(
                *((), (), (), (), ()),
                PREFIXES[prefixes[i]],
                SUFFIXES[suffixes[i]],
                negations[i] == 1,
            ).with_parts(parts_of(tags[edges[i] : edges[i + 1]], steps[i].words.tolist()))
            if raw in thread.tuples or not raw.words:
                continue
            if thread.tuples and not raw.subject:  # a list's members share it
                shared = [word for word in thread.tuples[-1].subject if word not in raw.words]
                raw = raw._replace(subject=shared)
            thread.add(raw)
            row = [1.0, as_anchor[thread.anchor], weakest, worst[i], log(len(raw.words))]
            place = min(len(thread.tuples), _LAST_PLACE)
            row += [log(place), bool(raw.prefix), bool(raw.context)]
            found.append((thread.anchor, raw, row))
            if more[i] >= _LEAST_MORE and spent[thread.start] < thread.end - thread.start:
                still_open.append((thread, min(weakest, more[i])))
        threads = still_open
    found.sort(key=lambda item: item[0])
    evidence = np.array([row for *_, row in found], dtype=np.float32)
    return [one for _, one, _ in found], evidence.reshape(-1, len(EVIDENCE))

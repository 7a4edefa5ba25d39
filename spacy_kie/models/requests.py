"""Prepare the inputs of the heads' networks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from spacy.tokens import Doc

from ..text.layout import Ints, Layout
from .batching import batches_by_length
from .head import Request

_WORDS_IN_A_CALL = 1024
_READER_BATCH = (4096, 600)  # steps in one call, and how many of them may be padding
_SEQUENCE_BATCH = (512, 64)  # small, so that the later rounds of a batch still fill two cores
_MAX_SPAN_WORDS = 100  # of a longer span, the reader sees the start


@dataclass(frozen=True)
class Words:
    """The words of a batch of documents, numbered through all of them."""

    layouts: list[Layout]
    offsets: Ints  # each document's first word, then the number of words
    tokens: Ints
    bounds: Ints  # each sentence's first word, then the number of words

    @classmethod
    def of(cls, docs: Sequence[Doc]) -> "Words":
        layouts = [Layout.of(doc) for doc in docs]
        offsets = np.cumsum([0, *(len(layout.tokens) for layout in layouts)])
        token_offsets = np.cumsum([0, *map(len, docs)])
        tokens = [layout.tokens + token_offsets[i] for i, layout in enumerate(layouts)]
        bounds = [layout.bounds[:-1] + offsets[i] for i, layout in enumerate(layouts)]
        return cls(
            layouts,
            offsets,
            np.concatenate([offsets[:0], *tokens]),
            np.concatenate([*bounds, offsets[-1:]]),
        )

    def sentence(self, words: Ints) -> Ints:
        return np.searchsorted(self.bounds, words, side="right") - 1

    def sentence_bounds(self, word: int) -> list[int]:
        sentence = self.sentence(np.asarray(word))
        return self.bounds[sentence : sentence + 2].tolist()

    def spelling(self, docs: Sequence[Doc]) -> list[str]:
        return [word for part in map(Layout.spelling, self.layouts, docs) for word in part]


def tagger_requests(words: Words) -> list[Request]:
    items = np.arange(len(words.tokens))
    parts = (slice(i, i + _WORDS_IN_A_CALL) for i in range(0, len(items), _WORDS_IN_A_CALL))
    return [Request(words.tokens[part], (), items[part]) for part in parts]


def count_roles(n_spans: int, n_types: int) -> int:
    return n_spans * n_types + n_spans + 1


def reader_requests(
    words: Words, first: Ints, last: Ints, types: Ints, margin: int
) -> list[Request]:
    """Each item is a row of spans in one sentence: their first and last words, and their types.

    The reader sees the spans, what lies between them and `margin` words on either side.
    """
    n_spans = first.shape[1]
    sentences = words.sentence(first[:, 0])
    floor, ceiling = words.bounds[sentences], words.bounds[sentences + 1]
    last = np.minimum(np.minimum(last, first + _MAX_SPAN_WORDS), ceiling[:, None] - 1)
    starts = np.maximum(first.min(axis=1) - margin, floor)
    lengths = np.minimum(last.max(axis=1) + 1 + margin, ceiling) - starts
    requests = []
    for items in batches_by_length(lengths, *_READER_BATCH):
        start, length = starts[items], lengths[items]
        read = start + np.minimum(np.arange(length.max())[:, None], length - 1)
        # Outside the spans a word's role is how many lie before it; inside, the span and its type.
        roles = (read[:, :, None] > last[items]).sum(axis=2)
        for span in range(n_spans):
            inside = (read >= first[items, span]) & (read <= last[items, span])
            roles = np.where(inside, n_spans + 1 + types[items, span] * n_spans + span, roles)
        distinct, rows = np.unique(read, return_inverse=True)
        edges = np.concatenate([first[items].T, last[items].T]) - start
        arrays = (rows.reshape(read.shape), roles, length, np.ascontiguousarray(edges))
        requests.append(Request(words.tokens[distinct], arrays, items))
    return requests


def sequence_requests(
    words: Words, sequences: Sequence[Ints], marks: Sequence[Ints], *of_items: Ints
) -> list[Request]:
    """Each item is a sequence of words, each with a row of marks. Each word gives a row."""
    lengths = np.array([len(sequence) for sequence in sequences], dtype=np.int64)
    if not len(lengths):
        return []
    firsts = np.cumsum(lengths) - lengths
    all_words, all_marks = np.concatenate(sequences), np.concatenate(marks)
    requests = []
    for items in batches_by_length(lengths, *_SEQUENCE_BATCH):
        length, steps = lengths[items], np.arange(lengths[items].max())[:, None]
        places = firsts[items] + np.minimum(steps, length - 1)
        distinct, rows = np.unique(all_words[places], return_inverse=True)
        kept = np.flatnonzero(steps < length)
        arrays = (rows.reshape(places.shape), all_marks[places], length, kept)
        further = tuple(values[items] for values in of_items)
        requests.append(Request(words.tokens[distinct], arrays + further, places.flat[kept]))
    return requests

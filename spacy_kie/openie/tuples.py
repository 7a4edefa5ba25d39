"""A tuple as indices of words, which is how extractors work on it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..text.layout import Layout
from ..triples import StoredTriple, Stretches
from .alignment import runs

Indices = Sequence[int]


class WordTuple(NamedTuple):
    subject: Indices
    relation: Indices
    object: Indices = ()
    extras: Sequence[Indices] = ()
    context: Indices = ()
    prefix: str = ""
    suffix: str = ""
    negated: bool = False
    score: float | None = None

    @property
    def parts(self) -> tuple[Indices, ...]:
        return (self.subject, self.relation, self.object, *self.extras, self.context)

    @property
    def words(self) -> list[int]:
        """All but the context's, in order."""
        return sorted({word for part in self.parts[:-1] for word in part})

    def with_parts(self, parts: Sequence[Indices]) -> "WordTuple":
        subject, relation, object, *extras, context = parts
        return WordTuple(subject, relation, object, list(filter(None, extras)), context, *self[5:])

    def shifted(self, shift: int) -> "WordTuple":
        return self.with_parts([[word + shift for word in part] for part in self.parts])


def to_words(triple: StoredTriple, layout: Layout) -> WordTuple:
    def words(stretches: Stretches) -> list[int]:
        if not stretches:
            return []
        firsts, lasts = layout.words(*zip(*stretches, strict=True))
        edges = zip(firsts.tolist(), lasts.tolist(), strict=True)
        return sorted({word for first, last in edges for word in range(first, last + 1)})

    return WordTuple((), (), (), (), (), *triple[5:]).with_parts(list(map(words, triple.parts)))


def to_offsets(tuples: Sequence[WordTuple], layout: Layout) -> list[StoredTriple]:
    starts, ends, triples = layout.starts.tolist(), layout.ends.tolist(), []
    for found in tuples:
        subject, relation, object, *extras, context = (
            tuple([(starts[first], ends[last]) for first, last in runs(part)])
            for part in found.parts
        )
        triples.append(StoredTriple(subject, relation, object, tuple(extras), context, *found[5:]))
    return triples

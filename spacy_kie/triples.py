"""Open IE triples: the flat form that a Doc stores, and the objects that users read."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

TRIPLES_KEY = "kie.triples.v1"
TRIPLE_SPANS_KEY = "kie.triple_spans.v1"  # the span group that holds their entities, if any

# Words that a relation may have although its sentence does not.
PREFIXES = ("", "is", "has")
SUFFIXES = ("", "of", "in", "from")

# An entity with one of these keeps a triple or a relation from being a fact. The first wins.
NOT_FACTS = ("other_person", "absent", "hypothetical", "possible")

Stretches = tuple[tuple[int, int], ...]  # character offsets, in order


class StoredTriple(NamedTuple):
    subject: Stretches
    relation: Stretches
    object: Stretches
    extras: tuple[Stretches, ...] = ()
    context: Stretches = ()
    prefix: str = ""
    suffix: str = ""
    negated: bool = False
    score: float | None = None

    @property
    def parts(self) -> tuple[Stretches, ...]:
        return (self.subject, self.relation, self.object, *self.extras, self.context)

    @property
    def extent(self) -> tuple[int, int]:
        offsets = [offset for part in self.parts for stretch in part for offset in stretch]
        return min(offsets), max(offsets)

    def moved(self, move: Callable[[int], int]) -> "StoredTriple":
        """With each offset mapped."""
        parts = [tuple((move(start), move(end)) for start, end in part) for part in self.parts]
        subject, relation, object, *extras, context = parts
        return StoredTriple(subject, relation, object, tuple(extras), context, *self[5:])


def spell(text: str, stretches: Stretches, prefix: str = "", suffix: str = "") -> str:
    """The words of a part, on one line."""
    return " ".join(" ".join([prefix, *(text[a:b] for a, b in stretches), suffix]).split())


def _key(name: str | None) -> str:
    return TRIPLES_KEY if name is None else f"{TRIPLES_KEY}.{name}"


def _length(doc: Doc) -> int:
    return doc[-1].idx + len(doc[-1]) if len(doc) else 0


def _frozen(value: Any) -> Any:
    """A Doc that was serialised gives lists back."""
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def stored_triples(doc: Doc, name: str | None = None) -> list[StoredTriple] | None:
    """The document's own triples, or a named system's. None where nothing looked for any."""
    length, rows = doc.user_data.get(_key(name), (None, ()))
    if length != _length(doc):  # `Span.as_doc` copies them, but they are not of that text
        return None
    return [StoredTriple(*row) for row in (rows if isinstance(rows, tuple) else _frozen(rows))]


def store_triples(doc: Doc, triples: Iterable[StoredTriple], name: str | None = None) -> None:
    doc.user_data[_key(name)] = _length(doc), tuple(map(tuple, triples))


class Source:
    """What the parts of one document's triples share, each worked out once."""

    def __init__(self, doc: Doc, entities: Callable[[], Sequence[Span]]):
        self.doc, self._find_entities = doc, entities

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Source) and self.doc is other.doc

    def __hash__(self) -> int:
        return id(self.doc)

    @cached_property
    def _entities(self) -> tuple[list[Span], list[int], int]:
        spans = sorted(self._find_entities(), key=lambda span: span.start_char)
        longest = max((span.end_char - span.start_char for span in spans), default=0)
        return spans, [span.start_char for span in spans], longest

    @cached_property
    def text(self) -> str:
        return self.doc.text

    def entities_in(self, stretches: Stretches) -> list[Span]:
        spans, starts, longest = self._entities
        found = {
            index: spans[index]
            for start, end in stretches
            for index in range(bisect_right(starts, start - longest), bisect_right(starts, end - 1))
            if spans[index].end_char > start
        }
        return list(found.values())


@dataclass(frozen=True)
class Part:
    """Words of a sentence, in order but perhaps with gaps. It iterates over its tokens."""

    source: Source
    offsets: Stretches
    prefix: str = ""
    suffix: str = ""

    @property
    def text(self) -> str:
        return spell(self.source.text, self.offsets, self.prefix, self.suffix)

    @property
    def spans(self) -> list[Span]:
        doc = self.source.doc
        spans = (doc.char_span(*stretch, alignment_mode="expand") for stretch in self.offsets)
        return [span for span in spans if span is not None]

    @property
    def tokens(self) -> list[Token]:
        return [token for span in self.spans for token in span if not token.is_space]

    @property
    def ents(self) -> list[Span]:
        """The entities that lie in it, wholly or in part."""
        return self.source.entities_in(self.offsets)

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    def __bool__(self) -> bool:
        return bool(self.offsets or self.prefix)

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Triple:
    subject: Part
    relation: Part
    object: Part
    extras: list[Part]
    context: Part | None
    score: float | None
    negated: bool

    @classmethod
    def of(cls, stored: StoredTriple, source: Source) -> "Triple":
        return cls(
            Part(source, stored.subject),
            Part(source, stored.relation, stored.prefix, stored.suffix),
            Part(source, stored.object),
            [Part(source, extra) for extra in stored.extras],
            Part(source, stored.context) if stored.context else None,
            stored.score,
            stored.negated,
        )

    @property
    def assertion(self) -> str | None:
        """What its entities are asserted to be. None where it has none that was assessed."""
        parts = (self.subject, self.relation, self.object, *self.extras)
        assertions = {entity._.assertion for part in parts for entity in part.ents} - {None}
        if not assertions:
            return None
        otherwise = "absent" if self.negated else "present"
        return next((doubt for doubt in NOT_FACTS if doubt in assertions), otherwise)

    @property
    def stored(self) -> StoredTriple:
        return StoredTriple(
            *(self.subject.offsets, self.relation.offsets, self.object.offsets),
            extras=tuple(extra.offsets for extra in self.extras),
            context=self.context.offsets if self.context else (),
            prefix=self.relation.prefix,
            suffix=self.relation.suffix,
            negated=self.negated,
            score=self.score,
        )

    def __hash__(self) -> int:
        return hash(self.stored)

    def __repr__(self) -> str:
        parts = "; ".join(map(repr, [self.subject, self.relation, self.object, *self.extras]))
        notes = [f"context: {self.context}"] * bool(self.context) + ["negated"] * self.negated
        return f"({parts})" + "".join(f" [{note}]" for note in notes)

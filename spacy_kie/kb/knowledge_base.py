"""The knowledge base as users and spaCy see it."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import spacy.kb
import srsly
from spacy.tokens import Span
from spacy.vocab import Vocab

from ..annotations import OPEN_BASES
from ..errors import KieError
from . import builder, embeddings
from .arrays import ArrayFile
from .concept import Concept
from .embeddings import Embeddings, Floats
from .entries import Edge
from .names import IS_NAME, IS_WEAK, NO_CONCEPT
from .semantic_types import GROUP_OF
from .store import Store, closure
from .words import bag_hash, name_words

_VERSIONS = {builder.STORE: builder.FORMAT_VERSION, embeddings.VECTORS: embeddings.FORMAT_VERSION}
_MIN_SIMILARITY = 0.4
_ANCESTOR_LEVELS = 3  # beyond these, a concept's ancestors say little about it


@dataclass(frozen=True)
class Prediction:
    """What the embeddings suggest. It is no fact of the base."""

    head: Concept
    relation: str
    tail: Concept
    score: float
    predicted: bool = True


class KnowledgeBase(spacy.kb.KnowledgeBase):
    """Wherever a method takes an id, a cross-reference will do, and an unknown one raises."""

    def __init__(self, path: str | Path | None = None, vocab: Vocab | None = None):
        super().__init__(Vocab() if vocab is None else vocab, 1)
        self._files: dict[str, ArrayFile] = {}
        self._store: Store | None = None
        self.embeddings: Embeddings | None = None
        if path is not None:
            self.from_disk(path)

    @property
    def store(self) -> Store:
        if self._store is None:
            raise KieError("There is no knowledge base. Name one in the linker's `kb_path`.")
        return self._store

    def is_empty(self) -> bool:
        return self._store is None

    def __len__(self) -> int:
        return 0 if self.is_empty() else len(self.store.ids)

    def __contains__(self, id: str) -> bool:
        return bool(self.store.find(id))

    def __getitem__(self, id: str) -> Concept:
        return Concept(self.store, self.store.rows(id)[0])

    def __iter__(self) -> Iterator[Concept]:
        return (Concept(self.store, row) for row in range(len(self)))

    def descendants(self, id: str) -> set[str]:
        """The ids of the concept and of all that counts as it."""
        return {self.store.ids[row] for row in closure(self.store.rows(id), self.store.children)}

    def edges(self, id: str) -> list[Edge]:
        """The edges that start at a concept."""
        ids, row = self.store.ids, self[id].row
        return [Edge(ids[row], relation, ids[tail]) for relation, tail in self.store.edges(row)]

    def search(self, name: str, limit: int = 10) -> list[Concept]:
        """The concepts with this name or a similar one, best first."""
        return [Concept(self.store, row) for row in self._similarities(name, limit)]

    def _similarities(self, name: str, limit: int) -> dict[int, float]:
        index, words = self.store.index, name_words(name)
        respelt = [(index.respellings(word) or [word])[0] for word in words]
        ranked = [(1.0, row) for row in index.exact(bag_hash(respelt))]
        ranked += index.trigrams.search(" ".join(respelt), 4 * limit)
        matches = [(round(cosine, 4), index.match(row)) for cosine, row in ranked]
        matches.sort(
            key=lambda pair: (
                -pair[0],
                -(pair[1].flags & IS_NAME),
                pair[1].flags & IS_WEAK,
                -bool(pair[1].label),
                -bool(self.store.children[max(0, pair[1].concept)]),
                -pair[1].uses,
            )
        )
        best: dict[int, float] = {}
        for cosine, match in matches:
            if cosine >= _MIN_SIMILARITY and match.concept != NO_CONCEPT:
                best.setdefault(match.concept, cosine)
        return dict(islice(best.items(), limit))

    def vector(self, id: str) -> Floats | None:
        """Of a concept, a semantic type ("T047") or a group ("DISO")."""
        if id in GROUP_OF or id in GROUP_OF.values():
            return self.embeddings.get(id) if self.embeddings else None
        level = [self[id]]
        if self.embeddings is None:
            return None
        for _ in range(1 + _ANCESTOR_LEVELS):
            for names in ([c.id for c in level], [xref for c in level for xref in c.xrefs]):
                if found := [v for v in map(self.embeddings.get, names) if v is not None]:
                    return np.mean(found, axis=0)
            level = [parent for concept in level for parent in concept.parents]
        return None

    def nearest(self, id: str, limit: int = 10) -> list[tuple[Concept, float]]:
        """The concepts whose vectors have the highest cosine with this one's."""
        trained, vector = self._require_embeddings(), self.vector(id)
        if vector is None:
            return []
        cosines, itself = trained.cosines(vector), self.store.find(id)
        found: dict[Concept, float] = {}
        for node in np.argsort(-cosines):
            if len(found) >= limit:
                break
            for row in self.store.find(trained.nodes[node])[:1]:
                if row not in itself:
                    found.setdefault(Concept(self.store, row), float(cosines[node]))
        return list(found.items())

    def predict_relation(self, a: str, b: str) -> Prediction | None:
        """The relation that scores highest in either direction, whether or not any holds."""
        trained, predictions = self._require_embeddings(), []
        for head, tail in ((self[a], self[b]), (self[b], self[a])):
            head_vector, tail_vector = self.vector(head.id), self.vector(tail.id)
            if head_vector is not None and tail_vector is not None:
                scores = trained.relation_scores(head_vector, tail_vector, head.groups, tail.groups)
                predictions += [Prediction(head, r, tail, score) for r, score in scores.items()]
        return max(predictions, key=lambda prediction: prediction.score, default=None)

    def _require_embeddings(self) -> Embeddings:
        if self.embeddings is None:
            raise KieError("This knowledge base has no vectors. Train them with `kie kb embed`.")
        return self.embeddings

    def get_candidates(self, mention: Span) -> list[spacy.kb.Candidate]:
        strings, similarities = self.vocab.strings, self._similarities(mention.text, 10)
        # An exact match must stand out from the many that are merely near.
        weights = {self.store.ids[row]: cosine**8 for row, cosine in similarities.items()}
        alias, total = strings.add(mention.text), sum(weights.values())
        return [
            spacy.kb.Candidate(self, strings.add(id), 1, self.get_vector(id), alias, weight / total)
            for id, weight in weights.items()
        ]

    def get_vector(self, entity: str) -> list[float]:
        vector = self.vector(entity) if entity in self else None
        return [0.0] * self.entity_vector_length if vector is None else vector.tolist()

    def _open(self, files: dict[str, ArrayFile]) -> "KnowledgeBase":
        self._files = files
        if files:
            self._store = Store(files[builder.STORE])
            vectors = files.get(embeddings.VECTORS)
            self.embeddings = Embeddings(vectors) if vectors else None
            super().__init__(self.vocab, self.embeddings.width if self.embeddings else 1)
            OPEN_BASES[self._store.meta["build"]] = self
        return self

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Any:
        folder = Path(path).expanduser()
        if not (folder / builder.STORE).is_file():
            raise KieError(
                f"{path} holds no knowledge base. Check the path, or run `kie kb build`."
            )
        present = (name for name in _VERSIONS if (folder / name).exists())
        return self._open({name: ArrayFile(folder / name, _VERSIONS[name]) for name in present})

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        self._warn_if_licensed()
        for name in _VERSIONS:
            if name in self._files:
                self._files[name].save(Path(path, name))
            else:
                Path(path, name).unlink(missing_ok=True)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Any:
        return self.from_contents(srsly.msgpack_loads(bytes_data))

    def from_contents(self, files: dict[str, bytes]) -> "KnowledgeBase":
        """From the files of a base's folder, by name."""
        return self._open({name: ArrayFile(files[name], _VERSIONS[name]) for name in files})

    def to_bytes(self, **kwargs: Any) -> bytes:
        self._warn_if_licensed()
        return srsly.msgpack_dumps({name: bytes(f.content) for name, f in self._files.items()})

    def _warn_if_licensed(self) -> None:
        if self._store and self._store.meta["licensed"]:
            warnings.warn(
                "This knowledge base holds UMLS content, which is licensed. Share the saved "
                "pipeline only with others who hold a UMLS licence.",
                stacklevel=3,
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (None, self.vocab), self._files

    def __setstate__(self, files: dict[str, ArrayFile]) -> None:
        self._open(files)

"""`kie_encoder`: encodes each sentence once, for all the heads."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, to_numpy

from ..models.backend import Floats
from ..models.listener import EncoderListener


class _Memory:
    """The latest batch's vectors. They stay off the Doc, which would keep and save them."""

    def __init__(self) -> None:
        self.seen: WeakSet[Doc] = WeakSet()
        self.vectors: WeakKeyDictionary[Doc, Floats] = WeakKeyDictionary()
        self.backprop: Callable | None = None
        self.gradients: list[Floats] | None = None
        self.training_docs: list[Doc] = []

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()


class Encoder(TrainablePipe):
    def __init__(self, vocab: Vocab, model: Model, name: str):
        self.vocab, self.model, self.name = vocab, model, name
        self.cfg: dict[str, Any] = {}
        self.listener_map: dict[str, list[EncoderListener]] = {}
        self._memory = _Memory()

    @property
    def listeners(self) -> list[EncoderListener]:
        return [listener for found in self.listener_map.values() for listener in found]

    @property
    def listening_components(self) -> list[str]:
        return list(self.listener_map)

    def add_listener(self, listener: EncoderListener, component_name: str) -> None:
        listener.encoder = self
        self.listener_map.setdefault(component_name, []).append(listener)

    def remove_listener(self, listener: EncoderListener, component_name: str) -> bool:
        listeners = self.listener_map.get(component_name, [])
        was_listening = listener in listeners
        listeners[:] = [other for other in listeners if other is not listener]
        return was_listening

    def find_listeners(self, component: Any) -> None:
        model = getattr(component, "model", None)
        for node in model.walk() if isinstance(model, Model) else ():
            if isinstance(node, EncoderListener) and node.upstream_name in ("*", self.name):
                self.add_listener(node, component.name)

    def predict(self, docs: Iterable[Doc]) -> list[Floats]:
        return self.model.predict(list(docs))

    def set_annotations(self, docs: Iterable[Doc], vectors: Sequence[Floats]) -> None:
        self._memory.vectors = WeakKeyDictionary(zip(docs, vectors, strict=True))
        self._memory.seen.update(self._memory.vectors)

    def has_seen(self, doc: Doc) -> bool:
        return doc in self._memory.seen

    def vectors(self, docs: Sequence[Doc], is_train: bool) -> tuple[list[Floats], Callable]:
        """What a head reads. Documents of an earlier batch, or retokenised since, are redone."""
        memory = self._memory
        found = {doc: memory.vectors.get(doc) for doc in docs}
        ready = {doc: v for doc, v in found.items() if v is not None and len(v) == len(doc)}
        if stale := [doc for doc in docs if doc not in ready]:
            ready.update(zip(stale, self.predict(stale), strict=True))
        is_learning = is_train and list(docs) == memory.training_docs
        return [ready[doc] for doc in docs], self._add_gradients if is_learning else lambda _: []

    def _add_gradients(self, gradients: Sequence[Floats]) -> list[Any]:
        earlier: list[Any] = self._memory.gradients or [0] * len(gradients)
        self._memory.gradients = [a + to_numpy(b) for a, b in zip(earlier, gradients, strict=True)]
        return []

    def _backprop(self) -> None:
        """Pass on what the heads have sent, once for all of them."""
        memory = self._memory
        if memory.backprop and memory.gradients:
            memory.backprop(memory.gradients)
            self._memory = _Memory()

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        self._backprop()
        docs = [example.predicted for example in examples]
        vectors, self._memory.backprop = self.model.begin_update(docs)
        self._memory.training_docs = docs
        self.set_annotations(docs, vectors)
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        self._backprop()
        self.model.finish_update(sgd)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        self.model.initialize()

"""`kie_linker`: concepts of a knowledge base on spans."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from random import random
from typing import Any, NamedTuple

import numpy as np
import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..annotations import NO_LINK, Link, get_spans, store_links
from ..errors import KieError, check_format
from ..files import staged
from ..kb.builder import STORE
from ..kb.knowledge_base import KnowledgeBase
from ..linking.abbreviations import appositions, expand, find_definitions
from ..linking.candidates import CandidateFinder, Options
from ..linking.context import Context, Cues
from ..linking.features import COLUMN
from ..linking.site_aliases import ANY_LABEL, SiteAliases, read_rules
from ..models.ranker import Evidence, choice_loss, softmax_with_none
from ..text.layout import text_of
from .labels import LabelMap

FORMAT_VERSION = 1
_STATE, _BASE = "ranker", "kb"
_N_LISTED = 5

Links = dict[int, Link]  # by the span's place in its group


class _Question(NamedTuple):
    doc: int
    span: int
    options: Options


class Linker(TrainablePipe):
    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        spans_key: str | None,
        scorer: Callable | None,
        *,
        kb_path: str | Path | None,
        aliases_path: str | Path | None,
        label_map: Mapping[str, str],
        threshold: float,
        strict: bool,
    ):
        if not 0 <= threshold <= 1:
            raise KieError(f"{name}: `threshold` is a probability, from 0 to 1.")
        self.vocab, self.model, self.name, self.scorer = vocab, model, name, scorer
        self.spans_key, self.threshold, self._strict = spans_key, threshold, strict
        self.label_map = LabelMap(name, label_map)
        self.cfg: dict[str, Any] = {}
        self._kb_path = kb_path
        self._rules = read_rules(Path(aliases_path).expanduser()) if aliases_path else []
        self._use(KnowledgeBase(kb_path, vocab))

    @property
    def kb(self) -> KnowledgeBase:
        return self._kb

    @kb.setter
    def kb(self, kb: KnowledgeBase) -> None:
        """A base set here is saved with the pipeline."""
        if self._kb_path:
            raise KieError(f"{self.name} takes its base from `kb_path`: change that instead.")
        self._use(kb)

    def _use(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        if not kb.is_empty():
            site = SiteAliases(self._rules, kb.store)
            self.finder, self._cues = CandidateFinder(kb.store, site, self._strict), Cues(kb.store)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg.get("labels", ()))

    def _ask(
        self, docs: Sequence[Doc], span_sources: Iterable[Doc], unlabelled: float = 0.0
    ) -> tuple[list[_Question], Evidence, Any]:
        """The spans that have candidates, the evidence for those, and where each span's starts.

        `unlabelled` is the share of spans whose label is hidden, to learn to do without one.
        """
        if self.kb.is_empty():
            raise KieError(f"{self.name} has no knowledge base. Name one in its `kb_path`.")
        known = (*self.labels, ANY_LABEL) if self.labels else None
        questions, in_context = [], []
        for owner, (doc, source) in enumerate(zip(docs, span_sources, strict=True)):
            spans = get_spans(source, self.spans_key)
            if not (usable := self.label_map.usable(spans, known)):
                continue
            if unlabelled:
                usable = [(i, ANY_LABEL if random() < unlabelled else label) for i, label in usable]
            text = text_of(doc)
            definitions = find_definitions(doc, text) | (
                {} if self._strict else appositions(spans, text)
            )
            all_options = [
                self._options(
                    text[spans[index].start_char : spans[index].end_char], label, definitions
                )
                for index, label in usable
            ]
            context = Context(source, all_options, self._cues)
            for (index, _), options in zip(usable, all_options, strict=True):
                if options.candidates:
                    questions.append(_Question(owner, index, options))
                    in_context += context.features(options, spans[index].start, spans[index].end)
        candidates = [c for question in questions for c in question.options.candidates]
        features = np.array([c.features for c in candidates], np.float32).reshape(-1, len(COLUMN))
        features[:, COLUMN["is_in_document"] :] = np.reshape(in_context, (-1, 3))
        keys = np.fromiter(chain.from_iterable(c.keys for c in candidates), np.uint64)
        owners = np.repeat(np.arange(len(candidates)), [len(c.keys) for c in candidates])
        starts = np.cumsum([0, *(len(question.options.candidates) for question in questions)])
        return questions, Evidence(features, keys, owners), starts[:-1]

    def _options(self, mention: str, label: str, definitions: Mapping[str, str]) -> Options:
        options = self.finder.find(expand(mention, definitions), label)
        if self._strict or options.is_exact:
            return options
        as_written = self.finder.find(mention, label)  # a guess: the short form has a known sense
        return as_written if as_written.is_exact else options

    def predict(self, docs: Iterable[Doc]) -> list[Links]:
        docs = list(docs)
        return self.link(docs, docs)

    def link(self, docs: Sequence[Doc], span_sources: Sequence[Doc]) -> list[Links]:
        """The links for the spans of `span_sources`: the same documents, or their gold."""
        questions, evidence, starts = self._ask(docs, span_sources)
        links: list[Links] = [{} for _ in docs]
        if questions:
            probabilities = softmax_with_none(self.model.predict(evidence), starts).tolist()
            for (doc, span, options), start in zip(questions, starts.tolist(), strict=True):
                own = probabilities[start : start + len(options.candidates)]
                if link := self._decide(options, own):
                    links[doc][span] = link
        return links

    def _decide(self, options: Options, probabilities: list[float]) -> Link | None:
        candidates, total = options.candidates, sum(probabilities)
        if options.is_decided:
            probabilities, total = [p / total for p in probabilities], 1
        order = sorted(range(len(candidates)), key=probabilities.__getitem__, reverse=True)
        # Rival concepts for a name are near duplicates, but an abbreviation's senses are not.
        is_open = options.is_abbreviation and not options.is_decided
        if (probabilities[order[0]] if is_open else total) < self.threshold:
            return None
        ranked = [(candidates[index].id, probabilities[index]) for index in order[:_N_LISTED]]
        return Link(ranked, candidates[order[0]].backed_off)

    def set_annotations(self, docs: Iterable[Doc], predictions: Sequence[Links]) -> None:
        for doc, links in zip(docs, predictions, strict=True):
            store_links(doc, self.spans_key, links, self.kb.store.meta["build"])

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        kb: str | None = None,
    ) -> None:
        """`kb` is the folder of a base to save with the pipeline."""
        if kb:
            self.kb = KnowledgeBase(kb, self.vocab)
        spans = (span for eg in get_examples() for span in get_spans(eg.reference, self.spans_key))
        self.cfg["labels"] = sorted(
            {self.label_map[s.label_] for s in spans if s.kb_id} - {ANY_LABEL}
        )

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        references = [example.reference for example in examples]
        questions, evidence, starts = self._ask(references, references, drop)
        if not questions:
            return losses
        scores, backprop = self.model.begin_update(evidence)
        probabilities, gradient = softmax_with_none(scores, starts), np.zeros_like(scores)
        spans = [get_spans(reference, self.spans_key) for reference in references]
        for (doc, span, options), start in zip(questions, starts, strict=True):
            if gold := spans[doc][span].kb_id_:
                right = self.kb.store.find_any(gold)
                is_right = np.array([c.concept in right for c in options.candidates])
                own = slice(start, start + len(is_right))
                if gold != NO_LINK and not is_right.any() and not self._strict:
                    continue  # a linker that always guesses has nothing to learn here
                loss, gradient[own] = choice_loss(probabilities[own], is_right)
                losses[self.name] += loss
        backprop(gradient)
        if sgd:
            self.finish_update(sgd)
        return losses

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """On the gold spans."""
        references = [example.reference for example in examples]
        pairs = [
            (span.kb_id_, links[index].ranked[0][0] if index in links else "")
            for reference, links in zip(references, self.link(references, references), strict=True)
            for index, span in enumerate(get_spans(reference, self.spans_key))
        ]
        return self.scorer(pairs, kb=self.kb) if self.scorer else {}

    def state(self) -> dict[str, Any]:
        """All but the base."""
        return {"format": FORMAT_VERSION, "cfg": self.cfg, "model": self.model.to_bytes()}

    def load_state(self, state: Mapping[str, Any]) -> None:
        check_format(state.get("format"), FORMAT_VERSION, "This linker")
        self.cfg.update(state["cfg"])
        self.model.from_bytes(state["model"])
        for rule in self._rules if self.labels else ():
            if rule.label not in ("", *map(str.upper, self.labels)):
                raise KieError(f"{rule.place}: the label must be one of {', '.join(self.labels)}.")

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        base = {} if self._kb_path else {_BASE: self.kb.to_bytes()}
        return srsly.msgpack_dumps(self.state() | base)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "Linker":
        state = srsly.msgpack_loads(bytes_data)
        self.load_state(state)
        if _BASE in state and not self._kb_path:
            self._use(KnowledgeBase(vocab=self.vocab).from_bytes(state[_BASE]))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        with staged(Path(path, _STATE)) as scratch:
            scratch.write_bytes(srsly.msgpack_dumps(self.state()))
        if not (self._kb_path or self.kb.is_empty()):
            self.kb.to_disk(Path(path, _BASE))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Linker":
        self.load_state(srsly.msgpack_loads(Path(path, _STATE).read_bytes()))
        if Path(path, _BASE, STORE).exists() and not self._kb_path:
            self._use(KnowledgeBase(Path(path, _BASE), self.vocab))
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        state = {k: v for k, v in vars(self).items() if k not in ("finder", "_cues")}
        shared = {name: getattr(self, name) for name in ("vocab", "model", "name", "cfg", "scorer")}
        return Linker.__new__, (type(self),), state | shared

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)
        self._use(self._kb)


def linker_of(nlp: Language) -> Linker:
    for _, component in nlp.components:
        if isinstance(component, Linker):
            return component
    raise KieError("This pipeline has no kie_linker.")

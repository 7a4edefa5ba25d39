"""Everything that a config can name.

spaCy imports this module in every program that creates a pipeline. So each function imports what
it builds, and a program that uses none of them pays nothing and gains no extensions.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_LISTENER = {"@architectures": "kie.EncoderListener.v1"}
_TRIPLES_SCORER = {"@scorers": "kie.triples_scorer.v1"}
_SPAN_READER = {"@architectures": "kie.SpanReader.v1", "tok2vec": _LISTENER}


@Language.factory(
    "kie_sections", default_config={"headings": {}, "prose": False}, assigns=["token.is_sent_start"]
)
def make_sections(
    nlp: Language, name: str, headings: dict[str, list[str]], prose: bool = False
) -> Any:
    from .components.sections import Sectioniser

    return Sectioniser(headings, prose)


@Language.factory("kie_encoder", default_config={"model": {"@architectures": "kie.Encoder.v1"}})
def make_encoder(nlp: Language, name: str, model: Model) -> Any:
    from .components.encoder import Encoder

    return Encoder(nlp.vocab, model, name)


@Language.factory(
    "kie_entities",
    default_config={
        "model": {"@architectures": "kie.Tagger.v1", "tok2vec": _LISTENER},
        "spans_key": None,
        "scorer": {"@scorers": "kie.entities_scorer.v1"},
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
    assigns=["doc.ents"],
)
def make_entities(
    nlp: Language, name: str, model: Model, spans_key: str | None, scorer: Callable | None
) -> Any:
    from .components.entities import EntityTagger

    return EntityTagger(nlp.vocab, model, name, spans_key, scorer)


@Language.factory(
    "kie_attributes",
    default_config={
        "model": _SPAN_READER,
        "spans_key": None,
        "label_map": {},
        "margin": 8,
        "attributes": ["assertion", "status", "negated"],
        "thresholds": {},
        "scorer": {"@scorers": "kie.attributes_scorer.v1"},
    },
    default_score_weights={"gold_attributes_f": 1.0},
)
def make_attributes(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str | None,
    label_map: dict[str, str],
    margin: int,
    attributes: list[str],
    thresholds: dict[str, float],
    scorer: Callable | None,
) -> Any:
    from .components.attributes import AttributeClassifier

    shared = (nlp.vocab, model, name, spans_key, scorer, label_map, margin)
    return AttributeClassifier(*shared, attributes=attributes, thresholds=thresholds)


@Language.factory(
    "kie_relations",
    default_config={
        "model": _SPAN_READER,
        "spans_key": None,
        "label_map": {},
        "margin": 4,
        "threshold": 0.4,
        "max_distance": None,
        "symmetric": [],
        "tail_only": [],
        "scorer": {"@scorers": "kie.relations_scorer.v1"},
    },
    default_score_weights={"gold_rels_f": 1.0, "rels_f": 0.0},
)
def make_relations(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str | None,
    label_map: dict[str, str],
    margin: int,
    threshold: float,
    max_distance: int | None,
    symmetric: list[str],
    tail_only: list[str],
    scorer: Callable | None,
) -> Any:
    from .components.relations import RelationClassifier

    return RelationClassifier(
        *(nlp.vocab, model, name, spans_key, scorer, label_map, margin),
        threshold=threshold,
        max_distance=max_distance,
        symmetric=symmetric,
        tail_only=tail_only,
    )


@Language.factory(
    "kie_openie",
    default_config={
        "model": {"@architectures": "kie.TupleReader.v1", "tok2vec": _LISTENER},
        "spans_key": None,
        "threshold": 0.3,
        "triples_key": None,
        "scorer": _TRIPLES_SCORER,
    },
    default_score_weights={"triples_f": 1.0},
)
def make_openie(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str | None,
    threshold: float,
    triples_key: str | None,
    scorer: Callable | None,
) -> Any:
    from .components.openie import OpenExtractor

    return OpenExtractor(nlp.vocab, model, name, spans_key, scorer, threshold, triples_key)


@Language.factory("kie_openie_rules", default_config={"rules": "clauses", "triples_key": None})
def make_openie_rules(nlp: Language, name: str, rules: str, triples_key: str | None) -> Any:
    from .components.triple_finders import RuleExtractor

    return RuleExtractor(rules, triples_key)


@Language.factory("kie_openie_file", default_config={"triples_key": None})
def make_openie_file(nlp: Language, name: str, path: str | Path, triples_key: str | None) -> Any:
    from .components.triple_finders import OutsideSystem
    from .formats.carb import read_output

    return OutsideSystem(read_output(Path(path)), triples_key)


@Language.factory("kie_openie_vote", default_config={"per_tuple": True, "triples_key": None})
def make_openie_vote(
    nlp: Language, name: str, systems: list[str], per_tuple: bool, triples_key: str | None
) -> Any:
    from .components.triple_finders import MajorityVote

    return MajorityVote(systems, per_tuple, triples_key)


@Language.factory(
    "kie_openie_ensemble",
    default_config={
        "model": {
            "@architectures": "kie.RoleTagger.v1",
            "tok2vec": {"@architectures": "kie.WordVectors.v1"},
        },
        "per_tuple": True,
        "beam_width": 0,
        "triples_key": None,
        "scorer": _TRIPLES_SCORER,
    },
    default_score_weights={"triples_f": 1.0},
)
def make_openie_ensemble(
    nlp: Language,
    name: str,
    model: Model,
    systems: list[str],
    per_tuple: bool,
    beam_width: int,
    triples_key: str | None,
    scorer: Callable | None,
) -> Any:
    from .components.ensemble import SupervisedEnsemble

    shared = (nlp.vocab, model, name, scorer, triples_key)
    return SupervisedEnsemble(*shared, systems, per_tuple, beam_width)


@Language.factory(
    "kie_linker",
    default_config={
        "model": {"@architectures": "kie.Ranker.v1"},
        "kb_path": None,
        "aliases_path": None,
        "spans_key": None,
        "label_map": {},
        "threshold": 0.5,
        "strict": True,
        "scorer": {"@scorers": "kie.links_scorer.v1"},
    },
    default_score_weights={"links_f": 1.0, "links_p": 0.0, "links_r": 0.0},
    assigns=["token.ent_kb_id"],
)
def make_linker(
    nlp: Language,
    name: str,
    model: Model,
    kb_path: str | Path | None,
    aliases_path: str | Path | None,
    spans_key: str | None,
    label_map: dict[str, str],
    threshold: float,
    strict: bool,
    scorer: Callable | None,
) -> Any:
    from .components.linker import Linker

    return Linker(
        *(nlp.vocab, model, name, spans_key, scorer),
        kb_path=kb_path,
        aliases_path=aliases_path,
        label_map=label_map,
        threshold=threshold,
        strict=strict,
    )


@registry.misc("kie.KnowledgeBase.v1")
def make_kb_loader(path: Path | None = None) -> Callable:
    """For spaCy's `entity_linker`: its `kb_loader` or, with no path, its `generate_empty_kb`."""
    from .kb.knowledge_base import KnowledgeBase

    return lambda vocab, entity_vector_length=None: KnowledgeBase(path, vocab)


@registry.tokenizers("kie.ClinicalTokenizer.v1")
def make_clinical_tokenizer() -> Callable:
    from .text.tokenizer import clinical_tokenizer

    return clinical_tokenizer


@registry.architectures("kie.Encoder.v1")
def make_encoder_model(
    name: str = DEFAULT_ENCODER,
    rank: int = 32,
    embedding_rank: int = 16,
    window: int = 160,
    dropout: float = 0.1,
) -> Model:
    from .models.encoder import build_encoder

    return build_encoder(name, rank, embedding_rank, window, dropout)


@registry.architectures("kie.EncoderListener.v1")
def make_listener(upstream: str = "*") -> Model:
    from .models.listener import EncoderListener

    return EncoderListener(upstream)


def _torch_head(tok2vec: Model, network: str, **settings: Any) -> Model:
    from .models.head import build_head
    from .models.torch_backend import TorchBackend

    return build_head(tok2vec, TorchBackend(), network, settings)


@registry.architectures("kie.Tagger.v1")
def make_tagger(tok2vec: Model, hidden_width: int = 128, dropout: float = 0.1) -> Model:
    return _torch_head(tok2vec, "Tagger", hidden_width=hidden_width, dropout=dropout)


@registry.architectures("kie.SpanReader.v1")
def make_span_reader(
    tok2vec: Model, reader_width: int = 64, hidden_width: int = 128, dropout: float = 0.1
) -> Model:
    widths = {"reader_width": reader_width, "hidden_width": hidden_width}
    return _torch_head(tok2vec, "SpanReader", dropout=dropout, **widths)


@registry.architectures("kie.TupleReader.v1")
def make_tuple_reader(
    tok2vec: Model, reader_width: int = 192, depth: int = 2, dropout: float = 0.1
) -> Model:
    sizes = {"reader_width": reader_width, "depth": depth}
    return _torch_head(tok2vec, "TupleReader", dropout=dropout, **sizes)


@registry.architectures("kie.RoleTagger.v1")
def make_role_tagger(
    tok2vec: Model,
    words: bool = True,
    syntax: bool = True,
    neighbours: bool = True,
    word_dropout: float = 0.1,
) -> Model:
    inputs = {"words": words, "syntax": syntax, "neighbours": neighbours}
    return _torch_head(tok2vec, "RoleTagger", word_dropout=word_dropout, **inputs)


@registry.architectures("kie.WordVectors.v1")
def make_word_vectors() -> Model:
    from .models.word_vectors import build_word_vectors

    return build_word_vectors()


@registry.architectures("kie.Ranker.v1")
def make_ranker(hidden_width: int = 32) -> Model:
    from .linking.features import PRIOR_WEIGHTS
    from .models.ranker import build_ranker

    return build_ranker(list(PRIOR_WEIGHTS.values()), hidden_width)


@registry.architectures("kie.OnnxEncoder.v1")
def make_onnx_encoder(threads: int | None = None) -> Model:
    from .models.encoder import EncoderModel
    from .runtime.onnx_backend import OnnxBackend

    return EncoderModel(OnnxBackend(threads))


@registry.architectures("kie.OnnxHead.v1")
def make_onnx_head(tok2vec: Model, threads: int | None = None) -> Model:
    from .models.head import build_head
    from .runtime.onnx_backend import OnnxBackend

    return build_head(tok2vec, OnnxBackend(threads))


@registry.scorers("kie.entities_scorer.v1")
def make_entities_scorer() -> Callable:
    from .scoring.scorers import score_entities

    return score_entities


@registry.scorers("kie.attributes_scorer.v1")
def make_attributes_scorer() -> Callable:
    from .scoring.scorers import score_attributes

    return score_attributes


@registry.scorers("kie.relations_scorer.v1")
def make_relations_scorer() -> Callable:
    from .scoring.scorers import score_relations

    return score_relations


@registry.scorers("kie.triples_scorer.v1")
def make_triples_scorer() -> Callable:
    from .scoring.triples import score_triples

    return score_triples


@registry.scorers("kie.links_scorer.v1")
def make_links_scorer() -> Callable:
    from .scoring.links import score_links

    return score_links


@registry.readers("kie.Records.v1")
def make_records_reader(
    path: Path | None,
    spans_key: str | None = None,
    sentences: bool = False,
    shuffle: bool = False,
    augment: dict[str, float] | None = None,
    having: str | None = None,
    limit: int = 0,
    annotate: list[str] | None = None,
    further: dict[str, str | Path | None] | None = None,
) -> Callable:
    from .training.reader import RecordCorpus

    shared = (path, spans_key, sentences, shuffle, augment or {}, having)
    return RecordCorpus(*shared, limit, annotate or [], list((further or {}).values()))

"""Train and compare graph embeddings with PyKEEN."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import KieError
from ..kb.embeddings import SCORERS, VECTORS, Floats, write_embeddings
from ..kb.entries import Edge
from ..kb.knowledge_base import KnowledgeBase
from .graph import Split

BASELINE = "most frequent answer"
_METRICS = {
    "MRR": "inverse_harmonic_mean_rank",
    **{f"Hits@{k}": f"hits_at_{k}" for k in (1, 3, 10)},
}
_FREE = {"entity_constrainer": None, "entity_initializer": "xavier_normal"}
MODELS: dict[str, dict[str, Any]] = {
    "TransE": {**_FREE, "scoring_fct_norm": 1},
    "DistMult": {**_FREE, "regularizer": None},
    "ComplEx": {"regularizer": None, "entity_initializer": "xavier_normal"},
    "ConvE": {
        "output_channels": 4,
        "apply_batch_normalization": False,  # it would tell a batch of negatives by its statistics
        "input_dropout": 0,
        "output_dropout": 0,
        "feature_map_dropout": 0,
    },
    "ConvKB": {"num_filters": 4, "hidden_dropout_rate": 0, "regularizer": None},
}
_MIN_SIGNATURE_SHARE = 0.02


@dataclass(frozen=True)
class Settings:
    width: int = 64
    epochs: int = 15
    negatives: int = 48
    learn_rate: float = 0.02
    decay: float = 0.5
    use_names: bool = True
    batch_size: int = 4096


def _factory(edges: Sequence[Edge], like: Any = None) -> Any:
    if not find_spec("pykeen"):
        raise KieError("Embeddings need PyKEEN: install spacy-kie's `train` extra.")
    from pykeen.triples import TriplesFactory

    for library in ("pykeen", "torch_max_mem"):
        logging.getLogger(library).setLevel(logging.ERROR)
    ids = {"entity_to_id": like.entity_to_id, "relation_to_id": like.relation_to_id} if like else {}
    return TriplesFactory.from_labeled_triples(np.array(edges, dtype=object), **ids)


def _in_order(ids: dict[str, int]) -> list[str]:
    return sorted(ids, key=ids.__getitem__)


def train_model(kb: KnowledgeBase, name: str, triples: Any, settings: Settings) -> Any:
    import torch
    from pykeen.models import model_resolver
    from pykeen.training import SLCWATrainingLoop
    from pykeen.utils import resolve_device

    from .named_nodes import NamedNodes

    if name not in MODELS:
        raise KieError(f"There is no model {name!r}. Choose from: {', '.join(MODELS)}.")
    model: Any = model_resolver.make(
        name,
        triples_factory=triples,
        embedding_dim=settings.width // 2 if name == "ComplEx" else settings.width,
        loss="crossentropy",
        random_seed=0,
        **MODELS[name],
    )
    if name not in SCORERS:  # a convolution for each negative costs too much on a CPU
        settings = replace(settings, negatives=6, learn_rate=settings.learn_rate / 2)
    elif name == "TransE":
        settings = replace(settings, learn_rate=settings.learn_rate / 2)
    if settings.use_names:
        names = [kb[node].name if node in kb else "" for node in _in_order(triples.entity_to_id)]
        model.entity_representations[0] = NamedNodes(model.entity_representations[0], names)
    model.to(resolve_device())
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=triples,
        optimizer=torch.optim.Adam(
            model.parameters(),
            settings.learn_rate,
            weight_decay=settings.decay,
            decoupled_weight_decay=True,
            fused=True,
        ),
        # Wrong relations are among the negatives, so that relations' scores can be compared.
        negative_sampler_kwargs={
            "num_negs_per_pos": settings.negatives,
            "corruption_scheme": ("head", "tail", "head", "tail", "head", "relation"),
        },
        automatic_memory_optimization=False,
    )
    batch_size = min(settings.batch_size, max(2, triples.num_triples // 10))
    loop.train(triples, settings.epochs, batch_size, use_tqdm=False, pin_memory=False)
    return model


def compare_models(
    kb: KnowledgeBase, split: Split, names: Sequence[str], settings: Settings
) -> Iterator[dict[str, Any]]:
    """Filtered ranks of both ends of the held-out edges, among all nodes; ties share a rank."""
    train = _factory(split.train)
    from pykeen.evaluation import RankBasedEvaluator
    from pykeen.models import MarginalDistributionBaseline

    dev, test = (_factory(edges, train).mapped_triples for edges in (split.dev, split.test))

    def measure(model: Any, triples: Any) -> dict[str, float]:
        results = RankBasedEvaluator().evaluate(
            model,
            triples,
            batch_size=4,
            additional_filter_triples=[train.mapped_triples, dev, test],
            use_tqdm=False,
        )
        return {title: results.get_metric(f"both.realistic.{m}") for title, m in _METRICS.items()}

    for name in (BASELINE, *names):
        if name == BASELINE:
            model = MarginalDistributionBaseline(train, entity_margin=False)
            model.register_buffer("anchor", test)  # the evaluator asks it for its device
        else:
            model = train_model(kb, name, train, settings)
        yield {"model": name, "dev MRR": measure(model, dev)["MRR"], **measure(model, test)}


def train_vectors(
    kb: KnowledgeBase, edges: Sequence[Edge], name: str, settings: Settings, folder: Path
) -> None:
    if name not in SCORERS:
        raise KieError(
            f"The vectors of {name} need its network. Choose from: {', '.join(SCORERS)}."
        )
    triples = _factory(edges)
    vectors, relations = tables_of(train_model(kb, name, triples, settings))
    nodes, names = _in_order(triples.entity_to_id), _in_order(triples.relation_to_id)
    meta = {"model": name, "relations": names, "signatures": _signatures(kb, edges)}
    write_embeddings(folder / VECTORS, nodes, vectors, relations, meta)


def tables_of(model: Any) -> list[Floats]:
    """The vectors of the nodes, and those of the relations."""
    parts = (model.entity_representations, model.relation_representations)
    return [part[0]().detach().cpu().numpy().view(np.float32) for part in parts]


def _signatures(kb: KnowledgeBase, edges: Sequence[Edge]) -> dict[str, list[str]]:
    """For each relation between concepts, the pairs of groups that it commonly joins."""
    groups = {concept.id: concept.groups or [""] for concept in kb}
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for head, relation, tail in edges:
        seen[relation].update(
            f"{a} {b}" for a in groups.get(head, ()) for b in groups.get(tail, ())
        )
    return {
        relation: sorted(p for p, n in pairs.items() if n >= _MIN_SIGNATURE_SHARE * pairs.total())
        for relation, pairs in seen.items()
    }

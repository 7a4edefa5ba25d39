"""The factories of the Open IE components."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from thinc.api import Model

from .components import LISTENER

_TRIPLES_SCORER = {"@scorers": "kie.triples_scorer.v1"}


@Language.factory(
    "kie_openie",
    default_config={
        "model": {"@architectures": "kie.TupleReader.v1", "tok2vec": LISTENER},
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
    from ..components.openie import OpenExtractor

    return OpenExtractor(nlp.vocab, model, name, spans_key, scorer, threshold, triples_key)


@Language.factory("kie_openie_rules", default_config={"rules": "clauses", "triples_key": None})
def make_openie_rules(nlp: Language, name: str, rules: str, triples_key: str | None) -> Any:
    from ..components.triple_finders import RuleExtractor

    return RuleExtractor(rules, triples_key)


@Language.factory("kie_openie_file", default_config={"encoding": "utf-8-sig", "triples_key": None})
def make_openie_file(
    nlp: Language, name: str, path: str | Path, encoding: str, triples_key: str | None
) -> Any:
    from ..components.triple_finders import OutsideSystem
    from ..formats.carb import read_output

    return OutsideSystem(read_output(Path(path), encoding), triples_key)


@Language.factory("kie_openie_vote", default_config={"per_tuple": True, "triples_key": None})
def make_openie_vote(
    nlp: Language, name: str, systems: list[str], per_tuple: bool, triples_key: str | None
) -> Any:
    from ..components.triple_finders import MajorityVote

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
    from ..components.ensemble import SupervisedEnsemble

    shared = (nlp.vocab, model, name, scorer, triples_key)
    return SupervisedEnsemble(*shared, systems, per_tuple, beam_width)

"""The spaCy config that learns a scheme, keeping each clinical head that knows its labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.training import Example
from thinc.api import Config

from ..annotations import Mention
from ..formats.docbin import SPANS_KEY
from ..formats.records import Record, annotated_doc
from ..training.reader import split_sentences
from .scheme import Scheme

BATCH_WORDS = 800
_LEAST_STEPS = 200
_TOKENIZER = {"@tokenizers": "kie.ClinicalTokenizer.v1"}
HEADS = ("kie_entities", "kie_attributes", "kie_relations")


@dataclass(frozen=True)
class Options:
    encoder: str | None = None  # to train afresh from; by default, en_kie_clinical's goes on
    epochs: float = 8
    given_entities: bool = False
    prose: bool = False


def is_clinical(scheme: Scheme, base: Language | None) -> bool:
    return base is not None and scheme.labels <= set(base.pipe_labels["kie_entities"])


def rehearse_attributes(records: Sequence[Record], base: Language) -> None:
    """Give entities the base's own answer where the corpus has none, lest training erode it."""
    head: Any = base.get_pipe("kie_attributes")
    with base.select_pipes(enable=["kie_sections", "kie_encoder"]):
        for record in records:
            doc = base(record["text"])
            bare = [{key: e[key] for key in Mention._fields} for e in record["entities"]]
            gold = annotated_doc(
                {"text": doc.text, "entities": bare, "relations": []}, doc, SPANS_KEY
            )
            head.spans_key = SPANS_KEY
            (assessed,) = head.on_gold_spans([Example(doc, gold)])
            head.spans_key = None
            found = {Mention.of(span): span for span in assessed.predicted.spans[SPANS_KEY]}
            for entity in record["entities"]:
                if span := found.get(Mention(entity["start"], entity["end"], entity["label"])):
                    _complete(entity, {name: span._.get(name) for name in head.attributes})


def _complete(entity: Record, answers: dict[str, Any]) -> None:
    # A corpus that only marks negation has the last word on it.
    if entity.get("negated") is not None and answers["assertion"] != "other_person":
        affirmed = "present" if answers["assertion"] == "absent" else answers["assertion"]
        answers["assertion"] = "absent" if entity["negated"] else affirmed
    if entity.get("assertion") in ("absent", "present"):
        answers["negated"] = entity["assertion"] == "absent"
    entity |= {name: value for name, value in answers.items() if entity.get(name) is None}


def _heads(
    scheme: Scheme, options: Options, base: Language | None
) -> dict[str, dict[str, Any] | None]:
    """The settings of each new head, and None for each that the base gives."""
    attributes = {name: values for name, values in scheme.attributes.items() if len(values) > 1}
    heads: dict[str, dict[str, Any] | None] = {}
    heads |= {} if options.given_entities else {"kie_entities": {}}
    heads |= {"kie_attributes": {"attributes": sorted(attributes)}} if attributes else {}
    heads |= {"kie_relations": {}} if scheme.signatures else {}
    if base and is_clinical(scheme, base):
        known = dict(base.get_pipe("kie_attributes").cfg["values"])  # type: ignore[attr-defined]
        relations = base.get_pipe("kie_relations").cfg["signatures"]  # type: ignore[attr-defined]
        heads |= {} if options.given_entities else {"kie_entities": None}
        if all(values <= set(known.get(name, ())) for name, values in scheme.attributes.items()):
            heads["kie_attributes"] = None
        if scheme.signatures and scheme.signatures <= set(map(tuple, relations)):
            heads["kie_relations"] = None
    return {name: heads[name] for name in HEADS if name in heads}


def _count_words(records: Sequence[Record], least_entities: int, prose: bool) -> int:
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": _TOKENIZER}})
    nlp.add_pipe("kie_sections", config={"prose": prose})
    sentences = (part for record in records for part in split_sentences(nlp, record))
    return sum(
        len(nlp.make_doc(s["text"])) for s in sentences if len(s["entities"]) >= least_entities
    )


def make_config(
    scheme: Scheme,
    options: Options,
    base: Language | None,
    folder: Path,
    spans_key: str | None,
    records: Sequence[Record],
) -> Config:
    """`folder` holds the corpus and, where there is a base, its saved form."""
    source = {"source": str(folder / "base")}
    encoder = {"@architectures": "kie.Encoder.v1", "name": options.encoder, "rank": 64}
    components = {
        "kie_sections": {"factory": "kie_sections", "prose": options.prose},
        "kie_encoder": source if base else {"factory": "kie_encoder", "model": encoder},
    }
    heads = _heads(scheme, options, base)
    for name, settings in heads.items():
        new = {"factory": name, "spans_key": spans_key, **(settings or {})}
        components[name] = source if settings is None else new
    # Without a recogniser, a sentence teaches nothing unless it has a span, or a pair of them.
    least = 0 if "kie_entities" in heads else 1 if "kie_attributes" in heads else 2
    n_words = _count_words(records, least, options.prose)
    steps = max(_LEAST_STEPS, round(options.epochs * n_words / BATCH_WORDS))
    # A new recogniser has a target at every word, and bears a rate at which other heads collapse.
    rate = 0.0015 if heads.get("kie_entities") is not None else 0.0005
    schedule = {"initial_rate": rate, "warmup_steps": steps // 20, "total_steps": steps}
    reader = {"@readers": "kie.Records.v1", "spans_key": spans_key}
    return Config(
        {
            "nlp": {
                "lang": "en",
                "pipeline": list(components),
                "batch_size": 32,
                "tokenizer": _TOKENIZER,
            },
            "components": components,
            "corpora": {
                "train": reader
                | {"path": str(folder / "train.jsonl"), "sentences": True, "shuffle": True}
                | {"least_entities": least},
                "dev": reader | {"path": str(folder / "dev.jsonl")},
            },
            "training": {
                "seed": 0,
                "gpu_allocator": None,
                "max_steps": steps,
                "eval_frequency": -(-steps // 4),
                "patience": 0,
                "batcher": {
                    "@batchers": "spacy.batch_by_words.v1",
                    "size": min(BATCH_WORDS, max(50, n_words // 4)),
                    "tolerance": 0.1,
                    "discard_oversize": False,
                },
                "optimizer": {
                    "@optimizers": "Adam.v1",
                    "beta2": 0.99,
                    "L2": 0.02,
                    "grad_clip": 0.0,
                    "use_averages": False,
                    "learn_rate": {"@schedules": "warmup_linear.v1", **schedule},
                },
            },
        }
    )

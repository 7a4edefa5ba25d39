"""Scores for entities, attributes and relations. All compare characters, never tokens."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import Mention, get_spans, stored_relations

Item = tuple[Any, ...]  # one or two mentions, then a label: all must match to be right


def entity_items(doc: Doc, spans_key: str | None) -> set[Item]:
    return {(Mention.of(span), span.label_) for span in get_spans(doc, spans_key)}


def relation_items(doc: Doc, symmetric: Sequence[str]) -> set[Item]:
    return {
        (*(sorted([head, tail]) if label in symmetric else (head, tail)), label)
        for head, tail, label, *_ in stored_relations(doc)
    }


def attribute_items(example: Example, spans_key: str | None, name: str) -> tuple[set[Item], ...]:
    """The predicted and the gold values of an attribute. Gold spans that lack it do not count."""
    predicted, gold = (
        {(Mention.of(span), span._.get(name)) for span in get_spans(doc, spans_key)}
        for doc in (example.predicted, example.reference)
    )
    unlabelled = {mention for mention, value in gold if value is None}
    return tuple(
        {(m, str(value)) for m, value in items if value is not None and m not in unlabelled}
        for items in (predicted, gold)
    )


def _summarise(prefix: str, pairs: Iterable[tuple[set[Item], ...]]) -> dict[str, Any]:
    total, by_label = PRFScore(), defaultdict[str, PRFScore](PRFScore)
    for predicted, gold in pairs:
        total.score_set(predicted, gold)
        for label in {item[-1] for item in predicted | gold}:
            by_label[label].score_set(
                *({i for i in s if i[-1] == label} for s in (predicted, gold))
            )
    per_type = {
        k: {**by_label[k].to_dict(), "n": by_label[k].tp + by_label[k].fn} for k in by_label
    }
    scores = {
        **total.to_dict(),
        "macro_f": fmean([row["f"] for row in per_type.values() if row["n"]] or [0]),
        "per_type": dict(sorted(per_type.items())),
    }
    return {f"{prefix}_{key}": value if len(total) else None for key, value in scores.items()}


def score_entities(
    examples: Iterable[Example], *, spans_key: str | None = None, **_: Any
) -> dict[str, Any]:
    docs = ((example.predicted, example.reference) for example in examples)
    return _summarise("ents", (tuple(entity_items(d, spans_key) for d in pair) for pair in docs))


def score_attributes(
    examples: Iterable[Example],
    *,
    attributes: Sequence[str],
    spans_key: str | None = None,
    **_: Any,
) -> dict[str, Any]:
    examples = list(examples)
    scores: dict[str, Any] = {}
    for name in attributes:
        scores |= _summarise(name, (attribute_items(eg, spans_key, name) for eg in examples))
    scores["attributes_f"] = fmean(scores[f"{name}_macro_f"] or 0 for name in attributes)
    return scores


def score_relations(
    examples: Iterable[Example],
    *,
    symmetric: Sequence[str] = (),
    candidates: Sequence[Iterable[frozenset[Mention]]] | None = None,
    **_: Any,
) -> dict[str, Any]:
    """Every gold relation counts, whether or not it was a candidate.

    Given each document's `candidates`, it adds the F1 of Roy (2021): the mean over the labels and
    "none", weighted by their gold counts.
    """
    docs = ((example.predicted, example.reference) for example in examples)
    items = [tuple(relation_items(doc, symmetric) for doc in pair) for pair in docs]
    scores = _summarise("rels", items)
    if candidates is not None and scores["rels_f"] is not None:
        unrelated = PRFScore()
        for sides, pairs in zip(items, candidates, strict=True):
            unrelated.score_set(*(set(pairs) - {frozenset(i[:2]) for i in side} for side in sides))
        rows = [(row["f"], row["n"]) for row in scores["rels_per_type"].values()]
        rows.append((unrelated.fscore, unrelated.tp + unrelated.fn))
        total = sum(count for _, count in rows)
        scores["rels_weighted_f"] = sum(f * count for f, count in rows) / max(total, 1)
    return scores

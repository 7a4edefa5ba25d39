"""The scores of a pipeline's triples."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import KieError
from ..openie.plain import PlainTuple
from ..triples import stored_triples
from .carb import carb_curves
from .thesis_openie import Sentences, tuple_score, word_scores


def plain_tuples(doc: Doc, triples_key: str | None = None) -> list[PlainTuple]:
    text = doc.text
    return [PlainTuple.of(triple, text) for triple in stored_triples(doc, triples_key) or ()]


def triple_scores(sentences: Sentences) -> dict[str, float]:
    """From each text's gold and found tuples: CaRB's scores, and the thesis's."""
    sentences = list(sentences)
    curves = zip(("triples", "triples_one_to_one"), carb_curves(sentences), strict=True)
    summaries = {name: curve.summary() for name, curve in curves}
    summaries["triples_whole"] = tuple_score(sentences).to_dict()
    for role, score in word_scores(sentences).items():
        summaries[f"triples_{role}_words"] = score.to_dict()
    return {f"{name}_{k}": value for name, row in summaries.items() for k, value in row.items()}


def score_triples(
    examples: Iterable[Example], *, triples_key: str | None = None, **_: Any
) -> dict[str, Any]:
    """Documents whose reference has no word on triples do not count."""
    labelled = [
        (plain_tuples(example.reference), plain_tuples(example.predicted, triples_key))
        for example in examples
        if stored_triples(example.reference) is not None
    ]
    scores = triple_scores(labelled)
    return scores if labelled else dict.fromkeys(scores)


def score_texts(nlp: Language, gold: Mapping[str, Sequence[PlainTuple]]) -> dict[str, float]:
    docs = list(nlp.pipe(gold))
    if all(stored_triples(doc) is None for doc in docs):
        raise KieError(
            "This pipeline gives no triples. Score one that does, such as en_kie_openie."
        )
    return triple_scores(zip(gold.values(), map(plain_tuples, docs), strict=True))

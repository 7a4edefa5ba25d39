"""Fit `kie_openie`'s scores to how right its triples are."""

from collections.abc import Mapping, Sequence

import numpy as np
from spacy.language import Language

from ..components.openie import OpenExtractor
from ..errors import KieError
from ..models.tuple_decoding import EVIDENCE, probabilities
from ..openie.plain import PlainTuple
from ..openie.tidying import distinct
from ..openie.tuples import to_offsets
from ..scoring.carb import greedy_match, pair_scores

_PULL = 0.3  # towards the prior, which keeps a small sample from giving wild weights


def calibrate(nlp: Language, gold: Mapping[str, Sequence[PlainTuple]]) -> None:
    """A logistic regression from each triple's evidence to the precision that CaRB gives it."""
    extractors = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, OpenExtractor)]
    if len(extractors) != 1:
        raise KieError("Calibration needs a pipeline with one kie_openie.")
    extractor = extractors[0]
    rows, precisions = [], []
    for doc, (text, right) in zip(
        nlp.pipe(gold, disable=[extractor.name]), gold.items(), strict=True
    ):
        words, (found,) = extractor.candidates([doc])
        found = [found[index] for index in distinct([one for one, _ in found])]
        triples = to_offsets([one for one, _ in found], words.layouts[0])
        plain = [PlainTuple.of(triple, text) for triple in triples]
        precisions += greedy_match(pair_scores(right, plain)[0]).clip(max=1).tolist()
        rows += [row for _, row in found]
    if not rows:
        raise KieError("The pipeline found no triple in these sentences: nothing to calibrate on.")
    evidence, prior = np.array(rows, dtype=np.float64), np.array(list(EVIDENCE.values()))
    weights = np.zeros_like(prior)
    for _ in range(20):  # Newton's method
        scores = probabilities(evidence, weights)
        gradient = evidence.T @ (scores - precisions) + _PULL * (weights - prior)
        curvature = evidence.T * (scores * (1 - scores)) @ evidence + _PULL * np.eye(len(prior))
        weights -= np.linalg.solve(curvature, gradient)
    extractor.cfg["calibration"] = weights.round(4).tolist()

"""Open IE on CaRB: accuracy and speed, in turns with textacy's triples over en_core_web_sm."""

import argparse
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import spacy
from common import PEER, seconds
from textacy.extract import subject_verb_object_triples

from spacy_kie.formats.carb import BySentence, read_gold
from spacy_kie.openie.plain import PlainTuple
from spacy_kie.outputs.table import format_table
from spacy_kie.scoring.carb import greedy_match, pair_scores
from spacy_kie.scoring.triples import plain_tuples, triple_scores

ROUNDS = 3
Extract = Callable[[Iterable[str]], Iterator[list[PlainTuple]]]


def ours(one_by_one: bool = False, **config: float) -> Extract:
    nlp = spacy.load("en_kie_openie", config={"components": {"kie_openie": config}})
    return lambda texts: map(plain_tuples, map(nlp, texts) if one_by_one else nlp.pipe(texts))


def rules(name: str) -> Extract:
    nlp = spacy.load(PEER, exclude=["ner"])
    nlp.add_pipe("kie_openie_rules", config={"rules": name})
    return lambda texts: map(plain_tuples, nlp.pipe(texts))


def textacy(one_by_one: bool = False) -> Extract:
    nlp = spacy.load(PEER, exclude=["ner"])

    def extract(texts: Iterable[str]) -> Iterator[list[PlainTuple]]:
        for doc in map(nlp, texts) if one_by_one else nlp.pipe(texts):
            triples = subject_verb_object_triples(doc)
            words = ([" ".join(token.text for token in part) for part in t] for t in triples)
            yield [PlainTuple(verb, (subject, object)) for subject, verb, object in words]

    return extract


SYSTEMS: dict[str, Callable[[], Extract]] = {
    "en_kie_openie": ours,
    "with threshold 0": partial(ours, threshold=0),
    "one sentence a call": partial(ours, one_by_one=True),
    "textacy": textacy,
    "textacy, one sentence a call": partial(textacy, one_by_one=True),
    **{f"rules: {name}": partial(rules, name) for name in ("clauses", "paths", "phrases")},
}


def speed(make: Callable[[], Extract], texts: list[str]) -> float:
    extract = make()  # afresh, so that no round gains from words cached in the one before
    list(extract(["The cat sat on the mat."]))
    return len(texts) / seconds(lambda: deque(extract(texts), 0))


def reliability(gold: BySentence) -> str:
    scores, precisions = [], []
    for right, found in zip(gold.values(), ours(threshold=0)(gold), strict=True):
        scores += [one.score for one in found]
        precisions += greedy_match(pair_scores(right, found)[0]).tolist()
    pairs, bins = np.array([scores, precisions]), np.digitize(scores, [0.2, 0.4, 0.6, 0.8])
    rows = [[sum(bins == b), *pairs[:, bins == b].mean(axis=1).tolist()] for b in np.unique(bins)]
    return format_table(("triples", "mean score", "mean precision"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", nargs="?", choices=("dev", "test"), default="dev")
    gold = read_gold(Path(f"assets/carb/{parser.parse_args().split}.tsv"))
    rounds = [[speed(make, list(gold)) for make in SYSTEMS.values()] for _ in range(ROUNDS)]
    keys = ("all_p", "all_r", "all_f", "f", "auc", "one_to_one_f")
    rows = []
    for (name, make), speeds in zip(SYSTEMS.items(), zip(*rounds, strict=True), strict=True):
        scores = triple_scores(zip(gold.values(), make()(gold), strict=True))
        rows.append([name, *(scores[f"triples_{key}"] for key in keys), round(median(speeds))])
    header = ("", "P", "R", "F1", "best F1", "AUC", "best F1, one-to-one", "sentences/s")
    print(format_table(header, rows), reliability(gold), sep="\n")


if __name__ == "__main__":
    main()

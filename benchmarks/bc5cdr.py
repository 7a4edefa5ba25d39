"""Accuracy at 1 on BC5CDR's gold mentions, with and without its training data.

Needs `spacy project run fetch` and KIE_MIRROR. Each label is linked to its own part of MeSH.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from common import OURS
from mesh_dictionary import current_ids, mesh_by_label
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, fix_random_seed, warmup_linear

from spacy_kie.components.linker import Linker, linker_of
from spacy_kie.formats.corpora import read_corpus
from spacy_kie.formats.losses import Losses
from spacy_kie.formats.records import annotated_doc
from spacy_kie.kb.builder import build_kb
from spacy_kie.kb.entries import Alias, Entry
from spacy_kie.kb.knowledge_base import KnowledgeBase
from spacy_kie.kb.words import name_words
from spacy_kie.linking.abbreviations import appositions, expand, find_definitions
from spacy_kie.outputs.table import format_table

OUR_LABELS = {"Disease": "PROBLEM", "Chemical": "TREATMENT"}
EPOCHS, BATCH = 6, 16
BLANK = spacy.blank("en")


def read_split(name: str, label: str) -> list[Doc]:
    """Mentions that have no id in the gold are left out."""
    docs = []
    for record in read_corpus(Path(f"assets/bc5cdr/CDR_{name}Set.PubTator.txt"), Losses()):
        record["entities"] = [
            e for e in record["entities"] if e["label"] == label and "concept" in e
        ]
        for entity in record["entities"]:
            ids = (f"MESH:{id}" for id in entity["concept"].split("|"))
            entity["concept"] = "|".join(current_ids().get(id, id) for id in ids)
        docs.append(annotated_doc(record, BLANK.make_doc(record["text"]), "gold"))
    return docs


def mentions(docs: Sequence[Doc]) -> Iterator[tuple[str, str, list[str]]]:
    """Each mention as written and with its abbreviations spelt out, and its ids."""
    for doc in docs:
        definitions = find_definitions(doc, doc.text) | appositions(
            list(doc.spans["gold"]), doc.text
        )
        for span in doc.spans["gold"]:
            yield span.text, expand(span.text, definitions), span.kb_id_.split("|")


def with_mentions(entries: list[Entry], docs: Sequence[Doc], label: str) -> list[Entry]:
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for doc in docs:
        for text, id in {(t, id) for *texts, ids in mentions([doc]) for t in texts for id in ids}:
            uses[id][text] += 1
    return entries + [
        Entry(id, aliases=[Alias(text, n, label=label) for text, n in sorted(texts.items())])
        for id, texts in sorted(uses.items())
    ]


def base_of(entries: list[Entry], scratch: str) -> KnowledgeBase:
    build_kb(entries, Path(scratch))
    return KnowledgeBase(scratch)


def make_linker(kb: KnowledgeBase, ranker: Linker | None = None, **settings: object) -> Linker:
    linker = BLANK.create_pipe("kie_linker", config={"spans_key": "gold", **settings})
    linker.kb = kb
    if ranker:
        linker.load_state(ranker.state())
    return linker


def train(folds: list[tuple[Linker, list[Doc]]]) -> Linker:
    """One ranker, taught on each fold through a linker that has not seen that fold's mentions."""
    fix_random_seed(0)
    ranker, batches = folds[0][0], []
    for linker, docs in folds * EPOCHS:
        linker.model = ranker.model
        examples = [Example(doc, doc) for doc in random.sample(docs, len(docs))]
        batches += [(linker, batch) for batch in spacy.util.minibatch(examples, BATCH)]
    optimizer = Adam(warmup_linear(0.02, 10, len(batches)), grad_clip=0)
    for linker, batch in random.sample(batches, len(batches)):
        linker.update(batch, sgd=optimizer)
        optimizer.step_schedules()
    return ranker


def linked(linker: Linker, docs: list[Doc]) -> list[str]:
    return [
        links[index].ranked[0][0] if index in links else ""
        for doc, links in zip(docs, linker.link(docs, docs), strict=True)
        for index in range(len(doc.spans["gold"]))
    ]


def nearest_alias(kb: KnowledgeBase, docs: list[Doc]) -> list[str]:
    """The baseline: trigram tf-idf over the same aliases; a tie goes to the training data."""
    index, texts = kb.store.index, [text for _, text, _ in mentions(docs)]

    @cache
    def nearest(text: str) -> str:
        found = index.trigrams.search(" ".join(name_words(text)), 10, exhaustive=True)
        tied = [index.match(row) for cosine, row in found if cosine > found[0][0] - 1e-4]
        best = max(tied, key=lambda match: (bool(match.label), match.uses), default=None)
        return kb.store.ids[best.concept] if best else ""

    return list(map(nearest, texts))


def accuracies(predicted: list[str], docs: list[Doc]) -> list[float]:
    """With any id of a composite mention counted right, and with all such mentions wrong."""
    pairs = [(id, gold) for id, (*_, gold) in zip(predicted, mentions(docs), strict=True)]
    return [
        sum(id in gold for id, gold in pairs) / len(pairs),
        sum([id] == gold for id, gold in pairs) / len(pairs),
        sum(bool(id) for id, _ in pairs) / len(pairs),
    ]


def systems(
    label: str, mesh: list[Entry], on_test: bool, shipped: Linker, scratch: str
) -> Iterator[list[object]]:
    first, second = read_split("Training", label), read_split("Development", label)
    second, scored = (second, read_split("Test", label)) if on_test else (second[::2], second[1::2])
    forced = {"strict": False, "threshold": 0.0}

    kb, label_map = base_of(mesh, scratch), {label: OUR_LABELS[label]}
    predictions = {
        "MeSH alone: tf-idf": nearest_alias(kb, scored),
        "MeSH alone: ours": linked(make_linker(kb, shipped, label_map=label_map, **forced), scored),
    }
    ranker = train(
        [
            (make_linker(base_of(with_mentions(mesh, known, label), scratch), **forced), taught)
            for known, taught in ((first, second), (second, first))
        ]
    )
    kb = base_of(with_mentions(mesh, first + second, label), scratch)
    predictions |= {
        "trained: tf-idf": nearest_alias(kb, scored),
        "trained: ours": linked(make_linker(kb, ranker, **forced), scored),
        "trained: ours, abstaining": linked(make_linker(kb, ranker), scored),
    }
    yield from ([label, name, *accuracies(ids, scored)] for name, ids in predictions.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true", help="default: score half of the dev set")
    parser.add_argument("--model", default=OURS, help="whose ranker runs without training data")
    options, rows = parser.parse_args(), []
    shipped = linker_of(spacy.load(options.model))
    with TemporaryDirectory() as scratch:
        for label, mesh in mesh_by_label().items():
            rows += systems(label, mesh, options.test, shipped, scratch)
    print(format_table(("label", "system", "accuracy", "composites wrong", "linked"), rows))


if __name__ == "__main__":
    main()

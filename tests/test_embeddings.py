import json
import random

import numpy as np
import pytest
import torch
from conftest import write_records
from markup import record

from spacy_kie.cli import main
from spacy_kie.kb.builder import build_kb
from spacy_kie.kb.embeddings import SCORERS
from spacy_kie.kb.entries import Edge, Entry
from spacy_kie.kb.knowledge_base import KnowledgeBase
from spacy_kie.training import embeddings
from spacy_kie.training.graph import build_graph, drop_inverses, split_graph


@pytest.fixture
def folder(tmp_path):
    """Six families, in each of which every drug treats every disease. Edges go both ways."""
    items = []
    for family in "abcdef":
        for n in range(5):
            items += [Entry(f"D:{family}{n}", f"drug {n}", types=["T121"])]
            items += [Entry(f"S:{family}{n}", f"sickness {family}{n}", types=["T047"])]
            items += [Edge(f"S:{family}{n}", "is_a", f"S:{family}0")]
            for other in range(5):
                ends = (f"D:{family}{n}", f"S:{family}{other}")
                items += [
                    Edge(ends[0], "may_treat", ends[1]),
                    Edge(ends[1], "may_be_treated_by", ends[0]),
                ]
    build_kb(items, tmp_path)
    return tmp_path


def test_inverses_go_and_other_edges_stay():
    edges = [Edge("a", "treated_by", "b"), Edge("b", "treats", "a"), Edge("a", "near", "b")]
    edges += [Edge("b", "near", "a"), Edge("c", "treats", "a"), Edge("a", "treated_by", "c")]
    edges += [Edge("d", "near", "e"), Edge("e", "near", "d")]
    kept = drop_inverses(edges * 2)
    assert {(h, t) for h, r, t in kept if r == "near"} == {("a", "b"), ("d", "e")}
    assert Edge("c", "treats", "a") in kept and not any(r == "treated_by" for _, r, _ in kept)


def test_no_held_out_pair_is_in_training(folder):
    kb = KnowledgeBase(folder)
    edges = build_graph(kb, [Edge("S:a1", "follows", "D:a1"), Edge("T121", "T154", "T047")])
    split = split_graph(kb, edges, 10)
    train, dev, test = ({frozenset((h, t)) for h, _, t in fold} for fold in split)
    assert len(dev) == len(test) == 10 and not (train & dev or train & test or dev & test)
    assert sum(map(len, split)) == len(edges) and all(end in kb for pair in test for end in pair)
    assert {r for _, r, _ in edges} == {
        "is_a",
        "may_treat",
        "follows",
        "has_type",
        "in_group",
        "T154",
    }


def test_the_graph_keeps_to_one_hop(folder):
    edges = build_graph(KnowledgeBase(folder), around={"D:a1"})
    assert {h for h, r, _ in edges if r == "has_type"} == {"D:a1", *(f"S:a{n}" for n in range(5))}


@pytest.mark.parametrize("name", SCORERS)
def test_numpy_scores_as_pykeen_does(folder, name):
    kb = KnowledgeBase(folder)
    triples = embeddings._factory(build_graph(kb))
    model = embeddings.train_model(kb, name, triples, embeddings.Settings(width=8, epochs=1)).eval()
    vectors, relations = embeddings.tables_of(model)
    for head, relation, tail in random.Random(0).sample(triples.mapped_triples.tolist(), 5):
        expected = model.score_hrt(torch.tensor([[head, relation, tail]])).item()
        found = SCORERS[name](vectors[head], relations, vectors[tail])[relation]
        assert found == pytest.approx(expected, abs=1e-4)


def test_compare_all_five(folder):
    gold = write_records(
        folder / "gold.jsonl", [record("[sickness a1|PROBLEM] [drug 2|TREATMENT]")]
    )
    command = f"kb compare {folder} --width 16 --epochs 2 --corpus {gold} -o {folder}/scores.json"
    assert main(command.split()) == 0
    rows = json.loads((folder / "scores.json").read_text())
    assert [row["model"] for row in rows] == [embeddings.BASELINE, *embeddings.MODELS]
    assert all(0 < row["MRR"] <= 1 and row["Hits@1"] <= row["Hits@10"] for row in rows)


def test_trained_vectors_at_run_time(folder):
    assert KnowledgeBase(folder).vector("D:a1") is None
    (folder / "SRSTRE1").write_text("T121|T154|T047|\nT154|T186|T151|\n")
    command = f"kb embed {folder} --width 16 --epochs 30 --no-names --semantic-network {folder}"
    assert main(command.split()) == 0
    kb = KnowledgeBase(folder)
    assert {kb.vector(id).shape for id in ("D:a1", "T047", "DISO")} == {(16,)}
    assert {concept.id[:3] for concept, _ in kb.nearest("D:c1", 3)} == {"D:c"}
    prediction = kb.predict_relation("S:b2", "D:b3")
    assert (prediction.head.id, prediction.relation, prediction.predicted) == (
        "D:b3",
        "may_treat",
        True,
    )
    assert kb.predict_relation("D:a1", "D:a2") is None

    items = [Entry("N:1", "renamed", xrefs=["S:a1"]), Entry("N:2", "new"), Entry("N:3", "alone")]
    build_kb([*items, Edge("N:2", "is_a", "N:1")], folder)
    rebuilt = KnowledgeBase(folder)
    assert (
        np.array_equal(rebuilt.vector("N:2"), kb.vector("S:a1")) and rebuilt.vector("N:3") is None
    )

import pickle
import random
import shutil

import numpy as np
import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example

from spacy_kie.errors import KieError
from spacy_kie.kb import arrays, builder
from spacy_kie.kb.entries import Edge, Entry
from spacy_kie.kb.knowledge_base import KnowledgeBase
from spacy_kie.kb.words import name_hash


@pytest.fixture
def kb(small_base):
    return KnowledgeBase(small_base)


def test_sets_follow_classes_ingredients_and_cross_references(kb):
    assert kb.descendants("mesh:D900002") == {"X:statin", "X:ator", "X:combo"}
    assert kb["X:combo"].is_a("MESH:D900002") and kb["X:combo"].is_a("X:amlo")
    assert kb["X:dm"].is_a("X:dm") and not kb["X:dm"].is_a("X:dm1")
    assert not kb["X:amlo"].is_a("X:statin")


def test_an_unknown_id_raises(kb):
    for ask in (kb.__getitem__, kb.descendants, kb["X:dm"].is_a, kb.edges, kb.vector):
        with pytest.raises(KeyError, match="^The knowledge base has no concept 'X:no'"):
            ask("X:no")


def test_a_cycle_ends(tmp_path):
    items = [Entry("a", "A"), Entry("b", "B"), Edge("a", "is_a", "b"), Edge("b", "is_a", "a")]
    builder.build_kb(items, tmp_path)
    assert KnowledgeBase(tmp_path).descendants("a") == {"a", "b"}


def test_search(kb):
    assert [kb.search(name)[0].id for name in ("lipitor", "pnuemonia", "knee pains")] == [
        *("X:ator", "X:pna", "X:knee")
    ]
    assert kb.search("") == kb.search("😷") == kb.search("zzz " * 5000) == []


@pytest.mark.parametrize(
    ("a", "b", "is_same"),
    [
        ("Diabetes Mellitus, Type II", "type 2 diabetes mellitus", True),
        ("Sjögren’s", "sjogren", True),
        ("anaemia of the tumours", "tumor anemia", True),
        ("β-blockers", "beta blocker", True),
        ("UTIs", "UTI", True),
        ("POTS", "pot", False),
        ("hepatitis A", "hepatitis", False),
        ("HER2+", "HER2", False),
    ],
)
def test_spellings(a, b, is_same):
    assert (name_hash(a) == name_hash(b)) == is_same


def test_trigram_search_gives_true_cosines(tmp_path):
    rng = random.Random(0)
    texts = sorted({"".join(rng.choices("bcdfgk", k=rng.randrange(3, 12))) for _ in range(300)})
    builder.build_kb((Entry(text, text) for text in texts), tmp_path)
    index = KnowledgeBase(tmp_path).store.index

    def grams(text):
        return {f" {text} "[i : i + 3] for i in range(len(text))}

    def weight(shared):
        counts = (sum(gram in grams(text) for text in texts) for gram in shared)
        return sum((np.log((1 + len(texts)) / (1 + count)) + 1) ** 2 for count in counts)

    for query in rng.sample(texts, 5):
        query += "b"
        near = (grams(text) for text in texts if grams(text) & grams(query))
        best = max(
            weight(g & grams(query)) / (weight(g) * weight(grams(query))) ** 0.5 for g in near
        )
        assert index.trigrams.search(query, 3)[0][0] == pytest.approx(best, abs=1e-4)


def test_an_interrupted_build_leaves_the_base_whole(small_base, tmp_path, monkeypatch):
    def interrupted(contents, path, meta):
        path.write_bytes(b"half")
        raise KeyboardInterrupt

    shutil.copytree(small_base, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(arrays, "save_file", interrupted)
    with pytest.raises(KeyboardInterrupt):
        builder.build_kb([Entry("a", "A")], tmp_path)
    assert "X:dm" in KnowledgeBase(tmp_path) and len(list(tmp_path.iterdir())) == 1


def test_an_open_base_outlives_a_rebuild(small_base, tmp_path):
    shutil.copytree(small_base, tmp_path, dirs_exist_ok=True)
    kb = KnowledgeBase(tmp_path)
    builder.build_kb([Entry("a", "A")], tmp_path)
    assert kb["X:dm"].name == "Diabetes mellitus" and len(KnowledgeBase(tmp_path)) == 1


def test_other_versions_and_damage_are_refused(tmp_path, monkeypatch):
    with pytest.raises(KieError, match="holds no knowledge base"):
        KnowledgeBase(tmp_path)
    monkeypatch.setattr(builder, "FORMAT_VERSION", 99)
    builder.build_kb([Entry("a", "A")], tmp_path)
    with pytest.raises(KieError, match="format version 99"):
        KnowledgeBase(tmp_path)
    whole = (tmp_path / builder.STORE).read_bytes()
    for damaged in (b"", whole[:5], whole[:200], whole[:-1], b"[1]" * 9):
        (tmp_path / builder.STORE).write_bytes(damaged)
        with pytest.raises(KieError, match="cut short"):
            KnowledgeBase(tmp_path)


def test_a_pickle_holds_the_path_and_not_the_base(kb):
    data = pickle.dumps(kb["X:dm"])
    assert len(data) < 1000 and pickle.loads(data).cui == "C9000001"


def test_spacys_entity_linker_draws_candidates(small_base, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    loader = {"@misc": "kie.KnowledgeBase.v1"}
    linker = nlp.add_pipe("entity_linker", config={"generate_empty_kb": loader})
    linker.set_kb(lambda vocab: KnowledgeBase(small_base, vocab))

    def doc_of(nlp):
        doc = nlp.make_doc("Has pnuemonia.")
        doc.ents = [Span(doc, 1, 2, "PROBLEM")]
        return doc

    nlp.initialize(lambda: [Example(doc_of(nlp), doc_of(nlp))])
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        (entity,) = pipeline(doc_of(pipeline)).ents
        assert (entity.kb_id_, entity._.concept.name) == ("X:pna", "Pneumonia")

"""With the real scispaCy. It needs NumPy 1, so `make test` gives this file its own environment."""

import json

import pytest
import spacy

pytest.importorskip("scispacy", reason="runs in the scispaCy environment of `make test`")

TEXT = "She has mitral stenosis (MS). She takes Lasix for edema. Her MS is severe."
TERMS = {"mitral stenosis": "DISEASE", "MS": "DISEASE", "edema": "DISEASE", "Lasix": "CHEMICAL"}
LABEL_MAP = {"DISEASE": "PROBLEM", "CHEMICAL": "TREATMENT"}
OURS = ["kie_attributes", "kie_linker", "kie_relations"]


def host(serializable=False):
    """scispaCy's tokenizer and abbreviation detector, and entities with its BC5CDR labels."""
    import scispacy.abbreviation  # noqa: F401
    from scispacy.custom_tokenizer import combined_rule_tokenizer

    nlp = spacy.blank("en")
    nlp.tokenizer = combined_rule_tokenizer(nlp)
    patterns = [{"label": label, "pattern": term} for term, label in TERMS.items()]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("abbreviation_detector", config={"make_serializable": serializable})
    return nlp


def with_ours(nlp):
    config = {f"components.{name}.label_map": LABEL_MAP for name in OURS}
    source = spacy.load("en_kie_clinical", config=config)
    for name in ("kie_encoder", *OURS):
        nlp.add_pipe(name, source=source)
    return nlp


@pytest.mark.parametrize("serializable", [False, True])
def test_our_links_and_relations_on_its_entities(serializable):
    doc = with_ours(host(serializable))(TEXT)
    assert {entity.text: entity.kb_id_ for entity in doc.ents} == {
        "mitral stenosis": "MESH:D008946",
        "MS": "MESH:D008946",
        "Lasix": "MESH:D005665",
        "edema": "MESH:D004487",
    }
    assert ("Lasix", "TrAP", "edema") in [
        (r.head.text, r.label, r.tail.text) for r in doc._.relations
    ]


def test_its_abbreviations_are_honoured():
    nlp = with_ours(host())
    doc = nlp("She has mitral stenosis (MS). MS is severe.", disable=["kie_linker"])
    doc._.abbreviations[0]._.long_form = nlp.make_doc("morning sickness")[:]
    assert nlp.get_pipe("kie_linker")(doc).ents[-1]._.concept.name == "Morning Sickness"


def test_both_linkers_in_one_process(tmp_path, monkeypatch):
    from scispacy.candidate_generation import CandidateGenerator, create_tfidf_ann_index
    from scispacy.linking import EntityLinker
    from scispacy.linking_utils import KnowledgeBase

    # Only saving an index needs float16, which later SciPys lack.
    monkeypatch.setattr("scispacy.candidate_generation.scipy_supports_sparse_float16", lambda: True)
    # Its vectoriser keeps only trigrams that ten aliases have.
    aliases = ["edema", *(f"edema {n}" for n in range(12))]
    concept = {"concept_id": "C9000001", "canonical_name": "edema", "aliases": aliases}
    (tmp_path / "kb.jsonl").write_text(json.dumps(concept | {"definition": "Swelling."}))
    kb = KnowledgeBase(str(tmp_path / "kb.jsonl"))
    names, vectorizer, index = create_tfidf_ann_index(None, kb)
    ours, plain = with_ours(host()), host()
    theirs = EntityLinker(candidate_generator=CandidateGenerator(index, vectorizer, names, kb))
    assert theirs(plain(TEXT)).ents[3]._.kb_ents[0][0] == "C9000001"
    edema = ours(TEXT).ents[3]
    assert (edema._.kb_ents[0][0], edema._.concept.name) == ("MESH:D004487", "Edema")

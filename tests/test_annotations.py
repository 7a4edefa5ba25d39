import ast
import dataclasses
import subprocess
import sys

import pytest
from markup import record

from spacy_kie.annotations import store_relations, stored_relations
from spacy_kie.formats.records import annotated_doc, to_record


@pytest.fixture
def gold(sectioniser):
    def build(marked, *relations):
        built = record(marked, *relations)
        return annotated_doc(built, sectioniser.make_doc(built["text"]))

    return build


@pytest.mark.parametrize(
    ("answer", "negated", "is_current"),
    [
        ("present", False, True),
        ("present past", False, False),
        ("present allergy", False, False),
        ("absent", True, False),
        ("possible", False, False),
        ("other_person", False, False),
        ("other_person negated", True, False),
    ],
)
def test_derived_attributes(gold, answer, negated, is_current):
    (entity,) = gold(f"[gout|PROBLEM {answer}]").ents
    assert (entity._.negated, entity._.is_current) == (negated, is_current)


def test_what_nobody_assessed_is_none(sectioniser):
    span = sectioniser("gout")[:]
    names = ("assertion", "status", "negated", "is_current", "section", "score")
    assert [span._.get(name) for name in names] == [None] * 6


def test_overwriting_carries_through(gold):
    doc = gold("[Aspirin|TREATMENT] for [gout|PROBLEM]", (0, "TrAP", 1))
    drug, problem = doc.ents
    problem._.assertion = "absent"
    assert (problem._.negated, problem._.is_current) == (True, False)
    assert doc._.relations[0].assertion == "absent"
    drug._.negated, drug._.section = True, "plan"
    assert (drug._.is_current, drug._.section) == (False, "plan")
    problem._.assertion = None
    assert doc._.relations[0].assertion is None
    doc._.relations = [dataclasses.replace(doc._.relations[0], label="TrIP")]
    assert [relation.label for relation in doc._.relations] == ["TrIP"]


@pytest.mark.parametrize("answer", ["other_person", "other_person negated"])
def test_a_relatives_negation_ends_with_its_assertion(gold, answer):
    (entity,) = gold(f"[gout|PROBLEM {answer}]").ents
    entity._.assertion = "present"
    assert (entity._.negated, entity._.is_current) == (False, True)
    entity._.assertion = "absent"
    assert entity._.negated is True


def test_a_removed_entity_takes_its_relations_along(gold):
    doc = gold("[Aspirin|TREATMENT] for [gout|PROBLEM]", (0, "TrAP", 1))
    (relation,) = doc._.relations
    doc.ents = [doc.char_span(0, 7, "DRUG"), doc.ents[1]]
    assert [r.head.label_ for r in doc._.relations] == ["DRUG"]
    doc.ents = doc.ents[1:]
    assert doc._.relations == [] and len(to_record(doc)["entities"]) == 1
    with pytest.raises(ValueError, match="doc.ents"):
        doc._.relations = [relation]


@pytest.mark.parametrize(
    ("head", "tail", "flag", "expected"),
    [
        ("present", "present", "", "present"),
        ("present", "conditional", "", "present"),
        ("present", "present", "hedged", "possible"),
        ("hypothetical", "possible", "", "hypothetical"),
        ("hypothetical", "absent", "hedged", "absent"),
        ("absent", "other_person", "", "other_person"),
        ("absent", "present", "tail_only", "present"),
        ("absent", "possible", "tail_only", "possible"),
        ("absent allergy", "conditional", "", "present"),
    ],
)
def test_relation_assertion(gold, head, tail, flag, expected):
    doc = gold(f"[a|TREATMENT {head}] [b|PROBLEM {tail}]", (0, "R", 1))
    flags = {flag: True} if flag else {}
    store_relations(doc, [relation._replace(**flags) for relation in stored_relations(doc)])
    assert doc._.relations[0].assertion == expected


def test_other_programs_gain_no_imports_or_extensions():
    program = """
import sys, spacy
spacy.blank("en")
spacy.tokens.Span.set_extension("score", default=0)
print(sorted(name for name in sys.modules if name.startswith(("spacy_kie", "onnx"))))
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert {".".join(name.split(".")[:2]) for name in ast.literal_eval(output)} == {
        "spacy_kie",
        "spacy_kie.registry",
    }

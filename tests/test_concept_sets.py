"""The shipped base: who is in a cohort, and who must not be."""

import pytest


@pytest.mark.parametrize(
    ("member", "set_name", "is_in"),
    [
        ("atorvastatin", "statins", True),
        ("Vytorin", "statins", True),
        ("nystatin", "statins", False),
        ("Eliquis", "anticoagulants", True),
        ("Percocet", "opioid analgesics", True),
        ("tacrolimus", "anti-bacterial agents", False),
        ("type 2 diabetes", "diabetes mellitus", True),
        ("prediabetes", "diabetes mellitus", False),
        ("diabetes insipidus", "diabetes mellitus", False),
        ("insulin glargine", "insulin", True),
        ("stable angina", "coronary artery disease", True),
        ("fetal macrosomia", "diabetes mellitus", False),
        ("CHF", "heart failure", True),
        ("glaucoma", "hypertension", False),
        ("pulmonary hypertension", "hypertension", False),
        ("headache", "congenital abnormalities", False),
        ("sodium measurement", "electrolyte panel", False),
    ],
)
def test_membership(clinical, member, set_name, is_in):
    kb = clinical.get_pipe("kie_linker").kb
    concept, top = kb.search(member)[0], kb.search(set_name)[0]
    assert concept.is_a(top.id) == (concept.id in kb.descendants(top.id)) == is_in

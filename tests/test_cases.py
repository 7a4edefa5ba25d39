"""Inputs of the kinds that clinical NLP tools get wrong. They are never training data.

In `cases.tsv`, `fever: absent` gives an assertion or status (`none`: no entity), and
`aspirin > pain: TrAP|TrIP` a relation, and `HTN = hypertens` a pattern for the concept's name.
Words pick the entity over their first occurrence.
"""

import csv
import re
from pathlib import Path

import pytest


def expectations():
    with Path(__file__).with_name("cases.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            for expectation in row["expected"].split("; "):
                yield row["text"].replace("\\n", "\n"), expectation


def entity_at(doc, words):
    start = doc.text.index(words)
    overlapping = (e for e in doc.ents if e.start_char < start + len(words) and e.end_char > start)
    return next(overlapping, None)


def answers(doc, subject):
    if " > " in subject:
        ends = {entity_at(doc, words) for words in subject.split(" > ")}
        return {r.label for r in doc._.relations if {r.head, r.tail} == ends} or {"none"}
    entity = entity_at(doc, subject)
    return {"none"} if entity is None else {entity._.assertion, entity._.status}


@pytest.mark.parametrize(("text", "expectation"), list(expectations()))
def test_case(clinical, text, expectation):
    subject, mark, expected = re.split("(: | = )", expectation)
    if mark == " = ":
        concept = entity_at(clinical(text), subject)._.concept
        assert re.search(expected, concept.name if concept else "", re.IGNORECASE)
    else:
        assert answers(clinical(text), subject) & set(expected.split("|"))

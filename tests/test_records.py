import json
import random

import pytest
from conftest import write_records
from markup import TINY_CORPUS, record

from spacy_kie.errors import KieError
from spacy_kie.formats.records import annotated_doc, read_records, to_record
from spacy_kie.training.augment import Augmenter
from spacy_kie.training.reader import split_sentences

GOOD = record("[Aspirin|TREATMENT] for [secretosis|PROBLEM]", (0, "TrAP", 1))


def texts_of(item):
    return [item["text"][entity["start"] : entity["end"]] for entity in item["entities"]]


def relations_of(item):
    names = texts_of(item)
    return sorted((names[r["head"]], r["label"], names[r["tail"]]) for r in item["relations"])


def random_records(count):
    rng = random.Random(0)
    for _ in range(count):
        parts = []
        for _ in range(rng.randint(2, 8)):
            parts.append("".join(rng.choices("ab 😷.\n\r:-\u2028", k=rng.randrange(6))))
            parts.append(f"[x{''.join(rng.choices('cd é.', k=rng.randrange(4)))}y|P]")
        yield record("".join(parts), (1, "R", 0))


def test_any_offsets_survive_a_doc_a_file_and_splitting(sectioniser, tmp_path):
    records = list(random_records(300))
    docs = [annotated_doc(item, sectioniser.make_doc(item["text"])) for item in records]
    path = write_records(tmp_path / "records.jsonl", map(to_record, docs))
    for item, again in zip(records, read_records(path), strict=True):
        assert (again["text"], texts_of(again)) == (item["text"], texts_of(item))
        parts = split_sentences(sectioniser, item)
        assert [text for part in parts for text in texts_of(part)] == texts_of(item)
        assert [r for part in parts for r in relations_of(part)] == relations_of(item)
        assert relations_of(again) == relations_of(item)


def test_output_is_training_data(clinical, notes):
    for text in notes[:5]:
        first = to_record(clinical(text))
        again = to_record(annotated_doc(first, clinical.make_doc(text)))
        for key in ("start", "end", "label", "assertion", "status", "negated"):
            assert [e[key] for e in again["entities"]] == [e[key] for e in first["entities"]]
        assert relations_of(again) == relations_of(first)


def test_a_sentence_keeps_its_section(sectioniser):
    parts = split_sentences(sectioniser, record("FH:\n[Gout|P other_person].\nPMH:\n[Acne|P]."))
    contexts = [part["context"] for part in parts if part["entities"]]
    assert contexts == ["family history", "medical history"]


@pytest.mark.parametrize("kind", ["swap", "typo", "wrap", "no_stop", "join", "upper", "lower"])
def test_augmenting_keeps_labels_on_their_words(kind):
    random.seed(0)
    records = [{**item, "context": ""} for item in TINY_CORPUS]
    names = {" ".join(text.lower().split()) for item in records for text in texts_of(item)}
    augmenter, changed = Augmenter({kind: 1}, records), 0
    for item in records * 20:
        result = augmenter(item)
        changed += result["text"] != item["text"]
        for entity, text in zip(result["entities"], texts_of(result), strict=True):
            assert kind == "typo" or " ".join(text.lower().split()) in names
            assert text == text.strip() and not result["text"][entity["end"] :][:1].isalpha()
        assert result["relations"][: len(item["relations"])] == item["relations"]
    assert changed


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": None}, '"text" string'),
        ({"format": 2}, "format version 2"),
        ({"entities": [{"start": "0", "end": 3, "label": "P"}]}, "whole numbers"),
        ({"entities": [{"start": 0, "end": 99, "label": "P"}]}, "offsets of entity 0"),
        ({"entities": [{"start": 1, "end": 8, "label": "P", "text": "Aspirin"}]}, "offsets cover"),
        ({"relations": [{"head": 0, "tail": 2, "label": "R"}]}, "points past"),
    ],
)
def test_a_faulty_record_is_named_but_not_quoted(tmp_path, change, message):
    path = write_records(tmp_path / "gold.jsonl", [GOOD, GOOD | change])
    with pytest.raises(KieError, match=f"gold.jsonl:2.*{message}") as error:
        list(read_records(path))
    assert "secretosis" not in str(error.value)


def test_damaged_lines_are_read_or_refused(tmp_path):
    rng, line, refused = random.Random(0), json.dumps(GOOD), 0
    for _ in range(400):
        at = rng.randrange(len(line))
        damaged = (
            line[:at] + rng.choice(["", "-", "9", '"', "[", "null", "\\ud800"]) + line[at + 1 :]
        )
        (tmp_path / "gold.jsonl").write_text(damaged)
        try:
            assert all(all(texts_of(item)) for item in read_records(tmp_path / "gold.jsonl"))
        except KieError:
            refused += 1
    assert refused > 200

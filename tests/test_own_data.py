"""`kie train`, from a folder of annotations to a wheel."""

import json
import shutil
import subprocess
import sys

import pytest
import spacy
from conftest import ROOT
from markup import TINY_CORPUS, record
from spacy.language import Language
from spacy.training import Example

from spacy_kie.cli import main
from spacy_kie.custom import loop, plan
from spacy_kie.custom.scheme import fill_unmarked, split
from spacy_kie.errors import KieError
from spacy_kie.formats.corpora import write_corpus
from spacy_kie.formats.losses import Losses
from spacy_kie.formats.records import annotated_doc, read_records
from spacy_kie.scoring.scorers import score_relations


def sales():
    """A scheme that is not clinical, in which only the exceptions have the attribute."""
    records = []
    for index, buyer in enumerate(["Al", "Bo", "Cy", "Di", "Ed"] * 4):
        verb = ["bought", "wanted"][index % 2]
        item = record(f"[{buyer}|Buyer] {verb} a [pie|Food] {index}.", (0, "Of", 1))
        item["entities"] = [{k: e[k] for k in ("start", "end", "label")} for e in item["entities"]]
        item["entities"][1] |= {"Wish": True} if verb == "wanted" else {}
        records.append(item | {"id": str(index), "unlabelled": ["status"]})
    return records


def test_a_killed_run_resumes_and_ends_in_a_wheel(tmp_path, tiny_bert, monkeypatch, capsys):
    write_corpus(sales(), tmp_path / "brat", Losses())
    command = f"train {tmp_path}/brat -o {tmp_path}/run --encoder {tiny_bert} --name sales".split()
    update, calls = Language.update, []

    def counted(*arguments, **settings):
        calls.append(None)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return update(*arguments, **settings)

    monkeypatch.setattr(Language, "update", counted)
    with monkeypatch.context() as eager:
        eager.setattr(loop, "CHECKPOINT_SECONDS", 0)
        assert main(command) == 130
    assert main(command) == 0
    assert len(calls) == 1 + 200  # only the step that was cut short is done twice
    assert "200/200" in capsys.readouterr().err
    assert json.loads((tmp_path / "run/scores.json").read_text())["rels_f"] == 1
    assert (tmp_path / "run/en_sales-0.1.0-py3-none-any.whl").is_file()
    nlp = spacy.load(tmp_path / "run/model-int8")
    assert [nlp(f"Al {verb} a pie 3.").ents[1]._.Wish for verb in ("bought", "wanted")] == [
        False,
        True,
    ]
    assert main([*command, "--epochs", "3"]) == 1
    assert "other data or settings" in capsys.readouterr().err


def test_i2b2_goes_on_from_the_clinical_pipeline(tmp_path, monkeypatch):
    records = [item | {"id": str(index)} for index, item in enumerate(TINY_CORPUS)]
    train = tmp_path / "i2b2/concept_assertion_relation_training_data/beth"
    write_corpus(records[1:], train, Losses(), "i2b2")
    write_corpus(records[:1], tmp_path / "i2b2/reference_standard_for_test_data", Losses(), "i2b2")
    (tmp_path / "i2b2/reference_standard_for_test_data/txt").rename(tmp_path / "i2b2/test_data")
    shutil.copy(ROOT / "project.yml", tmp_path)
    project = [sys.executable, "-m", "spacy", "project", "run", "i2b2", ".", "--dry"]
    shown = subprocess.check_output([*project, "--vars.i2b2", "i2b2"], cwd=tmp_path, text=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plan, "_LEAST_STEPS", 6)
    commands = [line.partition("-m spacy_kie ")[2] for line in shown.splitlines()]
    assert [main(command.split()) for command in commands if command] == [0, 0]

    run = tmp_path / "training/i2b2"
    assert [item["id"] for item in read_records(run / "test.jsonl")] == ["0"]
    assert json.loads((run / "scores.json").read_text())["gold_rels_weighted_f"] == 1
    doc = spacy.load(run / "model-int8")("We stopped the warfarin. He denies fever.")
    found = [(e.text, e._.is_current, bool(e.kb_id_)) for e in doc.ents]
    assert found == [("warfarin", False, True), ("fever", False, True)]


def test_copies_of_a_text_are_in_one_split():
    records = sales() + [item | {"id": "copy"} for item in sales()]
    parts = split(records, {"test": sales()[:3]})
    texts = [{item["text"] for item in part} for part in parts.values()]
    assert sorted(map(len, texts)) == [2, 3, 15] and len(set().union(*texts)) == 20
    with pytest.raises(KieError, match="at least 3"):
        split(sales()[:2], {})


def test_only_labels_that_have_an_attribute_get_its_default():
    records = sales()[:2]
    fill_unmarked(records)
    assert [e.get("Wish") for item in records for e in item["entities"]] == [
        None,
        False,
        None,
        True,
    ]


def test_weighted_f1_counts_the_unrelated_pairs():
    nlp, text = spacy.blank("en"), "[a|X] [b|X] [c|X]"
    found, gold = (
        annotated_doc(item, nlp.make_doc(item["text"]))
        for item in (record(text, (0, "R", 1), (0, "R", 2)), record(text, (0, "R", 1)))
    )
    spans = [(span.start_char, span.end_char, "X") for span in gold.ents]
    pairs = [frozenset(spans) - {span} for span in spans]
    scores = score_relations([Example(found, gold)], candidates=[pairs])
    assert (scores["rels_f"], scores["rels_weighted_f"]) == pytest.approx((2 / 3, 2 / 3))
    assert score_relations([Example(gold, gold)], candidates=[pairs])["rels_weighted_f"] == 1


def test_a_negation_mark_is_not_filled_in_as_present():
    records = [record("[gout|PROBLEM negated] [rash|PROBLEM possible]")]
    del records[0]["entities"][0]["assertion"]
    fill_unmarked(records)
    assert [entity["assertion"] for entity in records[0]["entities"]] == ["absent", "possible"]

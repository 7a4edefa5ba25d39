"""ChemProt with gold entities, through `kie train`; scored on the rows of its gold standard."""

from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.scorer import PRFScore

from spacy_kie.annotations import stored_relations
from spacy_kie.cli import main as kie
from spacy_kie.formats.corpora import write_corpus
from spacy_kie.formats.losses import Losses
from spacy_kie.formats.records import Record, annotated_doc
from spacy_kie.formats.spans import new_record

OUTPUT = Path("training/chemprot")
SPLITS = {"train": "training", "dev": "development", "test": "test_gs"}


def rows(split: str, table: str) -> Iterator[list[str]]:
    text = Path(f"assets/chemprot/chemprot_{SPLITS[split]}_{table}.tsv").read_text(encoding="utf-8")
    return (line.split("\t") for line in text.split("\n") if line)


def read_split(split: str) -> list[Record]:
    records = {
        id: new_record(id, f"{title}\n{abstract}") | {"unlabelled": ["status"]}
        for id, title, abstract in rows(split, "abstracts")
    }
    indices = {}
    for id, term, label, start, end, text in rows(split, "entities"):
        indices[id, term] = len(records[id]["entities"])
        entity = {"start": int(start), "end": int(end), "label": label.partition("-")[0]}
        records[id]["entities"].append(entity | {"text": text})
    for id, label, *arguments in rows(split, "gold_standard"):
        head, tail = (indices[id, argument.partition(":")[2]] for argument in arguments)
        records[id]["relations"].append({"head": head, "tail": tail, "label": label})
    return list(records.values())


def main() -> None:
    for split in SPLITS:
        write_corpus(read_split(split), OUTPUT / f"{split}.jsonl", Losses())
    command = f"train {OUTPUT}/train.jsonl --dev {OUTPUT}/dev.jsonl --test {OUTPUT}/test.jsonl"
    options = "--name chemprot --given-entities --prose --epochs 6"
    if status := kie(f"{command} --output {OUTPUT}/run {options}".split()):
        raise SystemExit(status)
    # Again as a user would run it: on documents that come with their spans.
    nlp, score = spacy.load(OUTPUT / "run/model-int8"), PRFScore()
    for record in read_split("test"):
        gold = annotated_doc(record, nlp.make_doc(record["text"]), "entities")
        doc = nlp(annotated_doc(record | {"relations": []}, gold, "entities"))
        score.score_set(*({relation[:3] for relation in stored_relations(d)} for d in (doc, gold)))
    print(f"{score.tp + score.fn} gold relations:", score.to_dict())


if __name__ == "__main__":
    main()

"""The table of Roy (2021), chapter 3: each variant of SupervisedOIE on WEB, NYT and PENN."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spacy
from spacy.cli.train import train
from spacy.language import Language

from spacy_kie.files import replacing
from spacy_kie.formats.carb import gold_tuples
from spacy_kie.formats.jsonl import format_line
from spacy_kie.formats.records import read_records, to_record
from spacy_kie.outputs.table import format_table
from spacy_kie.scoring.triples import plain_tuples, triple_scores

CORPUS, OUTPUT = Path("training/openie-corpus"), Path("training/openie-thesis")
RULES = ["clauses", "paths", "phrases"]
SETS = {name: Path(f"assets/mesquita2013/{name.lower()}.oie") for name in ("WEB", "NYT", "PENN")}
SETS |= {"our dev": CORPUS / "dev.jsonl", "CaRB dev": Path("assets/carb/dev.tsv")}
UNLABELLED = 3000

ALONE = {"systems": [], "model.neighbours": False}
VARIANTS: dict[str, dict[str, Any]] = {
    "SupervisedOIE": {},
    "without the tree neighbours": {"model.neighbours": False},
    "indicators only": {"model.words": False, "model.syntax": False, "model.neighbours": False},
    "word + POS + dependency label": ALONE,
    "word vectors only": ALONE | {"model.syntax": False},
    "V2 on gold labels": {"systems": [], "beam_width": 3},
    "V2 on SupervisedOIE's labels": {"systems": [], "beam_width": 3},
    "SupervisedOIE, per tuple": {"per_tuple": True},
}


def trained(name: str, corpus: Path) -> Language:
    """A variant that an earlier run has finished is not trained again."""
    folder = OUTPUT / str(list(VARIANTS).index(name))
    if not (folder / "finished").exists():
        settings = {"per_tuple": False} | VARIANTS[name]
        overrides = {f"components.ensemble.{key}": value for key, value in settings.items()}
        overrides |= {"paths.train": str(corpus), "paths.dev": str(SETS["our dev"])}
        with contextlib.redirect_stdout(sys.stderr):
            train("configs/openie-ensemble.cfg", folder, overrides=overrides)
        (folder / "finished").touch()
    return spacy.load(folder / "model-best")


def label(teacher: Language) -> Path:
    """As many sentences as the teacher learnt from, with its triples in place of ours."""
    texts = [record["text"] for record in read_records(CORPUS / "train.jsonl")]
    path = OUTPUT / "labelled.jsonl"
    with replacing(path) as file:
        docs = teacher.pipe(texts[:: len(texts) // UNLABELLED])
        file.writelines(format_line(to_record(doc)) for doc in docs)
    return path


def systems() -> Iterator[tuple[Language, dict[str, str | None]]]:
    """Each pipeline, with the rows that it gives and the keys of their triples."""
    teacher = trained("SupervisedOIE", CORPUS / "train.jsonl")
    for name in list(VARIANTS)[1:]:
        is_student = name == "V2 on SupervisedOIE's labels"
        yield trained(name, label(teacher) if is_student else CORPUS / "train.jsonl"), {name: None}
    votes = {"majority vote": False, "majority vote, per tuple": True}
    for name, per_tuple in votes.items():
        settings = {"systems": RULES, "per_tuple": per_tuple, "triples_key": name}
        teacher.add_pipe("kie_openie_vote", f"vote_{per_tuple}", config=settings)
    yield teacher, {"SupervisedOIE": None} | {name: name for name in (*votes, *RULES)}
    yield spacy.load("en_kie_openie"), {"en_kie_openie": None}


def main() -> None:
    gold = {name: gold_tuples(path) for name, path in SETS.items()}
    rows = []
    for nlp, keys in systems():
        docs = {name: list(nlp.pipe(texts)) for name, texts in gold.items()}
        for title, key in keys.items():
            scores = {
                name: triple_scores(
                    zip(right.values(), (plain_tuples(doc, key) for doc in docs[name]), strict=True)
                )
                for name, right in gold.items()
            }
            *others, carb = scores.values()
            whole = [f"{s['triples_whole_f']:.2f} ({s['triples_whole_r']:.2f})" for s in others]
            roles = ("subject", "relation", "object")
            words = " ".join(f"{others[-1][f'triples_{role}_words_f']:.2f}" for role in roles)
            rows.append([title, *whole, words, carb["triples_f"]])
    header = ("tuple F1 (recall)", *list(SETS)[:-1], "word F1 there: E1 R E2", "CaRB dev F1")
    print(format_table(header, rows))


if __name__ == "__main__":
    main()

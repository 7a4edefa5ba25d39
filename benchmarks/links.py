"""The share of entities that get a link, the share of those links that are right, and their cost.

The pipeline runs on raw text. 300 of its links are drawn at random and looked up among the
model-labelled verdicts; any that has no verdict yet is printed, and counts as wrong.
"""

import random
import time
from pathlib import Path
from statistics import median

import spacy
from common import OURS, dev_records

from spacy_kie.formats.records import Record
from spacy_kie.outputs.table import format_table
from spacy_kie.tables import read_table

VERDICTS, KEY = Path("corpus/clinical/link-verdicts.tsv"), ("record", "start", "end", "concept")
N_DRAWN, ROUNDS = 300, 7


def added_time(records: list[Record]) -> float:
    """The linker's time over the rest's, with nothing cached from an earlier round."""
    nlp = spacy.load(OURS, exclude=["kie_openie"])
    nlp("Warm up with aspirin for hertburn and a qwertyish rash.")
    nlp.get_pipe("kie_linker").kb.search("fevr")
    start = time.perf_counter()
    docs = list(nlp.pipe((record["text"] for record in records), disable=["kie_linker"]))
    middle = time.perf_counter()
    list(nlp.get_pipe("kie_linker").pipe(docs, batch_size=nlp.batch_size))
    return (time.perf_counter() - middle) / (middle - start)


def main() -> None:
    records = dev_records(__doc__)
    docs = spacy.load(OURS).pipe(((r["text"], r["id"]) for r in records), as_tuples=True)
    entities = [(id, entity) for doc, id in docs for entity in doc.ents]
    linked = [(id, entity) for id, entity in entities if entity.kb_id_]
    rows = read_table(VERDICTS, dict.fromkeys((*KEY, "verdict"), ()), KEY)
    verdicts = {tuple(row[name] for name in KEY): row["verdict"] for _, row in rows}

    def key(id: str, entity: spacy.tokens.Span) -> tuple[str, ...]:
        return id, str(entity.start_char), str(entity.end_char), entity.kb_id_

    # Each span draws its own lot, so that a change to a few links leaves the sample as it was.
    drawn = sorted(linked, key=lambda pair: random.Random(str(key(*pair)[:3])).random())[:N_DRAWN]
    for id, entity in drawn:
        if key(id, entity) not in verdicts:
            context = " ".join(entity.sent.text.split())
            print(
                *key(id, entity),
                entity.label_,
                repr(entity.text),
                entity._.concept.name,
                context,
                sep="\t",
            )
    found = [verdicts.get(key(*pair)) for pair in drawn]
    figures = {
        "entities": len(entities),
        "linked": len(linked) / len(entities),
        "of those, backed off": sum(entity._.backed_off for _, entity in linked) / len(linked),
        "drawn links that are the same concept": found.count("same") / len(drawn),
        "or a right, broader one": (found.count("same") + found.count("broader")) / len(drawn),
        "time that linking adds": median(added_time(records) for _ in range(ROUNDS)),
    }
    print(format_table(("measure", "value"), list(figures.items())))


if __name__ == "__main__":
    main()

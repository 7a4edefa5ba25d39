"""scispaCy's candidate generator beside our linker, on the same aliases and BC5CDR's diseases.

Run it where the `scispacy` extra is installed. The base is MeSH's disorders, with no training data.
Both get the mentions with their abbreviations spelt out.
"""

import json
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import spacy
from bc5cdr import BLANK, base_of, make_linker, mentions, read_split
from common import OURS
from mesh_dictionary import mesh_by_label
from scispacy.candidate_generation import CandidateGenerator, create_tfidf_ann_index
from scispacy.linking_utils import KnowledgeBase
from spacy.tokens import Span

from spacy_kie.components.linker import linker_of
from spacy_kie.kb.entries import Entry
from spacy_kie.outputs.table import format_table


def theirs(entries: list[Entry], texts: list[str], scratch: str) -> tuple[list[str], float, float]:
    path = Path(scratch, "kb.jsonl")
    with path.open("w") as file:
        for entry in entries:
            aliases = sorted({alias.text for alias in entry.aliases})
            line = {"concept_id": entry.id, "canonical_name": entry.name, "aliases": aliases}
            print(json.dumps(line), file=file)
    start, kb = time.perf_counter(), KnowledgeBase(str(path))
    # Only saving an index needs float16, which later SciPys lack.
    float16 = patch("scispacy.candidate_generation.scipy_supports_sparse_float16")
    with redirect_stdout(StringIO()), float16:
        aliases, vectorizer, index = create_tfidf_ann_index(None, kb)
    index.setQueryTimeParams({"efSearch": 200})  # as when it loads a saved index
    generator = CandidateGenerator(index, vectorizer, aliases, kb)
    built = time.perf_counter()
    found = [
        max(cs, key=lambda c: max(c.similarities), default=None) for cs in generator(texts, 30)
    ]
    return [c.concept_id if c else "" for c in found], built - start, time.perf_counter() - built


def ours(entries: list[Entry], texts: list[str], scratch: str) -> tuple[list[str], float, float]:
    shipped, docs = linker_of(spacy.load(OURS)), list(map(BLANK.make_doc, texts))
    for doc in docs:
        doc.spans["gold"] = [Span(doc, 0, len(doc), "PROBLEM")]
    start = time.perf_counter()
    linker = make_linker(base_of(entries, scratch), shipped, strict=False, threshold=0.0)
    linker.kb.search("fevr")
    built = time.perf_counter()
    found = [doc.spans["gold"][0].kb_id_ for doc in linker.pipe(docs)]
    return found, built - start, time.perf_counter() - built


def main() -> None:
    entries, gold = mesh_by_label()["Disease"], list(mentions(read_split("Test", "Disease")))
    texts, rows = sorted({text for _, text, _ in gold}), []
    for name, system in (("scispaCy", theirs), ("kie_linker", ours)):
        with TemporaryDirectory() as scratch:
            found, building, linking = system(entries, texts, scratch)
        by_text = dict(zip(texts, found, strict=True))
        accuracy = sum(by_text[text] in ids for _, text, ids in gold) / len(gold)
        rows.append([name, accuracy, building, f"{len(texts) / linking:,.0f}"])
    print(format_table(("", "accuracy at 1", "build, s", "distinct mentions a second"), rows))


if __name__ == "__main__":
    main()

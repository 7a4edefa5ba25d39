"""Time and peak memory on extreme inputs, at a tenth of their size and in full."""

import multiprocessing
import resource
from collections.abc import Callable
from functools import partial

import spacy
from common import OURS, dev_records, seconds

from spacy_kie.formats.records import to_record
from spacy_kie.outputs.table import format_table


def repeated(text: str, length: int) -> str:
    return (text * (length // len(text) + 1))[:length]


def measure(text: str) -> tuple[float, int]:
    nlp = spacy.load(OURS)
    nlp("Warm up with aspirin for pain.")
    duration = seconds(lambda: to_record(nlp(text)))
    return duration, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> None:
    notes = "\n\n".join(record["text"] for record in dev_records(__doc__))
    inputs: dict[str, tuple[Callable[[int], str], int]] = {
        "a note, characters": (partial(repeated, notes), 900_000),
        "entities in one sentence": (lambda n: "Has " + "fever, aspirin, " * (n // 2), 2_000),
        "one word, characters": (partial(repeated, "x"), 20_000),
        "punctuation, characters": (partial(repeated, "-=.?(:"), 20_000),
        "emoji and control characters": (partial(repeated, "😷\x00 \x1b"), 20_000),
        "white space, characters": (lambda n: f"No{repeated(chr(10) + ' ', n)}fever", 900_000),
        "headings": (lambda n: "PLAN: rest\nFH:\n" * (n // 2), 20_000),
    }
    rows = []
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:  # a process has one peak
        for title, (build, size) in inputs.items():
            tenth, full = (pool.apply(measure, [build(n)]) for n in (size // 10, size))
            rows.append([title, f"{size:,}", tenth[0], full[0], tenth[1], full[1]])
    print(format_table(("input", "size", "tenth, s", "full, s", "tenth, MB", "full, MB"), rows))


if __name__ == "__main__":
    main()

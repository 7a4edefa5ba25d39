"""Words a second, load time and memory, in turns with en_core_web_sm on the same notes."""

import os
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import spacy
from common import OURS, PEER, dev_records, seconds

from spacy_kie.formats.jsonl import format_line
from spacy_kie.outputs.table import format_table

ROUNDS = 3
NOTE_LENGTH = 700  # characters; shorter records are single sentences

# The peak is read from the kernel: a child's `ru_maxrss` would include this process's.
LOAD = """
import re, sys, time
start = time.perf_counter()
import spacy
spacy.load(sys.argv[1])(open("examples/note.txt").read())
print(time.perf_counter() - start)
print(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
"""


def throughput(
    name: str,
    texts: list[str],
    one_by_one: bool = False,
    exclude: tuple[str, ...] = (),
    **options: int,
) -> float:
    nlp = spacy.load(name, exclude=exclude)  # afresh, so that no round gains from cached words
    nlp("Warm up with aspirin for pain.")
    docs = map(nlp, texts) if one_by_one else nlp.pipe(texts, **options)
    return sum(len(text.split()) for text in texts) / seconds(partial(deque, docs, 0))


def command_line(name: str, texts: list[str]) -> float:
    with TemporaryDirectory() as scratch:
        notes = Path(scratch, "notes.jsonl")
        notes.write_text("".join(format_line({"text": text}) for text in texts), encoding="utf-8")
        command = [sys.executable, "-m", "spacy_kie", "extract", str(notes), "--model", name]
        return seconds(partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL))


def cold_start(name: str, column: int) -> float:
    duration, kilobytes = subprocess.check_output([sys.executable, "-c", LOAD, name]).split()
    return (float(duration), int(kilobytes) / 1024)[column]


def on_one_core(measure: Callable[[str], float], name: str) -> float:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return measure(name)
    finally:
        os.sched_setaffinity(0, cores)


def main() -> None:
    texts = [record["text"] for record in dev_records(__doc__)]
    notes = [text for text in texts if len(text) > NOTE_LENGTH]
    sentences = [text for text in texts if len(text) <= NOTE_LENGTH]
    in_batches = partial(throughput, texts=notes)
    measures: dict[str, Callable[[str], float]] = {
        "nlp.pipe, words/s": in_batches,
        "nlp.pipe, no Open IE, words/s": partial(in_batches, exclude=("kie_openie",)),
        "nlp.pipe, one core, words/s": partial(on_one_core, in_batches),
        "nlp.pipe, n_process=2, words/s": partial(in_batches, n_process=2, batch_size=8),
        "nlp(note), words/s": partial(in_batches, one_by_one=True),
        "nlp(sentence), words/s": partial(throughput, texts=sentences, one_by_one=True),
        "kie extract, one note, s": partial(command_line, texts=notes[:1]),
        "kie extract, all notes, s": partial(command_line, texts=notes),
        "import, load and first note, s": partial(cold_start, column=0),
        "peak memory by then, MB": partial(cold_start, column=1),
    }
    rows = []
    for title, measure in measures.items():
        rounds = [(measure(OURS), measure(PEER)) for _ in range(ROUNDS)]
        ours, peer = map(median, zip(*rounds, strict=True))
        rows.append([title, f"{ours:,.2f}", f"{peer:,.2f}", f"{ours / peer:.2f}"])
    words = sum(len(text.split()) for text in notes)
    print(f"{len(notes)} notes, {words:,} words; medians of {ROUNDS} rounds")
    print(format_table(("", OURS, PEER, "ratio"), rows))


if __name__ == "__main__":
    main()

"""Build, load and link at the size of UMLS, on RRF files made up from the open vocabularies.

Needs `spacy project run fetch`, Linux, and 7 GB of disk. `--scale 0.1` runs a tenth.
"""

import argparse
import multiprocessing
import random
import re
import string
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from common import OURS, seconds
from spacy.tokens import Span

from spacy_kie.cli import main as kie
from spacy_kie.components.linker import linker_of
from spacy_kie.kb.entries import Entry
from spacy_kie.kb.sources.open_vocabularies import read_open_vocabularies
from spacy_kie.kb.words import name_words
from spacy_kie.outputs.table import format_table

CONCEPTS, NAMES, EDGES = 3_400_000, 9_000_000, 30_000_000
N_MENTIONS, N_EXHAUSTIVE, N_BEST = 4_000, 500, 10
RELATIONS = [("CHD", "isa", "PAR", "inverse_isa"), ("RO", "may_treat", "RO", "may_be_treated_by")]
RELATIONS += [("RO", f"has_r{n}", "RO", f"r{n}_of") for n in range(6)]
JOINS = ("{} of {}", "{} with {}", "{} due to {}", "{} {}", "{}, {}")

Mention = tuple[str, str]  # its text, and the true id


def concepts(real: list[Entry], count: int, rng: random.Random) -> Iterator[tuple[str, list[str]]]:
    """Types and names: the real concepts, then pairs of them, as UMLS's long tail is made."""
    real = rng.sample(real, min(len(real), count // 8))
    names = [list(dict.fromkeys([e.name, *(a.text for a in e.aliases)])) for e in real]
    yield from ((e.types[0] if e.types else "T033", n) for e, n in zip(real, names, strict=True))
    short = [own for own in names if len(own[0]) <= 25]
    left = count * NAMES / CONCEPTS - sum(map(len, names))
    for remaining in range(count - len(real), 0, -1):
        size = max(1, int(left / remaining + rng.random()))
        left -= size
        a, b = rng.choice(short), rng.choice(short)
        yield (
            "T047",
            [join.format(rng.choice(a), rng.choice(b)) for join in rng.choices(JOINS, k=size)],
        )


def misspelt(name: str, rng: random.Random) -> str | None:
    """One letter of a word dropped, added, replaced or swapped with the next."""
    if not (words := list(re.finditer("[A-Za-z]{5,}", name))) or len(name) > 60:
        return None
    word = rng.choice(words)
    at, letter = rng.randrange(word.start(), word.end() - 1), rng.choice(string.ascii_lowercase)
    a, b = name[at : at + 2]
    changed = name[:at] + rng.choice([b, letter + a + b, letter + b, b + a]) + name[at + 2 :]
    return changed if changed.lower() != name.lower() else None


def write_release(folder: Path, scale: float) -> list[Mention]:
    rng, count, mentions = random.Random(0), int(CONCEPTS * scale), {}
    items = read_open_vocabularies(Path("assets/vocabularies"), all_chemicals=True)
    real = [item for item in items if isinstance(item, Entry)]
    sampled = set(rng.sample(range(count), min(count, 2 * N_MENTIONS)))
    with (folder / "MRCONSO.RRF").open("w") as atoms, (folder / "MRSTY.RRF").open("w") as types:
        for row, (type, names) in enumerate(concepts(real, count, rng)):
            types.write(f"C{row:07}|{type}|||||\n")
            for index, name in enumerate(names):
                term, text = "S" if index else "P", name.replace("|", " ")
                atoms.write(f"C{row:07}|ENG|{term}||PF||Y|A{row}||||OPEN|PT|{row}|{text}|0|N||\n")
            if row in sampled and (typo := misspelt(rng.choice(names), rng)):
                mentions[typo] = f"UMLS:C{row:07}"
    with (folder / "MRREL.RRF").open("w") as edges:
        for index in range(int(EDGES * scale) // 2):
            head, kinds = 1 + index % (count - 1), RELATIONS[index % 17 % len(RELATIONS)]
            a, b = f"C{head:07}", f"C{int(rng.random() * head):07}"
            edges.write(f"{b}||CUI|{kinds[0]}|{a}||CUI|{kinds[1]}|R1||OPEN|OPEN|||N||\n")
            edges.write(f"{a}||CUI|{kinds[2]}|{b}||CUI|{kinds[3]}|R2||OPEN|OPEN|||N||\n")
    return rng.sample(list(mentions.items()), min(len(mentions), N_MENTIONS))


def megabytes(field: str) -> str:
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return f"{int(status[field].split()[0]) / 1024:,.0f}"


def build(release: Path, kb: Path) -> dict[str, object]:
    duration = seconds(lambda: kie(["kb", "build", str(release), "-o", str(kb)]))
    size = sum(path.stat().st_size for path in kb.iterdir()) / 2**20
    return {"build, s": duration, "its peak, MB": megabytes("VmHWM"), "on disk, MB": f"{size:,.0f}"}


def link(model: str, kb: Path, mentions: list[Mention]) -> dict[str, object]:
    start = time.perf_counter()
    nlp = spacy.load(model, config={"components.kie_linker.kb_path": str(kb)})
    figures: dict[str, object] = {"spacy.load, s": time.perf_counter() - start}
    linker = linker_of(nlp)
    store, docs = linker.kb.store, [nlp.make_doc(text) for text, _ in mentions]
    for doc in docs:
        doc.ents = [Span(doc, 0, len(doc), "PROBLEM")]
    figures["first search, s"] = seconds(lambda: linker.kb.search("fevr"))
    figures["mentions a second"] = f"{len(docs) / seconds(lambda: list(linker.pipe(docs))):,.0f}"
    figures["private memory, MB"] = megabytes("RssAnon")
    ours = exhaustive = 0
    for text, id in mentions[:N_EXHAUSTIVE]:
        ours += any(c.id == id for c in linker.finder.find(text, "PROBLEM").candidates)
        nearest = store.index.trigrams.search(" ".join(name_words(text)), N_BEST, exhaustive=True)
        exhaustive += any(store.ids[store.index.match(row).concept] == id for _, row in nearest)
    total = min(len(mentions), N_EXHAUSTIVE)
    return figures | {
        "true concept among the candidates": ours / total,
        f"among the {N_BEST} best of exhaustive tf-idf": exhaustive / total,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--model", default=OURS)
    options, context = parser.parse_args(), multiprocessing.get_context("spawn")
    # A process for each step, so that each has its own memory.
    with TemporaryDirectory() as scratch, context.Pool(1, maxtasksperchild=1) as pool:
        release, kb = Path(scratch), Path(scratch, "kb")
        mentions = pool.apply(write_release, [release, options.scale])
        figures = pool.apply(build, [release, kb]) | pool.apply(link, [options.model, kb, mentions])
    print(format_table(("measure", "value"), list(figures.items())))


if __name__ == "__main__":
    main()

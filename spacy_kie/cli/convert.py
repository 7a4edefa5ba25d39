"""Convert annotations between brat, i2b2, PubTator, BioC, records and DocBin."""

import argparse
from pathlib import Path

from ..errors import KieError
from .common import add_encoding, protect_inputs, report

FORMATS = ("records", "brat", "i2b2", "pubtator", "bioc", "docbin")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, help="a file or a folder")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a file or a new folder")
    parser.add_argument("--from", dest="source", choices=FORMATS, help="default: by its files")
    parser.add_argument("--to", choices=FORMATS, help="default: by its name; brat for a folder")
    parser.add_argument("--losses", type=Path, metavar="FILE", help="list all that was not kept")
    add_encoding(parser)


def run(options: argparse.Namespace) -> None:
    from ..files import replacing
    from ..formats.corpora import read_corpus, write_corpus
    from ..formats.losses import Losses

    inputs = list(options.input.rglob("*")) if options.input.is_dir() else [options.input]
    protect_inputs(None if options.output.is_dir() else options.output, inputs)
    protect_inputs(options.losses, inputs)
    if options.losses and options.losses.resolve() == options.output.resolve():
        raise KieError("--losses and --output name one file. Change one.")
    losses = Losses()
    records = read_corpus(options.input, losses, options.encoding, options.source)
    format = records and write_corpus(records, options.output, losses, options.to)
    for line in losses.summary():
        report(line)
    if options.losses:
        with replacing(options.losses) as file:
            for reason, places in losses.places.items():
                file.writelines(f"{place}: {reason}\n" for place in places)
    if not records:
        raise KieError(f"{options.input} holds no annotated document.")
    entities, relations, of_concepts = (
        sum(len(record.get(key, ())) for record in records)
        for key in ("entities", "relations", "concept_relations")
    )
    counts = (
        f"{len(records):,} documents, {entities:,} entities, {relations + of_concepts:,} relations"
    )
    print(f"Read {counts}. Wrote {options.output} ({format}).")

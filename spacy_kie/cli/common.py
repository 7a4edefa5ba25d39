"""What the subcommands share."""

import argparse
import codecs
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import KieError

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_PIPELINE = "en_kie_clinical"


def report(message: str) -> None:
    from tqdm import tqdm

    tqdm.write(f"kie: {message}", file=sys.stderr)


def add_encoding(parser: argparse.ArgumentParser) -> None:
    def encoding(name: str) -> str:
        try:
            codec = codecs.lookup(name).name
        except LookupError:
            raise argparse.ArgumentTypeError(f"unknown encoding {name!r}") from None
        return "utf-8-sig" if codec == "utf-8" else codec

    help = "of the input, such as cp1252 or utf-16 (default: utf-8)"
    parser.add_argument("--encoding", type=encoding, default="utf-8", help=help)


def protect_inputs(output: Path | None, inputs: Iterable[Path]) -> None:
    if output and output.is_dir():
        raise KieError(f"{output} is a folder. Name a file to write.")
    if output and output.is_file() and any(p.exists() and output.samefile(p) for p in inputs):
        raise KieError(f"{output} is also an input. Write the output somewhere else.")


def load_pipeline(name: str) -> "Language":
    import spacy

    if not (spacy.util.is_package(name) or Path(name, "config.cfg").is_file()):
        advice = "Run `kie install`" if name == DEFAULT_PIPELINE else "Check the name or path"
        raise KieError(f"The pipeline {name} is not installed. {advice}.")
    return spacy.load(name)

"""Build and install a shipped pipeline."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from .common import DEFAULT_PIPELINE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default=DEFAULT_PIPELINE, help="default: %(default)s")
    parser.add_argument("--output", type=Path, metavar="DIR", help="write a wheel; do not install")
    parser.add_argument(
        "--encoder", type=Path, metavar="DIR", help="read the base encoder here, not from the hub"
    )
    parser.add_argument(
        "--gpu", action="store_true", help="float weights in torch, for a GPU or for fine-tuning"
    )


def run(options: argparse.Namespace) -> None:
    from ..models.torch_backend import require_torch
    from ..pipelines.blueprint import build_pipeline, find_blueprint
    from ..pipelines.installer import install_wheel, installer_command
    from ..pipelines.wheel import write_wheel

    blueprint = find_blueprint(options.name)
    command = [] if options.output else installer_command()
    if options.gpu and not options.output:
        require_torch()
    nlp = build_pipeline(blueprint, options.encoder, "torch" if options.gpu else "int8")
    if options.output:
        print(f"Wrote {write_wheel(nlp, options.output)}")
        return
    with TemporaryDirectory() as scratch:
        install_wheel(command, write_wheel(nlp, Path(scratch)))
    print(f'Installed. Load it with spacy.load("{nlp.lang}_{nlp.meta["name"]}").')

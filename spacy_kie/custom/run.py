"""The stages of a run, all kept in one folder: prepare, train, export, score and package."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..errors import KieError
from ..files import replacing
from ..formats.docbin import SPANS_KEY
from ..formats.jsonl import format_line
from ..formats.records import Record, read_records
from ..pipelines.blueprint import build_pipeline, find_blueprint
from ..pipelines.wheel import write_wheel
from ..runtime.export import export
from ..scoring.evaluation import Evaluation
from .loop import train_resumably
from .plan import HEADS, Options, is_clinical, make_config, rehearse_attributes
from .scheme import Scheme, fill_unmarked, have_overlaps, split

BASE = "en_kie_clinical"

Report = Callable[[str], object]


def _claim(folder: Path, inputs: Any) -> None:
    """A folder serves one run, so that a checkpoint never meets other data or settings."""
    mark, digest = folder / "run", hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
    if mark.is_file() and mark.read_text() != digest:
        raise KieError(f"{folder} holds a run with other data or settings. Name a new folder.")
    if not mark.is_file() and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise KieError(f"{folder} exists. Name a new or an empty folder.")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    mark.write_text(digest)


def _prepare(
    parts: dict[str, list[Record]], options: Options, folder: Path, report: Report
) -> None:
    everything = [record for part in parts.values() for record in part]
    fill_unmarked(everything)
    scheme = Scheme.of(parts["train"])
    if not scheme.labels:
        raise KieError("The training documents have no entities.")
    base, spans_key = None, SPANS_KEY if have_overlaps(everything) else None
    if options.encoder is None:
        names = ("kie_sections", "kie_encoder", *HEADS)
        base = build_pipeline(find_blueprint(BASE), precision="torch", components=names)
        if is_clinical(scheme, base):
            rehearse_attributes(parts["train"], base)
            scheme = Scheme.of(parts["train"])
        for name in HEADS:
            base.get_pipe_config(name)["spans_key"] = spans_key
        base.to_disk(folder / "base")
    config = make_config(scheme, options, base, folder, spans_key, parts["train"])
    if not config["components"].keys() & set(HEADS):
        raise KieError("With the entities given, there is no attribute or relation to learn.")
    for name, part in parts.items():
        with replacing(folder / f"{name}.jsonl") as file:
            file.writelines(map(format_line, part))
    report(", ".join(f"{name}: {len(part):,} documents" for name, part in parts.items()))
    report(f"Entities: {', '.join(sorted(scheme.labels))}")
    for name in (name for name in HEADS if name in config["components"]):
        report(f"{name}: {'from ' + BASE if 'source' in config['components'][name] else 'new'}")
    if spans_key:
        report(f'Spans overlap, so they will be in doc.spans["{spans_key}"], not in doc.ents.')
    with replacing(folder / "config.cfg") as file:
        file.write(config.to_str())


def _add_linker(nlp: Language, report: Report) -> None:
    """Where the recogniser is the clinical one, so are the things to link."""
    if not spacy.util.is_package(BASE):
        report(f"The pipeline has no linker, since {BASE} is not installed.")
        return
    spans_key = nlp.get_pipe_config("kie_entities")["spans_key"]
    source = spacy.load(BASE, config={"components.kie_linker.spans_key": spans_key})
    nlp.add_pipe("kie_linker", source=source)


def train_pipeline(
    records: Sequence[Record],
    given: dict[str, list[Record]],
    folder: Path,
    name: str,
    options: Options,
    report: Report,
) -> tuple[dict[str, Any], Path]:
    """The test scores and the wheel. Called again with the same arguments, it resumes."""
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name.startswith("kie_"):
        raise KieError("Name the pipeline with small letters, digits and _, not starting kie_.")
    folder, parts = folder.resolve(), split(records, given)
    without_ids = {k: [{**record, "id": None} for record in part] for k, part in parts.items()}
    _claim(folder, [without_ids, asdict(options)])
    if not (folder / "config.cfg").exists():
        _prepare(parts, options, folder, report)
    config = spacy.util.load_config(folder / "config.cfg")
    has_clinical_entities = "source" in config["components"].get("kie_entities", {})
    nlp = train_resumably(config, folder)
    nlp.meta.update(name=name, version="0.1.0", description="Trained with spacy-kie")
    nlp.to_disk(folder / "model-best")
    export(nlp)
    scores = Evaluation(nlp, list(read_records(folder / "test.jsonl"))).scores()
    if options.given_entities:
        scores = {key: value for key, value in scores.items() if key.startswith("gold_")}
    with replacing(folder / "scores.json") as file:
        json.dump(scores, file, indent=1)
    if has_clinical_entities:
        _add_linker(nlp, report)
    nlp.to_disk(folder / "model-int8")
    return scores, write_wheel(nlp, folder)

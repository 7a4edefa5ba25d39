"""Train as `spacy train` does, but from where an interrupted run stopped, which it cannot."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import create_evaluation_callback
from spacy.util import fix_random_seed, registry, resolve_dot_names
from thinc.api import Config, Optimizer, to_numpy
from tqdm import tqdm

from ..errors import check_format
from ..files import staged

FORMAT_VERSION = 1
CHECKPOINT_SECONDS = 60.0
_MOMENTS = ("mom1", "mom2", "nr_update")


@dataclass
class _Progress:
    step: int = 0
    epoch: int = 0
    batch: int = 0  # within the epoch
    best_score: float = -1.0


def _networks(nlp: Language) -> Iterator[tuple[str, Any]]:
    return ((name, pipe) for name, pipe in nlp.pipeline if getattr(pipe, "is_trainable", False))


def _weights(nlp: Language) -> dict[str, bytes]:
    return {name: pipe.to_bytes(exclude=["vocab"]) for name, pipe in _networks(nlp)}


def _set_weights(nlp: Language, weights: dict[str, bytes]) -> None:
    for name, pipe in _networks(nlp):
        pipe.from_bytes(weights[name], exclude=["vocab"])


def _write(path: Path, content: dict[str, Any]) -> None:
    with staged(path, 0o600) as scratch:
        scratch.write_bytes(srsly.msgpack_dumps({"format": FORMAT_VERSION, **content}))


def _read(path: Path) -> dict[str, Any]:
    content = srsly.msgpack_loads(path.read_bytes())
    check_format(content["format"], FORMAT_VERSION, str(path))
    return content


def _save(path: Path, nlp: Language, optimizer: Optimizer, progress: _Progress) -> None:
    # The optimizer knows a network by a number that holds only in this process.
    names = {pipe.model.shims[0].id: name for name, pipe in _networks(nlp)}
    moments = [
        (kind, names[id], parameter, value if kind == "nr_update" else to_numpy(value))
        for kind in _MOMENTS
        for (id, parameter), value in getattr(optimizer, kind).items()
    ]
    _write(path, {"weights": _weights(nlp), "moments": moments, "progress": asdict(progress)})


def _restore(path: Path, nlp: Language, optimizer: Optimizer) -> _Progress:
    saved = _read(path)
    _set_weights(nlp, saved["weights"])
    for kind, name, parameter, value in saved["moments"]:
        model = dict(_networks(nlp))[name].model
        value = value if kind == "nr_update" else model.ops.xp.array(value)
        getattr(optimizer, kind)[model.shims[0].id, parameter] = value
    for _ in range(saved["progress"]["step"]):
        optimizer.step_schedules()
    return _Progress(**saved["progress"])


def _update(nlp: Language, batch: list[Example], optimizer: Optimizer) -> None:
    # Given the optimizer, spaCy would step the encoder before its heads had sent their gradients.
    nlp.update(batch, sgd=False)  # type: ignore[arg-type]
    for _, pipe in _networks(nlp):
        pipe.finish_update(optimizer)
    optimizer.step_schedules()


def train_resumably(config: Config, folder: Path) -> Language:
    """The pipeline as it was when it scored best on the development set."""
    nlp = init_nlp(config)
    filled = nlp.config.interpolate()
    settings = registry.resolve(filled["training"], schema=ConfigSchemaTraining)
    corpus, dev = resolve_dot_names(filled, [settings["train_corpus"], settings["dev_corpus"]])
    evaluate = create_evaluation_callback(nlp, dev, settings["score_weights"])
    optimizer, total = settings["optimizer"], settings["max_steps"]
    checkpoint, best = folder / "checkpoint", folder / "best-weights"
    progress = _restore(checkpoint, nlp, optimizer) if checkpoint.exists() else _Progress()
    saved_at = time.monotonic()
    with tqdm(total=total, initial=progress.step, unit="step", mininterval=2) as bar:
        while progress.step < total:
            fix_random_seed(progress.epoch)
            batches = islice(settings["batcher"](corpus(nlp)), progress.batch, None)
            for batch in islice(batches, total - progress.step):
                _update(nlp, batch, optimizer)
                progress.step, progress.batch = progress.step + 1, progress.batch + 1
                bar.update()
                if progress.step % settings["eval_frequency"] == 0 or progress.step == total:
                    score, _ = evaluate()
                    bar.set_postfix_str(f"dev score {score:.3f}")
                    if score >= progress.best_score:
                        progress.best_score = float(score)
                        _write(best, {"weights": _weights(nlp)})
                if time.monotonic() - saved_at > CHECKPOINT_SECONDS or progress.step == total:
                    _save(checkpoint, nlp, optimizer, progress)
                    saved_at = time.monotonic()
            progress.epoch, progress.batch = progress.epoch + 1, 0
    _set_weights(nlp, _read(best)["weights"])
    return nlp

"""A blueprint is a trained pipeline less its base encoder: small enough to keep in the package.

Its folder holds `blueprint.json`, the config and meta, and for each network the weights that
training changed (float16) and the traced graph.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from safetensors.numpy import load_file, save
from spacy.language import Language

from ..errors import KieError, check_format
from ..models.encoder import EncoderModel
from ..runtime.export import export, torch_components
from ..runtime.trace import trace
from .base_encoder import TOKENIZER, WEIGHTS, fetch_base, sha256

FORMAT_VERSION = 1
INDEX = "blueprint.json"


def find_blueprint(name: str) -> Path:
    shipped = {path.parent.name: path.parent for path in Path(__file__).parent.glob(f"*/{INDEX}")}
    if name in shipped:
        return shipped[name]
    if (Path(name) / INDEX).is_file():
        return Path(name)
    raise KieError(f"There is no pipeline {name!r}. Choose from: {', '.join(sorted(shipped))}.")


def write_blueprint(nlp: Language, meta: dict[str, Any], folder: Path) -> None:
    files: dict[str, bytes] = {}
    components = {}
    for name, component, backend in torch_components(nlp):
        state = backend.state()
        entry = {key: state[key] for key in ("network", "settings")} | {"cfg": component.cfg}
        from_base: dict[str, str] = {}
        if isinstance(component.model, EncoderModel):
            source = nlp.get_pipe_config(name)["model"]["name"]
            base = fetch_base(source)
            from_base = _find_unchanged(state["weights"], load_file(base[WEIGHTS]))
            entry |= {
                "base": {"name": source, "sha256": {k: sha256(path) for k, path in base.items()}},
                "from_base": from_base,
                "window": component.model.attrs["window"],
                "width": component.model.get_dim("nO"),
            }
        trained = {
            k: v.astype(np.float16) for k, v in state["weights"].items() if k not in from_base
        }
        files |= {f"{name}.safetensors": save(trained), f"{name}.onnx": trace(state)}
        components[name] = entry
    index = {"format": FORMAT_VERSION, "components": components}
    config = nlp.config.merge({"paths": dict.fromkeys(nlp.config["paths"])})
    config["initialize"]["components"] = {}  # the labels are in the index
    files |= {
        INDEX: json.dumps(index, indent=1).encode(),
        "meta.json": json.dumps(meta, indent=1).encode(),
        "config.cfg": config.to_bytes(interpolate=True),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for file_name, content in files.items():
        (folder / file_name).write_bytes(content)


def _find_unchanged(weights: dict[str, Any], base: dict[str, Any]) -> dict[str, str]:
    """Match by value, since checkpoints name the same weights in many ways."""
    keys = {array.tobytes(): key for key, array in base.items()}
    return {name: keys[w.tobytes()] for name, w in weights.items() if w.tobytes() in keys}


def build_pipeline(folder: Path, encoder: Path | None = None, precision: str = "int8") -> Language:
    """`precision` is "int8" or "float" for ONNX Runtime, or "torch". None needs torch to build."""
    index = json.loads((folder / INDEX).read_bytes())
    check_format(index["format"], FORMAT_VERSION, str(folder))
    nlp = spacy.util.load_model_from_config(spacy.util.load_config(folder / "config.cfg"))
    nlp.meta.update(json.loads((folder / "meta.json").read_bytes()))
    for name, component, backend in torch_components(nlp):
        entry = index["components"][name]
        trained = load_file(folder / f"{name}.safetensors")
        weights = {key: array.astype(np.float32) for key, array in trained.items()}
        if "base" in entry:
            base = fetch_base(encoder or entry["base"]["name"], entry["base"]["sha256"])
            pretrained = load_file(base[WEIGHTS])
            weights |= {key: pretrained[source] for key, source in entry["from_base"].items()}
            tokenizer = base[TOKENIZER].read_text(encoding="utf-8")
            component.model.attrs.update(tokenizer=tokenizer, window=entry["window"])
            component.model.set_dim("nO", entry["width"])
        component.cfg.update(entry["cfg"])
        backend.load(
            {"network": entry["network"], "settings": entry["settings"], "weights": weights}
        )
    if precision != "torch":
        graphs = {name: (folder / f"{name}.onnx").read_bytes() for name in index["components"]}
        export(nlp, graphs, int8=precision == "int8")
    return nlp

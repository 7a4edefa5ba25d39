"""Switch a pipeline's networks from torch to ONNX Runtime."""

from collections.abc import Iterator, Mapping
from typing import Any

from spacy.language import Language
from thinc.api import Model

from ..errors import KieError
from ..models.encoder import EncoderModel
from ..models.torch_backend import TorchBackend
from .onnx_backend import OnnxBackend
from .trace import trace
from .weights import fill_graph


def torch_components(nlp: Language) -> Iterator[tuple[str, Any, TorchBackend]]:
    for name, component in nlp.components:
        model = getattr(component, "model", None)
        if isinstance(model, Model) and model.shims and isinstance(model.shims[0], TorchBackend):
            yield name, component, model.shims[0]


def export(nlp: Language, graphs: Mapping[str, bytes] | None = None, int8: bool = True) -> None:
    """Change `nlp` in place. Given each component's traced graph, this needs no torch."""
    components = list(torch_components(nlp))
    if not components:
        raise KieError("This pipeline has no spacy-kie network in torch, so nothing to export.")
    for name, component, backend in components:
        state, config = backend.state(), nlp.get_pipe_config(name)
        graph = graphs[name] if graphs else trace(backend.checked_state())
        is_encoder = isinstance(component.model, EncoderModel)
        exported = component.model.shims[0] = OnnxBackend(threads=None)
        # The heads are too small for int8 to gain much.
        exported.load({"graph": fill_graph(graph, state["weights"], int8 and is_encoder)})
        config["model"] = (
            {"@architectures": "kie.OnnxEncoder.v1", "threads": None}
            if is_encoder
            else {
                "@architectures": "kie.OnnxHead.v1",
                "threads": None,
                "tok2vec": config["model"]["tok2vec"],
            }
        )

"""Get a pretrained encoder's files from the Hugging Face hub, or from a folder."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from ..errors import KieError

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch_base(source: str | Path, checksums: Mapping[str, str] | None = None) -> dict[str, Path]:
    is_folder = isinstance(source, Path) or Path(source).is_dir()
    paths = {
        name: Path(source, name) if is_folder else _download(str(source), name)
        for name in (WEIGHTS, TOKENIZER)
    }
    for name, path in paths.items():
        if not path.is_file():
            raise KieError(f"{source} has no {name}. Copy it there from the encoder's hub page.")
        if checksums and sha256(path) != checksums[name]:
            raise KieError(
                f"{path} is not the file that this pipeline was trained on (its SHA-256 differs). "
                "Delete it and try again, or name a folder with the right one in --encoder."
            )
    return paths


def _download(repository: str, name: str) -> Path:
    import huggingface_hub

    huggingface_hub.logging.set_verbosity_error()  # it logs each retry
    try:
        return Path(huggingface_hub.hf_hub_download(repository, name))
    except Exception as error:  # the classes vary with the hub's version and its HTTP client
        raise KieError(
            f"Could not get {repository} from the Hugging Face hub ({type(error).__name__}). Check "
            f"the connection, or pass --encoder a folder with its {WEIGHTS} and {TOKENIZER}."
        ) from None

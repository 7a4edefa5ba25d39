"""Write a pipeline as a wheel, laid out as `spacy package` does but with no build tools."""

import base64
import hashlib
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy.language import Language

_INIT = """from spacy.util import load_model_from_init_py

import spacy_kie.registry  # noqa: F401

__version__ = "{version}"


def load(**overrides):
    return load_model_from_init_py(__file__, **overrides)
"""
# No Requires-Dist: pip would look for spacy-kie on PyPI, where the name is not ours.
_METADATA = "Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nSummary: {summary}\n"
_WHEEL = "Wheel-Version: 1.0\nGenerator: spacy-kie\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def _record_line(path: Path, root: Path) -> str:
    content = path.read_bytes()
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{path.relative_to(root).as_posix()},sha256={digest},{len(content)}\n"


def write_wheel(nlp: Language, folder: Path) -> Path:
    name, version = f"{nlp.lang}_{nlp.meta['name']}", nlp.meta["version"]
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        root = Path(scratch, "root")
        package, info = root / name, root / f"{name}-{version}.dist-info"
        package.mkdir(parents=True)
        info.mkdir()
        nlp.to_disk(package / f"{name}-{version}")
        shutil.copy(package / f"{name}-{version}" / "meta.json", package)
        summary = nlp.meta["description"]
        for path, text in {
            package / "__init__.py": _INIT.format(version=version),
            info / "METADATA": _METADATA.format(name=name, version=version, summary=summary),
            info / "WHEEL": _WHEEL,
            info / "entry_points.txt": f"[spacy_models]\n{name} = {name}\n",
        }.items():
            path.write_text(text, encoding="utf-8")
        lines = [_record_line(path, root) for path in sorted(root.rglob("*")) if path.is_file()]
        (info / "RECORD").write_text("".join(lines) + f"{info.name}/RECORD,,\n", encoding="utf-8")
        archive = shutil.make_archive(str(Path(scratch, "wheel")), "zip", root)
        return Path(archive).replace(folder / f"{name}-{version}-py3-none-any.whl")

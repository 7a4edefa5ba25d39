"""Tell a source's format from its name or, for a folder, from what it holds."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...errors import KieError
from ...files import suffix_of
from ..entries import Entry, Item
from .lines import find_parts
from .mesh import read_mesh
from .ncbi import read_ncbi
from .obo import read_obo
from .scispacy import read_scispacy
from .table import read_concept_table
from .umls import Filters, find_release, read_umls

_READERS = {".obo": read_obo, ".xml": read_mesh, ".jsonl": read_scispacy, ".json": read_scispacy}


def is_licensed(path: Path) -> bool:
    """Whether it is a UMLS release or, like scispaCy's own bases, is made of UMLS concepts."""
    if _READERS.get(suffix_of(path)) is read_scispacy:
        return next(read_scispacy(path), Entry("")).id.startswith("UMLS:")
    return find_release(path) is not None


def read_sources(
    paths: Sequence[Path], filters: Filters | None = None, encoding: str = "utf-8-sig"
) -> Iterator[Item]:
    sources = [_read(path, filters or Filters(), encoding) for path in paths]
    if filters and not any(map(find_release, paths)):
        raise KieError("Filters apply to a UMLS release, and no source is one.")
    return (item for source in map(_not_empty, paths, sources) for item in source)


def _not_empty(path: Path, items: Iterator[Item]) -> Iterator[Item]:
    if (first := next(items, None)) is None:
        raise KieError(f"{path} holds no concept. Check its format.")
    yield first
    yield from items


def _read(path: Path, filters: Filters, encoding: str) -> Iterator[Item]:
    if not path.exists():
        raise KieError(f"There is no file or folder {path}. Check the path.")
    suffix = suffix_of(path)
    if release := find_release(path):
        return read_umls(release, filters)
    if suffix == ".dmp" or path.is_dir() and find_parts(path, "names.dmp"):
        return read_ncbi(path if path.is_dir() else path.parent)
    if path.is_file():
        if suffix in _READERS:
            return _READERS[suffix](path)
        if not suffix and path.name.lower().startswith(("desc", "supp", "pa2")):  # NLM's .gz
            return read_mesh(path)
        if suffix in (".csv", ".tsv", ".txt"):
            return read_concept_table(path, encoding)
    raise KieError(
        f"Cannot tell the format of {path}. Name an unpacked UMLS or NCBI Taxonomy folder, or an "
        ".obo, MeSH .xml, scispaCy .jsonl, .csv or .tsv file."
    )

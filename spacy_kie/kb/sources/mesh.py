"""MeSH in NLM's XML: descriptors, supplementary records and pharmacological actions."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from ...errors import KieError
from ...files import GZIP_ERRORS, open_bytes
from ..entries import IS_A, Alias, Edge, Entry, Item
from ..semantic_types import types_of_trees
from .lines import fault

MAPPED_TO = "mapped_to"
_SUPPLEMENTARY_TYPES = {"1": "T109", "2": "T061", "3": "T047", "4": "T001"}


def tree_edges(ids_by_tree: Mapping[str, str]) -> Iterator[Edge]:
    for tree, id in ids_by_tree.items():
        if parent := ids_by_tree.get(tree.rpartition(".")[0]):
            yield Edge(id, IS_A, parent)


def read_mesh(path: Path) -> Iterator[Item]:
    ids_by_tree: dict[str, str] = {}
    for record in _records(path):
        if record.tag == "PharmacologicalAction":
            for action in _ids(record, "DescriptorReferredTo/DescriptorUI"):
                members = _ids(record, "*/Substance/RecordUI")
                yield from (Edge(member, IS_A, action) for member in members)
            continue
        kind = "Descriptor" if record.tag == "DescriptorRecord" else "SupplementalRecord"
        ids, name = _ids(record, f"{kind}UI"), record.findtext(f"{kind}Name/String")
        if not (ids and name):
            raise KieError(f"{path}: a {record.tag} lacks its id or its name ({ids or name}).")
        trees = _texts(record, "TreeNumberList/TreeNumber")
        ids_by_tree.update(dict.fromkeys(trees, ids[0]))
        types = _texts(record, "ConceptList/Concept[@PreferredConceptYN='Y']//SemanticTypeUI")
        if record.get("SCRClass") in _SUPPLEMENTARY_TYPES:
            types = types or [_SUPPLEMENTARY_TYPES[record.attrib["SCRClass"]]]
        preferred = "ConceptList/Concept[@PreferredConceptYN='Y']"
        yield Entry(
            ids[0],
            name,
            [Alias(term) for term in _texts(record, "ConceptList/Concept/TermList/Term/String")],
            types or types_of_trees(trees),
            [f"UMLS:{cui}" for cui in _texts(record, f"{preferred}/ConceptUMLSUI")],
            " ".join(record.findtext(f"{preferred}/ScopeNote", "").split()),
        )
        for relation, where in ((IS_A, "PharmacologicalAction"), (MAPPED_TO, "HeadingMappedTo")):
            tails = _ids(record, f"{where}List/{where}/DescriptorReferredTo/DescriptorUI")
            yield from (Edge(ids[0], relation, tail) for tail in tails)
    yield from tree_edges(ids_by_tree)


def _records(path: Path) -> Iterable[Element]:
    depth = 0
    try:
        with open_bytes(path) as file:
            for event, element in iterparse(file, ("start", "end")):
                depth += 1 if event == "start" else -1
                if event == "end" and depth == 1:
                    if element.tag in ("DescriptorRecord", "SupplementalRecord") or (
                        element.tag == "PharmacologicalAction"
                    ):
                        yield element
                    element.clear()
    except ParseError as error:
        raise fault(path, error.position[0], "the XML is cut short or malformed") from None
    except GZIP_ERRORS:
        raise KieError(f"{path} is not a whole gzip file.") from None


def _texts(record: Element, where: str) -> list[str]:
    return [element.text.strip() for element in record.iterfind(where) if element.text]


def _ids(record: Element, where: str) -> list[str]:
    return [f"MESH:{text.lstrip('*')}" for text in _texts(record, where)]

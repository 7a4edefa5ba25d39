"""Indications, drug classes and medical actions from DrugCentral and MAxO, as edges of a base."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..files import open_text, replacing
from ..kb.concept import Concept
from ..kb.entries import Edge
from ..kb.knowledge_base import KnowledgeBase

_DRUG_IDS = {
    "MESH_DESCRIPTOR_UI": "MESH",
    "MESH_SUPPLEMENTAL_RECORD_UI": "MESH",
    "DRUGBANK_ID": "DRUGBANK",
}
_ACTIONS = {"treats": "may_treat", "prevents": "may_prevent"}


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with open_text(path) as file:
        yield from csv.DictReader((line for line in file if line[0] != "#"), delimiter="\t")


def _concept(kb: KnowledgeBase, group: str, name: str, *ids: str) -> str | None:
    """By the first id that the base knows or, failing those, by an exact name."""
    rows = [row for id in ids for row in kb.store.find(id)] + kb.store.index.concepts(name)
    found = (Concept(kb.store, row) for row in rows)
    return next((concept.id for concept in found if group in concept.groups), None)


def _edges(kb: KnowledgeBase, assets: Path) -> Iterator[tuple[str | None, str, str | None]]:
    drug_ids = defaultdict(list)
    for row in _rows(assets / "drugcentral/identifiers.tsv"):
        if row["ID_TYPE"] in _DRUG_IDS:
            drug_ids[row["DRUG_ID"]].append(f"{_DRUG_IDS[row['ID_TYPE']]}:{row['IDENTIFIER']}")

    def drug(row: dict[str, str]) -> str | None:
        return _concept(kb, "CHEM", row["DRUG_NAME"], *drug_ids[row["DRUG_ID"]])

    for row in _rows(assets / "drugcentral/drug_indication.tsv"):
        ids = (f"UMLS:{row['UMLS_CUI']}", f"SCTID:{row['SNOMEDCT_CUI']}")
        yield drug(row), "may_treat", _concept(kb, "DISO", row["INDICATION_FDB"], *ids)
    for row in _rows(assets / "drugcentral/pharm_class.tsv"):
        if (action := f"MESH:{row['CLASS_SOURCE_ID']}") in kb:
            yield drug(row), "has_action", kb[action].id
    for row in _rows(assets / "maxo/maxo-annotations.tsv"):
        if relation := _ACTIONS.get(row["relation"].lower()):
            action = _concept(kb, "PROC", row["maxo_name"]) or row["maxo_id"]
            yield action, relation, _concept(kb, "DISO", "", row["hpo_id"])
    for row in _rows(assets / "maxo/maxo_diagnostic_annotations.tsv"):
        action = _concept(kb, "PROC", row["maxo_label"]) or row["maxo_id"]
        yield action, "may_reveal", _concept(kb, "DISO", "", row["hpo_id"])


def write_open_edges(kb: KnowledgeBase, assets: Path, output: Path) -> None:
    with replacing(output) as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([Edge._fields, *dict.fromkeys(filter(all, _edges(kb, assets)))])

"""An evaluation as tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from .table import format_table

_TITLES = {"ents": "entities", "rels": "relations"}


def _title(prefix: str) -> str:
    name = prefix.removeprefix("gold_")
    how = "" if name == "ents" else ", end to end" if name == prefix else ", on gold spans"
    return _TITLES.get(name, name) + how


def _prefixes(scores: Mapping[str, Any]) -> list[str]:
    return [key.removesuffix("_per_type") for key in scores if key.endswith("_per_type")]


def format_scores(scores: Mapping[str, Any]) -> str:
    tables = []
    for prefix in _prefixes(scores):
        if by_label := scores[f"{prefix}_per_type"]:
            rows = [[label, *(row[key] for key in "prfn")] for label, row in by_label.items()]
            total = sum(row["n"] for row in by_label.values())
            rows.append(["micro", *(scores[f"{prefix}_{key}"] for key in "prf"), total])
            rows.append(["macro", "", "", scores[f"{prefix}_macro_f"], ""])
            tables.append(format_table((_title(prefix), "P", "R", "F1", "gold"), rows))
    if (weighted := scores.get("gold_rels_weighted_f")) is not None:
        tables.append(f"Weighted F1 of relations on gold spans, none included: {weighted:.3f}\n")
    if scores.get("links_coverage") is not None:
        row = ["micro", *(scores[f"links_{key}"] for key in ("p", "r", "f", "coverage"))]
        tables.append(format_table(("links, on gold spans", "P", "R", "F1", "share linked"), [row]))
    if "triples_f" in scores:
        tables.append(format_triple_scores(scores))
    if scores.get("not_current"):
        tables.append(
            f"{scores['false_facts']} of {scores['not_current']} entities that are not current "
            "came out as current.\n"
        )
    return "\n".join(tables)


def format_triple_scores(scores: Mapping[str, Any]) -> str:
    rows = []
    for title, prefix in (("CaRB", "triples"), ("CaRB one-to-one", "triples_one_to_one")):
        rows.append(
            [title, *(scores[f"{prefix}_all_{key}"] for key in "prf"), scores[f"{prefix}_auc"]]
        )
        best = f"  from the best threshold, {scores[f'{prefix}_threshold']:.2f}"
        rows.append([best, *(scores[f"{prefix}_{key}"] for key in "prf"), ""])
    for name in ("whole", "subject_words", "relation_words", "object_words"):
        rows.append(
            [name.replace("_", " "), *(scores[f"triples_{name}_{key}"] for key in "prf"), ""]
        )
    return format_table(("triples", "P", "R", "F1", "AUC"), rows)


def format_groups(field: str, groups: Mapping[str, Mapping[str, Any]]) -> str:
    """A column for each group: micro-F1 for entities and relations, macro-F1 for attributes."""
    rows = []
    for prefix in _prefixes(next(iter(groups.values()))):
        is_micro = prefix.removeprefix("gold_") in _TITLES
        if is_micro or prefix.startswith("gold_"):
            key = f"{prefix}_f" if is_micro else f"{prefix}_macro_f"
            rows.append([_title(prefix), *(scores[key] for scores in groups.values())])
    if any("triples_f" in scores for scores in groups.values()):
        rows.append(["triples", *(scores.get("triples_all_f") for scores in groups.values())])
    return format_table((f"F1 by {field}", *groups), rows)


def format_errors(errors: Sequence[Mapping[str, Any]], limit: int = 10) -> str:
    """By offsets alone, since this output tends to end up in logs."""
    columns = ("id", "kind", "offsets", "gold", "predicted")
    table = format_table(columns, [[error[key] for key in columns] for error in errors[:limit]])
    return f"{len(errors)} errors; --errors FILE writes them all, with their text.\n\n{table}"

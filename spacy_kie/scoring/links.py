"""Score links on gold spans."""

from collections.abc import Sequence
from typing import Any

from ..annotations import NO_LINK
from ..kb.knowledge_base import KnowledgeBase


def score_links(pairs: Sequence[tuple[str, str]], kb: KnowledgeBase) -> dict[str, Any]:
    """Each pair is a span's gold id, empty if it is not known, and its predicted one."""
    known = [(gold, predicted) for gold, predicted in pairs if gold]
    n_right = sum(kb[id].row in kb.store.find_any(gold) for gold, id in known if id)
    n_linked = sum(bool(predicted) for _, predicted in known)
    n_gold = sum(gold != NO_LINK for gold, _ in known)
    return {
        "links_p": n_right / n_linked if n_linked else None,
        "links_r": n_right / n_gold if n_gold else None,
        "links_f": 2 * n_right / (n_linked + n_gold) if n_linked + n_gold else None,
        "links_coverage": sum(bool(p) for _, p in pairs) / len(pairs) if pairs else None,
    }

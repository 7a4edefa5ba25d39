"""Map other pipelines' span labels to the ones that a component was trained on."""

import warnings
from collections.abc import Collection, Mapping, Sequence

from spacy.tokens import Span

from ..errors import KieError


class LabelMap:
    def __init__(self, component: str, mapping: Mapping[str, str]):
        self._component, self._mapping = component, dict(mapping)
        self._should_warn = True

    def __getitem__(self, label: str) -> str:
        return self._mapping.get(label, label)

    def usable(self, spans: Sequence[Span], known: Collection[str] | None) -> list[tuple[int, str]]:
        """The place and our label of each span that has a `known` one. None knows them all."""
        if known is not None and (unknown := set(self._mapping.values()).difference(known)):
            raise KieError(
                f"{self._component}: `label_map` gives {sorted(unknown)}; use {list(known)}."
            )
        labels = [self[span.label_] for span in spans]
        found = [pair for pair in enumerate(labels) if known is None or pair[1] in known]
        if spans and not found and self._should_warn:
            warnings.warn(
                f"{self._component} knows the labels {list(known or ())} but found only "
                f"{sorted(set(labels))}. Map yours to them with its `label_map`.",
                stacklevel=2,
            )
        self._should_warn &= not spans
        return found

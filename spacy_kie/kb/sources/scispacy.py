"""scispaCy's knowledge bases, in JSON Lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ..entries import Alias, Entry
from .lines import fault, source_lines

_PREFIXES = {r"C\d{7}": "UMLS:", r"D\d{6}(\d{3})?|C\d{6}(\d{3})?": "MESH:"}


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def read_scispacy(path: Path) -> Iterator[Entry]:
    for _, number, line in source_lines([path]):
        if line.isspace():
            continue
        try:
            fields = json.loads(line)
            id, name = fields["concept_id"], fields["canonical_name"]
            aliases, types = fields.get("aliases") or [], fields.get("types") or []
            definition = fields.get("definition") or ""
            is_whole = id and all(map(_is_strings, ([id, name, definition], aliases, types)))
        except (ValueError, KeyError, TypeError):
            is_whole = False
        if not is_whole:
            raise fault(
                path, number, 'a line is a JSON object with "concept_id" and "canonical_name"'
            )
        prefix = next((p for pattern, p in _PREFIXES.items() if re.fullmatch(pattern, id)), "")
        yield Entry(prefix + id, name, list(map(Alias, aliases)), types, definition=definition)

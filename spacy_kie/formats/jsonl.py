"""JSON Lines: one object a line."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..errors import KieError
from ..files import open_text


def numbered_lines(lines: Iterable[str], name: str) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its place: "notes.jsonl:12"."""
    for number, line in enumerate(lines, 1):
        if content := line.lstrip("\ufeff").strip():
            yield f"{name}:{number}", content


def parse_line(place: str, line: str) -> dict[str, Any]:
    try:
        value = json.loads(line)
        json.dumps(value, ensure_ascii=False).encode()
    except UnicodeError:
        raise KieError(f"{place}: a \\u escape holds half of a character.") from None
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise KieError(f"{place}: not JSON Lines, where each line is one JSON object.")
    return value


def read_objects(path: Path, encoding: str = "utf-8-sig") -> Iterator[tuple[str, dict[str, Any]]]:
    with open_text(path, encoding) as lines:
        for place, line in numbered_lines(lines, str(path)):
            yield place, parse_line(place, line)


def format_line(value: dict[str, Any]) -> str:
    line = json.dumps(value, ensure_ascii=False)
    # Some readers end a line at these too.
    return re.sub("[\x85\u2028\u2029]", lambda mark: f"\\u{ord(mark[0]):04x}", line) + "\n"

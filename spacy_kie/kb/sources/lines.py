"""Read a source line by line, so that a fault can be named by its file and line."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...errors import KieError
from ...files import GZIP_ERRORS, open_bytes


def find_parts(folder: Path, name: str) -> list[Path]:
    """A file, plain or gzipped, or else the parts `.aa`, `.ab`, ... that it was split into."""
    pattern = re.compile(rf"(?i){re.escape(name)}(?:\.(?!gz$)([a-z]{{2}}))?(?:\.gz)?")
    matches = ((pattern.fullmatch(path.name), path) for path in sorted(folder.iterdir())[::-1])
    parts = {(match[1] or "").lower(): path for match, path in matches if match}
    if "" in parts:
        return [parts[""]]
    expected = [chr(97 + index // 26) + chr(97 + index % 26) for index in range(len(parts))]
    if missing := [suffix for suffix in expected if suffix not in parts]:
        raise KieError(f"{folder} lacks the part {name}.{missing[0]}. Unpack all the archives.")
    return [parts[suffix] for suffix in expected]


def source_lines(parts: Sequence[Path]) -> Iterator[tuple[Path, int, str]]:
    """The lines that are not blank, of files that may have been split in the middle of one."""
    rest = b""
    for path in parts:
        number = 0
        try:
            with open_bytes(path) as file:
                for number, line in enumerate(file, 1):
                    line, rest = rest + line, b""
                    if line[-1] != 10 and path != parts[-1]:
                        rest = line
                    elif text := line.decode().rstrip("\r\n").lstrip("\ufeff"):
                        yield path, number, text
        except UnicodeError:
            raise fault(path, number, "this is not UTF-8 text") from None
        except GZIP_ERRORS:
            raise fault(path, number + 1, "the gzip file is cut short or damaged") from None
    if rest:
        raise fault(parts[-1], 1, "the file is empty, and the part before it ends in mid-line")


def fault(path: Path, number: int, what: str) -> KieError:
    return KieError(f"{path}:{number}: {what}.")

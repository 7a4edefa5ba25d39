"""Recognise the heading of a section."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .heading_names import GUARDED, SECTION_HEADINGS, SUBHEADINGS

LINE_BREAKS = "\n\r\f\v\x85\u2028\u2029"
DECORATION = r"[\W_]{0,100}(?:(?:\d{1,2}|[IVX]{1,4})[.)]\s+)?"
_BULLET = re.compile(r"\s*(?:[•·]|([-+*])(?!\1)|\d{1,2}[.)])")
_OPENING = re.compile(rf"{DECORATION}([^\W\d_][^{LINE_BREAKS}]{{0,160}})")
_HEADING_END = re.compile(
    r":(?!\d\d)|\s[-–—]\s|(?<=[\w)?])[^\w:.?)]*$|[.;]|\t|  |[-–—](?=[A-Z][a-z])"
)
_MAX_HEADING = 70
_ASIDE = re.compile(
    r"\([^()]*\)|\bas of\b.*|\b(?:during )?this (?:encounter|visit|admission)\b"
    r"|\b(?:pertinent|relevant|significant|the|these|following)\b"
)
_SPELT_OUT = {"hx": "history", "meds": "medications", "medicines": "medications"}
_STOPPED = frozenset("discontinued discontinue stopped stop held hold inactive ceased".split())
_BESIDE_STOPPED = frozenset(
    """medications medication home outpatient taking to of or and list recently previously on at
    admission discharge you should please""".split()
)


def heading_words(heading: str) -> list[str]:
    plain = _ASIDE.sub("", heading.lower()).replace("&", " and ")
    return [_SPELT_OUT.get(word, word) for word in re.findall(r"[^\W_]+", plain)]


def normalise(heading: str) -> str:
    return " ".join(heading_words(heading))


def has_bullet(text: str) -> bool:
    return bool(_BULLET.match(text))


class Heading(NamedTuple):
    section: str
    text: str
    mark: str  # what sets it off: a colon, a dash, a full stop, a gap, or "" for the line's end
    is_alone: bool

    @property
    def is_plain(self) -> bool:
        """Whether it is set off in a way that running text would not be."""
        return self.mark in (":", " - ", "")


class Headings:
    def __init__(self, extra: Mapping[str, Iterable[str]] | None = None):
        self._names = {
            normalise(heading): name
            for table in (SECTION_HEADINGS, extra or {})
            for name, headings in table.items()
            for heading in headings
        }
        self._subheadings = {
            name: set(map(normalise, labels)) for name, labels in SUBHEADINGS.items()
        }

    def name(self, heading: str) -> str | None:
        words = heading_words(heading)
        if name := self._names.get(" ".join(words)):
            return name
        rest = set(words) - _BESIDE_STOPPED
        is_list = "medications" in words or "taking" in words
        return "stopped_medications" if rest and rest <= _STOPPED and is_list else None

    def opening(self, text: str) -> Heading | None:
        """The known heading that opens this line or sentence."""
        if not (line := _OPENING.match(text)):
            return None
        found = None
        for end in _HEADING_END.finditer(line[1]):
            if end.start() > _MAX_HEADING:
                break
            heading, is_last = line[1][: end.start()], end.end() == len(line[1])
            mark = end[0] if end[0] in ":.;" else "" if is_last else _plain_mark(end[0])
            # Without a colon, "- Allergies" is an item of a list, and "PE" is an embolism.
            is_item = mark != ":" and (has_bullet(text) or len(heading) < 3 and heading != "FH")
            if not is_item and mark != ";" and (section := self.name(heading)):
                rest = text[line.start(1) + end.end() :]
                found = Heading(section, heading, mark, not re.search(r"\w", rest))
            if mark in (":", ";", " - "):
                break
        return found

    def name_within(self, heading: str) -> str | None:
        """The section of a longer heading, such as "Family history of note"."""
        words = heading_words(heading)
        names = [
            name
            for size in range(len(words) - 1, 0, -1)
            for start in range(len(words) - size + 1)
            if (name := self._names.get(" ".join(words[start : start + size])))
        ]
        return next((name for name in names if name in GUARDED), names[0] if names else None)

    def divides(self, section: str | None, label: str) -> bool:
        return normalise(label) in self._subheadings.get(section or "", ())


def _plain_mark(mark: str) -> str:
    return "\t" if mark.isspace() else " - " if len(mark) == 3 else "-"

"""Tell which section each sentence of a note lies in."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ..annotations import Section
from .heading_names import SECTION_HEADINGS, SUBHEADINGS

LINE_BREAKS = "\n\r\f\v\x85\u2028\u2029"
_LEAD_IN_WORDS = 10
_DECORATION = r"[\W_]{0,12}(?:(?:\d{1,2}|[IVX]{1,4})[.)]\s+)?"
_LABEL = re.compile(
    rf"{_DECORATION}([^\W\d_][^:;.,{LINE_BREAKS}]{{0,59}}?)[ \t*_]{{0,4}}(:(?!\d\d)|\s[-–—]\s|$)"
)
_BULLET = re.compile(r"\s*(?:[-•·+]|\*(?!\*)|\d{1,2}[.)])")
_BREAK = re.compile(rf"\r\n|[{LINE_BREAKS}]")


def _normalise(heading: str) -> str:
    plain = re.sub(r"\([^()]*\)", "", heading.lower()).replace("&", " and ")
    return " ".join(re.findall(r"[^\W_]+", plain))


class Headings:
    def __init__(self, extra: Mapping[str, Iterable[str]] | None = None):
        self._names = {
            _normalise(heading): name
            for table in (SECTION_HEADINGS, extra or {})
            for name, headings in table.items()
            for heading in headings
        }
        self._subheadings = {
            name: {_normalise(label) for label in labels} for name, labels in SUBHEADINGS.items()
        }

    def name(self, heading: str) -> str | None:
        return self._names.get(_normalise(heading))

    def opening(self, text: str) -> str | None:
        """The section whose heading opens this line or sentence."""
        label = _LABEL.match(text.strip())
        if label is None:
            return None
        heading, mark = label.groups()
        # Without a colon, "- Allergies" is an item of a list, and "PE" is an embolism.
        if mark != ":" and (_BULLET.match(text) or len(heading) < 3 or heading.islower()):
            return None
        return self.name(heading)

    def _ending_in_known(self, heading: str) -> str | None:
        """The section of a heading such as "Pertinent family history"."""
        words = _normalise(heading).split()
        endings = (self._names.get(" ".join(words[index:])) for index in range(1, len(words)))
        return next(filter(None, endings), None)

    def sections(self, text: str, sentence_starts: Sequence[int]) -> list[Section]:
        sections: list[Section] = []
        name, lead_in, lead_in_is_inline, in_capitals = None, "", False, False
        breaks_before, previous = 2, ""
        for start, end in zip(sentence_starts, [*sentence_starts[1:], len(text)], strict=False):
            sentence = text[start:end].strip()
            label = _LABEL.match(sentence)
            heading = label[1] if label and label[2] == ":" else ""
            if lead_in_is_inline and breaks_before or breaks_before > 1 and previous[-1:] != ":":
                lead_in = ""
            if opened := self.opening(sentence):
                name, lead_in, in_capitals = opened, "", bool(label and label[1].isupper())
            elif heading or sentence.endswith(":"):
                lead_in_is_inline = not sentence.endswith(":")
                # "Fever: no" under "Denies:" is an item of that list, not the head of another.
                if not lead_in_is_inline or not lead_in or not _BULLET.match(sentence):
                    words = (heading or sentence[:-1]).split()[-_LEAD_IN_WORDS:]
                    lead_in = " ".join(words).lower()
                longer_name = self._ending_in_known(heading)
                stands_out = heading.isupper() or (
                    heading[:1].isupper()
                    and not in_capitals
                    and (breaks_before > 1 or not lead_in_is_inline)
                )
                is_subheading = _normalise(heading) in self._subheadings.get(name or "", ())
                if stands_out and not is_subheading and not _BULLET.match(sentence):
                    name = longer_name
                elif longer_name in ("family_history", "allergies"):
                    name = longer_name
            # A sentence that holds the label needs no reminder of it.
            context = [(name or "").replace("_", " "), "" if heading else lead_in]
            section = Section(start, name, ": ".join(filter(None, context)))
            if not sections or sections[-1][1:] != section[1:]:
                sections.append(section)
            gap = text[start + len(text[start:end].rstrip()) : end]
            breaks_before, previous = len(_BREAK.findall(gap)), sentence
        return sections

"""Tell which section each sentence of a note lies in."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ..annotations import Section
from .heading_names import SECTION_HEADINGS, SUBHEADINGS

LINE_BREAKS = "\n\r\f\v\x85\u2028\u2029"
_LEAD_IN_WORDS = 10
# Here "2. Allergies:" or "Family history of stroke:" names a problem, and opens no section.
_BY_PROBLEM = ("assessment", "assessment_and_plan", "plan", "hospital_course", "diagnoses")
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
        if mark != ":" and (_BULLET.match(text) or len(heading) < 3):
            return None
        return self.name(heading)

    def name_within(self, heading: str) -> str | None:
        """The section of a longer heading, such as "Pertinent family history of note"."""
        words = _normalise(heading).split()
        for size in range(len(words) - 1, 0, -1):
            for start in range(len(words) - size + 1):
                if name := self._names.get(" ".join(words[start : start + size])):
                    return name
        return None

    def divides(self, section: str | None, label: str) -> bool:
        return _normalise(label) in self._subheadings.get(section or "", ())

    def sections(self, text: str, sentence_starts: Sequence[int]) -> list[Section]:
        sections: list[Section] = []
        outline, breaks_before = _Outline(self), 2
        for start, end in zip(sentence_starts, [*sentence_starts[1:], len(text)], strict=False):
            sentence = text[start:end].rstrip()
            context = outline.read(sentence, breaks_before)
            if not sections or sections[-1][1:] != (outline.section, context):
                sections.append(Section(start, outline.section, context))
            breaks_before = len(_BREAK.findall(text, start + len(sentence), end))
        return sections


class _Outline:
    """Follows a note: its current section, and the lead-in ("Denies:") of its current list."""

    def __init__(self, headings: Headings):
        self.headings = headings
        self.section: str | None = None
        self._heading_in_capitals = self._heading_alone = False
        self._lead_in = ""
        self._lead_in_alone = self._list_has_bullets = self._after_colon = False

    def read(self, sentence: str, breaks_before: int) -> str:
        """Move on to this sentence, and return its context."""
        match = _LABEL.match(sentence)
        label = match[1] if match and match[2] == ":" else ""
        is_alone, is_bullet = sentence.endswith(":"), bool(_BULLET.match(sentence))
        if breaks_before:
            after_paragraph = breaks_before > 1 and not self._after_colon
            if after_paragraph or not self._lead_in_alone or self._list_has_bullets > is_bullet:
                self._lead_in = ""
            self._list_has_bullets = is_bullet and not is_alone
        self._after_colon = is_alone

        by_problem = self.section in _BY_PROBLEM
        is_problem = by_problem and (is_bullet or sentence[0] == "#") and not is_alone
        if match and not is_problem and (opened := self.headings.opening(sentence)):
            self.section, self._lead_in = opened, ""
            self._heading_in_capitals = match[1].isupper()
            self._heading_alone = is_alone or not match[2]
        elif label or is_alone:
            # "- Fever: no" under "Denies:" is an item of that list, not the head of another.
            if is_alone or not (self._lead_in and is_bullet):
                words = (label or sentence[:-1]).split()[-_LEAD_IN_WORDS:]
                self._lead_in, self._lead_in_alone = " ".join(words).lower(), is_alone
            if not is_bullet and self._ends_section(label, is_alone, breaks_before > 1):
                self.section = None if by_problem else self.headings.name_within(label)
        # A sentence that holds the label needs no reminder of it.
        parts = [(self.section or "").replace("_", " "), "" if label else self._lead_in]
        return ": ".join(filter(None, parts))

    def _ends_section(self, label: str, is_alone: bool, opens_paragraph: bool) -> bool:
        """An unknown label ends a section if it stands out as much as that section's heading."""
        if self.headings.divides(self.section, label):
            return False
        if self.section is None:
            return is_alone or label.isupper()
        if label.isupper():
            return is_alone or opens_paragraph or not self._heading_alone
        is_as_large = label[:1].isupper() and not self._heading_in_capitals
        return is_as_large and self.section not in _BY_PROBLEM and (is_alone or opens_paragraph)

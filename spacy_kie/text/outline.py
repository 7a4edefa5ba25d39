"""Tell which section each sentence of a note lies in, and under which lead-in ("Denies:").

Where a label could be a new heading or a field of a family history, an allergy list or a list of
stopped drugs, doubt stays inside: leaving too early would turn the rest into the patient's facts.
"""

import re
from collections.abc import Sequence

from ..annotations import Section
from .heading_names import GUARDED, ITEM_FIELDS, ITEM_WORDS
from .headings import (
    DECORATION,
    LINE_BREAKS,
    Heading,
    Headings,
    has_bullet,
    heading_words,
    normalise,
)

_LEAD_IN_WORDS = 10
# Here "2. Allergies:" or "Family history of stroke:" names a problem, and opens no section.
_BY_PROBLEM = ("assessment", "assessment_and_plan", "plan", "hospital_course", "diagnoses")
_LABEL = re.compile(rf"{DECORATION}([^\W\d_][^:;.,{LINE_BREAKS}]{{0,59}}?)[ \t*_]{{0,4}}:(?!\d\d)")
_OPEN_ENDED = re.compile(r"(?i)\b(?:following|for|of|to|denie[sd]|includ(?:e[sd]?|ing))$")
_BREAK = re.compile(rf"\r{{0,2}}\n|[{LINE_BREAKS}]")
_PATIENT = re.compile(r"(?i)(?:the )?(patient|pt|s?he)\b")


def find_sections(text: str, sentence_starts: Sequence[int], headings: Headings) -> list[Section]:
    sections: list[Section] = []
    outline, lead_in, breaks_before = _Outline(headings), _LeadIn(headings), 2
    for start, end in zip(sentence_starts, [*sentence_starts[1:], len(text)], strict=False):
        sentence = text[start:end].rstrip()
        label = match[1] if (match := _LABEL.match(sentence)) else ""
        lead_in.expire(sentence, label, breaks_before)
        if outline.read(sentence, label, breaks_before, in_list=lead_in.is_alone):
            lead_in = _LeadIn(headings)
        parts = [(outline.section or "").replace("_", " ")]
        if not outline.is_at_heading:
            parts.append(lead_in.read(sentence, label))
        context = ": ".join(filter(None, parts))
        if not sections or sections[-1][1:] != (outline.section, context):
            sections.append(Section(start, outline.section, context))
        breaks_before = len(_BREAK.findall(text, start + len(sentence), end))
    return sections


class _LeadIn:
    """The line or label that governs the list being read."""

    def __init__(self, headings: Headings):
        self._headings = headings
        self._text = self._previous = ""
        self.is_alone = self._is_new = self._has_bullets = self._is_double_spaced = False

    def expire(self, sentence: str, label: str, breaks_before: int) -> None:
        if not breaks_before:
            return
        is_bullet = has_bullet(sentence)
        if self._is_new:
            self._is_double_spaced = breaks_before > 1
        if not self.is_alone:
            goes_on = breaks_before == 1 and sentence[0].islower() and self._previous[-1:] != "."
        elif self._is_new:
            goes_on = True
        elif breaks_before > 1:
            is_item = is_bullet or len(sentence.split()) <= 4 and sentence[-1] != "." and not label
            goes_on = self._is_double_spaced and is_item and self._has_bullets == is_bullet
        else:
            goes_on = is_bullet or not self._has_bullets
        if not goes_on:
            self._text, self.is_alone = "", False
        self._has_bullets = is_bullet and sentence[-1] != ":"

    def read(self, sentence: str, label: str) -> str:
        """Move on to this sentence, and return what it must be reminded of."""
        self._previous = sentence
        is_alone = sentence[-1] == ":" or not label and bool(_OPEN_ENDED.search(sentence[-12:]))
        # "- Fever: no" or "Cardiac:" under "Denies:" is part of that list, not the head of another.
        is_item = self.is_alone and (
            has_bullet(sentence) and not is_alone or self._is_system(label) > self._is_system()
        )
        self._is_new = is_alone
        if is_item or not (label or is_alone):
            return self._text
        words = (label or sentence.rstrip(":")).split()[-_LEAD_IN_WORDS:]
        self._text, self.is_alone = " ".join(words).lower(), is_alone
        return ""

    def _is_system(self, label: str | None = None) -> bool:
        return self._headings.divides("review_of_systems", self._text if label is None else label)


class _Outline:
    """The section being read."""

    def __init__(self, headings: Headings):
        self._headings = headings
        self.section: str | None = None
        self.is_at_heading = False
        self._heading = Heading("", "", ":", False)
        self._previous = ""
        self._interrupted: tuple[str | None, Heading] | None = None
        self._fields: set[str] = set()
        self._has_only_fields = True

    def read(self, sentence: str, label: str, breaks_before: int, in_list: bool) -> bool:
        """Move on to this sentence, and tell whether a heading opens it."""
        heading = self._heading_of(sentence, breaks_before, in_list)
        is_field = heading is not None and self._is_field(heading, breaks_before > 1)
        self.is_at_heading = heading is not None and not is_field
        if heading and not is_field:
            is_aside = not breaks_before and not heading.is_alone and heading.section in GUARDED
            self._interrupted = (self.section, self._heading) if is_aside else None
            self.section, self._heading = heading.section, heading
            self._fields, self._has_only_fields = set(), True
        elif is_field or self._headings.divides(self.section, label):
            self._fields.add(normalise(heading.text if heading else label))
        else:
            self._leave_if_ended(sentence, label, breaks_before > 1)
            self._has_only_fields &= not breaks_before
        self._previous = sentence
        return self.is_at_heading

    def _heading_of(self, sentence: str, breaks_before: int, in_list: bool) -> Heading | None:
        heading = self._headings.opening(sentence)
        if heading is None:
            return None
        is_listed = has_bullet(sentence) or sentence[0] == "#"
        if self.section in _BY_PROBLEM and is_listed and sentence[-1] != ":":
            return None
        if breaks_before == 1 and self.is_at_heading and not self._heading.mark:
            # A heading wrapped over two lines.
            whole = self._headings.name(f"{self._heading.text} {heading.text}")
            if whole:
                return heading._replace(section=whole)
        if heading.is_plain:
            is_item = in_list and not heading.mark and bool(self._heading.mark)
            return None if is_item and heading.text.lower() == "allergies" else heading
        # "Allergies." may be a complaint, so a weak mark needs further evidence.
        is_marked = heading.text.isupper() or heading.mark == "\t" or " " in heading.text
        is_like_last = heading.mark == self._heading.mark
        is_heading = is_like_last or is_marked and heading.section in GUARDED
        return heading if breaks_before and is_heading else None

    def _is_field(self, heading: Heading, opens_paragraph: bool) -> bool:
        """Whether a known heading, such as "Medication:", only labels a part of this section."""
        if not (self._heading.is_alone and self._headings.divides(self.section, heading.text)):
            return False
        name = normalise(heading.text)
        is_as_large = heading.is_alone and heading.text.isupper() == self._heading.text.isupper()
        if self.is_at_heading:
            return name in ITEM_FIELDS or not (is_as_large or opens_paragraph)
        if is_as_large or opens_paragraph:
            return name in self._fields and name in ITEM_FIELDS and not is_as_large
        return self._has_only_fields or name in ITEM_FIELDS and name != "diagnosis"

    def _leave_if_ended(self, sentence: str, label: str, opens_paragraph: bool) -> None:
        subject = _PATIENT.match(sentence)
        # In a family history, "she" is as likely the relative just named.
        if subject and (self.section != "family_history" or subject[1][0] in "Pp"):
            self.section, self._heading = self._interrupted or (self.section, self._heading)
            self._interrupted = None
        if not has_bullet(sentence) and self._is_unknown_heading(sentence, label, opens_paragraph):
            by_problem = self.section in _BY_PROBLEM
            self.section = None if by_problem else self._headings.name_within(label or sentence)
            self._interrupted = None

    def _is_unknown_heading(self, sentence: str, label: str, opens_paragraph: bool) -> bool:
        """An unknown label ends a section if it stands out as much as that section's heading."""
        is_alone, in_capitals = sentence[-1] == ":", self._heading.text.isupper()
        if self.section in GUARDED:
            if self._headings.name_within(label) in set(GUARDED) - {self.section}:
                return is_alone
            words = heading_words(sentence[:200])
            is_terse = len(words) <= 4
            if label.isupper() and len(label) <= 4 and is_terse and not is_alone:
                return False  # "CAD: none"
            if not ITEM_WORDS[self.section].isdisjoint(words[: 6 if label else None]):
                return False
            if not self._heading.is_alone:
                is_next_field = bool(label) and self.section == "stopped_medications"
                if is_next_field or opens_paragraph and not is_terse:
                    return True
        if not label:
            is_title = sentence.isupper() and len(sentence) < 40 and sentence[-1].isalpha()
            is_like_last = in_capitals and not self._heading.mark
            return is_title and is_like_last and opens_paragraph and not self._previous.isupper()
        if self.section is None:
            return is_alone or label.isupper()
        if label.isupper():
            return is_alone or opens_paragraph or not self._heading.is_alone
        is_as_large = label[0].isupper() and not in_capitals
        return is_as_large and self.section not in _BY_PROBLEM and (is_alone or opens_paragraph)

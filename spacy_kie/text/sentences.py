"""Find where sentences start, with no parser.

A line break may end a list item or only wrap a sentence. The encoder sees line breaks, so it can
recover from two lines wrongly joined, but not from a denial cut off from what it denies. Doubt
therefore joins.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .heading_names import RELATIVES
from .headings import LINE_BREAKS, Headings
from .prose import ends_prose_sentence

_PLACEHOLDER = re.compile(r"\[\*\*[^\[\]]{0,100}?\*\*\]")
_LINE = re.compile(rf"(\S[^{LINE_BREAKS}]*)(\s*)")
_BULLET = re.compile(
    r"[-–•·*#>▪●○◦☐☑☒]+\s*[^\d\s]|[-•*] |\(?(?:\d{1,2}|[a-hA-B])[.)](?!\d)\s*[^\W\d]"
    r"|#\d|\[[ xX+-]?\]"
)
_FIELD = re.compile(r"[^\W\d_][\w/&'()-]{0,25}(?: [\w/&'()-]{1,25}){0,3} ?:(?!\d\d)")
_STOP = re.compile(r"""(?<![.!?])[.!?]+["'”’)\]]*(?:\s+|$)|(?<=[^\W\d_]{3})\.(?=[^\W\d_]{2})""")
_SMALL_WORD = re.compile(r"(?<=\s)[a-z]+\b(?!:)")
_WORD_BEFORE = re.compile(r"(?<![\w./])[\w./]{1,12}$")
_ANSWER = re.compile(r"(?i)(?:yes|no|y|n|none|denie[sd]|never|negative|positive|nil)\b")
_LIST_NUMBER = re.compile(r"(?:^|[.:;]\s+)\d{1,2}$")
_NEVER_FINAL = frozenset(
    """dr drs mr mrs prof st vs e.g i.e eg ie approx fig figs cf incl esp susp poss prob h/o c/o s/p
    r/o vit hep mod sev signif""".split()
)
# Shorthand that often has its object after the stop: "No hx. CAD".
_SELDOM_FINAL = frozenset("hx sx dx neg pos sig fam abd abdo bilat rt lt".split())
_SPECIES = re.compile(r"(?i)(?:diff|pylori|coli|aureus|pneumo|flu|influenzae|albicans|epi\b)")
_QUALIFIER = re.compile(
    rf"(?i)\b(?:({'|'.join(RELATIVES)})(?:'s)?|family|allergy|discontinued|stopped|held)\s+$"
)
_SOMETIMES_FINAL = frozenset(
    """ms pt pts etc al tx rx mg mcg ml cm mm min hr hrs wk wks mo yr yrs tab tabs cap po prn bid
    tid qid staph strep dept inc jr sr sp spp sq diff fr resp pulm neuro vag ant lat inf sup prox
    dist ext periph assoc prev abn abnl occ chr cong""".split()
)
_DANGLING = frozenset(
    """a an the any and or nor of for with without w/o to from by as at than but if his her their
    is are was were has have had be been not denies denied deny denying including include includes
    shows showed reveals revealed neither on in about taking takes take""".split()
)
_CONTINUING = frozenset("and or nor of but which with".split())
_NEIGHBOURS = 3  # lines on either side that show the width of the page
_MIN_WRAP, _MAX_WRAP = 40, 135


class _Line(NamedTuple):
    start: int
    text: str
    ends_paragraph: bool


def sentence_starts(text: str, headings: Headings, prose: bool = False) -> list[int]:
    """The character offset of each sentence's first visible character."""
    text = _PLACEHOLDER.sub(lambda match: "X" + "x" * (len(match[0]) - 1), text)
    text = text.replace("\r\r\n", " \r\n")  # CRLF that was converted twice
    lines = [
        _Line(match.start(), match[1].rstrip(), len(f".{match[2]}.".splitlines()) > 2)
        for match in _LINE.finditer(text)
    ]
    starts = [
        line.start
        for index, line in enumerate(lines)
        if index == 0
        or not (prose and _wraps_prose(lines, index) or _continues(lines, index, headings))
    ]
    found, is_end = set(starts), ends_prose_sentence if prose else _ends_sentence
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        block = text[start:end].rstrip()
        stops = [stop.end() for stop in _STOP.finditer(block) if is_end(block, stop)]
        # Where sentences open with capitals, a stop before a small letter marks an abbreviation.
        capitals = [stop for stop in stops if not _SMALL_WORD.match(block, stop)]
        if block[0].isupper() and len(capitals) > max(1, len(stops) / 2):
            stops = capitals
        inner = (*stops, *_run_in_headings(block, headings))
        found.update(start + offset for offset in inner if offset < len(block))
    return sorted(found)


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    before = text[max(0, stop.start() - 16) : stop.start()]
    after = text[stop.end() : stop.end() + 12]
    if stop[0][0] == "?":
        # In shorthand a loose question mark doubts what follows it.
        return before[-1:].strip() != "" and not _ANSWER.match(after)
    if stop[0][0] == "!":
        return True
    word = match[0].lower() if (match := _WORD_BEFORE.search(before)) else ""
    if word in _NEVER_FINAL or _LIST_NUMBER.search(before):
        return False
    if stop[0] == "." and re.match(r"(?:com|org|net|edu|gov)\b", after):
        return False
    if word in _SELDOM_FINAL:
        is_first = before[: -len(word)].rstrip()[-1:] in ("", ".", ",")
        return not after or after[:2].istitle() and after[1:2].islower() and not is_first
    if len(word) == 1 and _SPECIES.match(after):
        return False
    if word in _SOMETIMES_FINAL or re.fullmatch(r"(?:.*[.\d])?[a-z]|q\..*", word):
        return not after or after[0].isupper() and (after[1:2].islower() or not before.isupper())
    return not (word == "no" and after[:1].isdigit())


def _run_in_headings(block: str, headings: Headings) -> Iterator[int]:
    """Known headings in the middle of a line, as in an export that lost its line breaks."""
    for index, colon in enumerate(re.finditer(":", block)):
        window_start = max(0, colon.start() - 50)
        window = block[window_start : colon.start()]
        for word in re.finditer(r"(?<=[\s,])[A-Z]", window):
            before, heading = window[: word.start()], window[word.start() :]
            if re.search(r"[.:,;]", heading) or not headings.name(heading):
                continue
            # The first label of a line is whole ("Seasonal Allergies:"), unless capitals set in.
            is_set_off = heading.isupper() and (before[-1] == "," or not before[-4:].isupper())
            if (index or is_set_off) and not _QUALIFIER.search(before):
                yield window_start + word.start()
            break


def _continues(lines: list[_Line], index: int, headings: Headings) -> bool:
    """Whether a line goes on with the text of the one before it."""
    above, line = lines[index - 1], lines[index]
    last_word, first_word = above.text.rsplit(None, 1)[-1], line.text.split(None, 1)[0]
    dangles = (
        last_word[-1] in ",(&"
        or (
            last_word.lower() in _DANGLING
            and last_word != "A"  # hepatitis A
            and not above.text[: -len(last_word)]
            .rstrip()
            .endswith((":", "-", "?"))  # Fever: denies
        )
    )
    if _BULLET.match(line.text):
        return False
    is_mid_sentence = last_word[-1].isalpha() and first_word.islower() and above.text[0].isupper()
    if above.ends_paragraph:
        # Some exports double every line break.
        is_cut = is_mid_sentence and len(above.text) >= _MIN_WRAP or last_word[-1] == ","
        is_cut = is_cut and len(above.text) > 15  # not "Dear Sam,"
        return (is_cut or dangles and first_word.islower()) and not _FIELD.match(line.text)
    heading = headings.opening(line.text)
    if heading and heading.mark == ":":
        return is_mid_sentence and (dangles or last_word.lower() == "family")
    if heading and not heading.is_plain and not dangles and not heading.text.islower():
        return False
    if dangles and not (_FIELD.match(line.text) and _FIELD.match(above.text)):
        return True
    if last_word[-1] != "." and _ANSWER.fullmatch(line.text.rstrip(".")):
        return True
    if last_word[-1] == ":":
        return False
    if heading and heading.is_plain and (last_word[-1] == "." or not first_word.islower()):
        return False
    if (title := headings.opening(above.text)) and title.is_alone:
        return False
    if _FIELD.match(line.text) and (_FIELD.match(above.text) or not first_word.islower()):
        return False
    if last_word[-1] in ".!?":
        return first_word.islower()  # joined lines are still split at their full stops
    return first_word.lower() in _CONTINUING or _looks_wrapped(lines, index, first_word)


def _wraps_prose(lines: list[_Line], index: int) -> bool:
    """In an article, a line runs on unless it is a title: short, and before a capital."""
    above, line = lines[index - 1], lines[index]
    if above.ends_paragraph or above.text[-1] == ":" or above.text[0] == "#":
        return False
    nearby = lines[max(0, index - 1 - _NEIGHBOURS) : index + _NEIGHBOURS]
    width = max(len(other.text) for other in nearby)
    is_full = len(above.text) + 1 + len(line.text.split(None, 1)[0]) > width
    is_prose = any(re.search(r"\w\w[.,]\s", other.text) for other in nearby)
    return not _BULLET.match(line.text) and (line.text[0].islower() or is_full and is_prose)


def _looks_wrapped(lines: list[_Line], index: int, first_word: str) -> bool:
    above = lines[index - 1].text
    nearby = lines[max(0, index - 1 - _NEIGHBOURS) : index + _NEIGHBOURS]
    width = max(len(line.text) for line in nearby)
    # The next word would not have fitted; proportional fonts make the margin ragged.
    is_full = width <= _MAX_WRAP and len(above) + 1 + len(first_word) > 0.85 * width
    is_wide = is_full and width >= _MIN_WRAP
    # List items all have a full stop or all lack one, so one that comes later marks prose.
    reaches_stop = False
    for line in lines[index : index + _NEIGHBOURS]:
        reaches_stop = reaches_stop or bool(re.search(r"\w\w[.!](?:\s|$)", line.text))
        if line.ends_paragraph:
            break
    if first_word[0].islower():
        is_prose = above[0].isupper() and ("," in above or not _FIELD.match(above))
        return is_wide or reaches_stop or is_prose
    if first_word.istitle():
        return is_full and reaches_stop or is_wide and above.count(",") > 1
    # Capitals tell nothing, so only a short line or the lack of any full stop marks a list.
    return reaches_stop and (is_full or len(above) >= 15) or is_wide and width >= 60

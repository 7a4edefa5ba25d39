"""Which full stops end a sentence of edited prose, where initials and titles abound."""

import re

_TITLES = frozenset(
    """mr mrs ms messrs dr drs prof st mt ft gen col maj capt lt sgt adm gov sen rep rev hon pres
    v vs e.g i.e cf approx fig figs vol pp ca""".split()
)
_SHORT_FORMS = frozenset(
    """inc corp co cos ltd plc bros jr sr etc al no nos op dept ave blvd sp spp subsp var jan feb
    apr aug sep sept oct nov dec ala ariz calif colo conn fla ga ill ind kan ky md mass mich minn
    miss mo neb nev okla ore pa tenn va vt wash wis""".split()
)
_OPENERS = frozenset(
    """The A An This That These Those He She It They We I You His Her Its Their Our In On At As
    But And If When While After Before However There For By With Mr Mrs Ms Some Many""".split()
)
_WORD_BEFORE = re.compile(r"[\w.]*$")
_WORD_AFTER = re.compile(r"""[`"'“‘(\[ ]*(\w*)""")


def ends_prose_sentence(text: str, stop: re.Match[str]) -> bool:
    before = _WORD_BEFORE.search(text[max(0, stop.start() - 12) : stop.start()])
    after = _WORD_AFTER.match(text, stop.end())
    assert before and after
    word, following = before[0].lower(), after[1]
    if not stop[0][-1].isspace():
        return following in _OPENERS  # else an address or a file name
    if not following:
        return text[after.end() : after.end() + 1] not in ",;:-)"
    if stop[0].strip() != ".":
        return following[0].isupper() or stop[0].strip() in "?!" and not following.islower()
    if word in _TITLES and not (word == "ms" and before[0] != "Ms"):
        return False
    if word in _SHORT_FORMS or re.fullmatch(r"(?:.*\.)?[a-z]", word):
        is_plain_word = before[0].islower() and len(word) > 1 and word.isalpha()
        is_initial = text[after.end() : after.end() + 1] == "." and len(following) == 1
        return following in _OPENERS and not is_initial or is_plain_word and following.istitle()
    return True

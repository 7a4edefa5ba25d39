"""What the rule extractors read from a parse: phrases, subjects, negation and context."""

from collections.abc import Collection, Iterable, Iterator

from spacy.tokens import Token

from ..tuples import WordTuple

SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass")
VERB_GROUP = ("aux", "auxpass", "neg", "prt")
VERBS, NOUNS = ("VERB", "AUX"), ("NOUN", "PROPN", "PRON", "NUM")
RELATIVE_PRONOUNS = ("WDT", "WP")

_COORDINATION = ("conj", "cc", "preconj")
_NEGATIVE = frozenset("lack fail refuse unable negative free absent without".split())
_CONDITIONS = frozenset("if unless whether should".split())


def children(token: Token, *labels: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in labels]


def indices(tokens: Iterable[Token]) -> list[int]:
    return sorted({token.i for token in tokens if not token.is_space})


def _is_aside(token: Token) -> bool:
    is_set_off = token.left_edge.i > 0 and token.left_edge.nbor(-1).text in (",", "(")
    return token.dep_ == "appos" or token.dep_ in ("relcl", "acl") and is_set_off


def phrase(head: Token, without: Collection[Token] = ()) -> list[Token]:
    """A word and what modifies it, less its asides and the further members of its list."""
    kept = [head]
    for child in head.children:
        if child.dep_ not in _COORDINATION and not _is_aside(child) and child not in without:
            is_loose = child.is_punct and child.text not in "-/" and child.i > head.i
            kept += [] if is_loose else child.subtree
    return kept


def members(head: Token) -> Iterator[list[Token]]:
    """The phrase of each member of a list. "No" at its start holds for all of them."""
    shared = [child for child in head.lefts if child.lower_ in ("no", "neither")]
    for member in (head, *(token for token in head.conjuncts if token.i > head.i)):
        yield shared + phrase(member)


def ancestry(verb: Token) -> list[Token]:
    """A verb, and those before it in its list that lend it their subject."""
    chain = [verb]
    while chain[-1].dep_ == "conj" and not children(chain[-1], *SUBJECTS):
        chain.append(chain[-1].head)
    return chain


def subject_of(verb: Token) -> Token | None:
    verb = ancestry(verb)[-1]
    subject = next(iter(children(verb, *SUBJECTS)), None)
    if verb.dep_ in ("relcl", "acl") and (subject is None or subject.tag_ in RELATIVE_PRONOUNS):
        return verb.head
    if subject is None and verb.dep_ == "advcl" and verb.tag_ in ("VBG", "VBN"):
        return subject_of(verb.head)
    return subject


def verb_group(verb: Token) -> list[Token]:
    """With the auxiliaries and the negation that it shares: "was not tested or treated"."""
    group = [verb, *children(verb, *VERB_GROUP)]
    for earlier in ancestry(verb)[1:]:
        if verb.tag_ in ("VB", "VBN", "VBG") and not children(verb, "aux", "auxpass"):
            is_contrast = any(word.lower_ == "but" for word in children(earlier, "cc"))
            group += children(earlier, "aux", "auxpass", *([] if is_contrast else ["neg"]))
    return group


def _is_condition(verb: Token) -> bool:
    openers = [*children(verb, "mark"), *([verb.left_edge] if verb.dep_ == "advcl" else ())]
    return any(word.lower_ in _CONDITIONS for word in openers)


def _frame(clause: Token) -> list[Token]:
    """What governs a that-clause: "police said", "it is unlikely", "the claim"."""
    if clause.head.pos_ in NOUNS:
        return phrase(clause.head, [clause])
    speaker, verdicts = subject_of(clause.head), children(clause.head, "acomp", "attr")
    words = (word for head in filter(None, (speaker, *verdicts)) for word in phrase(head))
    return [*words, *verb_group(clause.head)]


def _context(word: Token) -> list[Token] | None:
    """Who reports a clause, or its condition. None if the clause is only supposed."""
    for clause in (word, *word.ancestors):
        if _is_condition(clause):
            return None
        if conditions := [verb for verb in children(clause, "advcl") if _is_condition(verb)]:
            return list(conditions[0].subtree)
        is_joined = any(child.text == ";" for child in clause.head.children)
        if clause.dep_ == "ccomp" and not is_joined:
            return _frame(clause)
        if clause.dep_ == "acl" and children(clause, *SUBJECTS):
            return phrase(clause.head, [clause])  # "no evidence that"
        if clause.dep_ in ("relcl", "appos"):
            break
    return []


def _is_negated(relation: list[Token], object: list[Token]) -> bool:
    """By the meaning of its words. The plain signs, such as "not", are read from every tuple."""
    opener = [min(object, key=lambda word: word.i)] if object else []
    is_contrast = any(
        word.lower_ == "not" and word.nbor(-1).lower_ == "but" for word in opener if word.i
    )
    return is_contrast or any(word.lemma_.lower() in _NEGATIVE for word in (*relation, *opener))


def stated(
    head: Token,
    subject: list[Token],
    relation: list[Token],
    object: list[Token],
    extras: Iterable[list[Token]] = (),
    prefix: str = "",
    suffix: str = "",
) -> Iterator[WordTuple]:
    """The tuple with its negation and context, unless the clause of `head` asserts nothing."""
    context = _context(head)
    if context is None:
        return
    taken: set[int] = set()
    parts = []
    for part in (relation, object, subject, *extras, context):
        parts.append([index for index in indices(part) if index not in taken])
        taken.update(parts[-1])
    negated = _is_negated(relation, object)
    empty = WordTuple((), (), prefix=prefix, suffix=suffix, negated=negated)
    yield empty.with_parts([parts[2], parts[0], parts[1], *parts[3:]])

"""The Open IE components that are not trained: rules, another system's file, and a vote."""

from collections.abc import Iterable, Iterator, Sequence

from spacy.tokens import Doc

from ..errors import KieError
from ..openie.alignment import Aligner
from ..openie.negation import NOT
from ..openie.plain import PlainTuple, sentence_key
from ..openie.rules.clauses import by_clauses
from ..openie.rules.paths import by_paths
from ..openie.rules.phrases import by_phrases
from ..openie.tidying import tidied, without_copies
from ..openie.tuples import WordTuple, to_offsets, to_words
from ..openie.votes import ballots, majority
from ..text.layout import Layout
from ..triples import StoredTriple, store_triples, stored_triples

RULES = {"clauses": by_clauses, "phrases": by_phrases, "paths": by_paths}


def require_parse(doc: Doc, name: str) -> None:
    if len(doc) and not (doc.has_annotation("DEP") and doc.has_annotation("POS")):
        raise KieError(f"{name} needs a parse: add it to a pipeline such as en_core_web_sm.")


def finished(tuples: Iterable[WordTuple], doc: Doc, layout: Layout) -> list[StoredTriple]:
    kept = tidied(tuples, layout.spelling(doc), layout.bounds)
    return to_offsets(without_copies(kept.values()), layout)


def system_tuples(doc: Doc, layout: Layout, systems: Sequence[str]) -> Iterator[list[WordTuple]]:
    for system in systems:
        triples = stored_triples(doc, system)
        if triples is None:
            raise KieError(
                f"No component has stored triples as {system!r}. Add one earlier in the pipeline, "
                f'with config={{"triples_key": "{system}"}}.'
            )
        yield [to_words(triple, layout) for triple in triples]


class RuleExtractor:
    def __init__(self, rules: str, triples_key: str | None):
        if rules not in RULES:
            raise KieError(f"There are no rules {rules!r}. Choose from: {', '.join(RULES)}.")
        self.rules, self.triples_key = rules, triples_key

    def __call__(self, doc: Doc) -> Doc:
        require_parse(doc, "kie_openie_rules")
        layout = Layout.of(doc)
        words = {token: word for word, token in enumerate(layout.tokens.tolist())}
        tuples = (
            found.with_parts([[words[i] for i in part if i in words] for part in found.parts])
            for sentence in doc.sents
            for found in RULES[self.rules](sentence)
        )
        store_triples(doc, finished(tuples, doc, layout), self.triples_key)
        return doc


def _placed(plain: PlainTuple, aligner: Aligner) -> StoredTriple | None:
    contexts = [argument[3:] for argument in plain.arguments if argument.startswith("C: ")]
    subject, object, *extras = (*(a for a in plain.arguments if not a.startswith("C: ")), "", "")
    parts = (subject, plain.relation, object, extras, " ".join(contexts))
    triple = aligner.triple(*parts, lenient=True)
    negated = not NOT.isdisjoint(plain.relation.lower().split())
    return triple._replace(score=plain.score, negated=negated) if triple else None


class OutsideSystem:
    """Looks up each sentence, or else the whole text, in what another system wrote."""

    def __init__(self, found: dict[str, list[PlainTuple]], triples_key: str | None):
        self.found, self.triples_key = found, triples_key

    def __call__(self, doc: Doc) -> Doc:
        text, layout = doc.text, Layout.of(doc)
        starts, ends = layout.starts[layout.bounds[:-1]], layout.ends[layout.bounds[1:] - 1]
        stretches = list(zip(starts.tolist(), ends.tolist(), strict=True))
        tuples = []
        for start, end in [(0, len(text))] if sentence_key(text) in self.found else stretches:
            aligner = Aligner(text[start:end])
            for plain in self.found.get(sentence_key(text[start:end]), ()):
                if triple := _placed(plain, aligner):
                    tuples.append(to_words(triple.moved(start.__add__), layout))
        store_triples(doc, finished(tuples, doc, layout), self.triples_key)
        return doc


class MajorityVote:
    def __init__(self, systems: Sequence[str], per_tuple: bool, triples_key: str | None):
        if not systems:
            raise KieError("kie_openie_vote needs `systems`: the `triples_key` of each voter.")
        self.systems, self.per_tuple, self.triples_key = systems, per_tuple, triples_key

    def __call__(self, doc: Doc) -> Doc:
        layout = Layout.of(doc)
        systems = list(system_tuples(doc, layout, self.systems))
        tuples = (
            found
            for ballot in ballots(systems, layout.bounds, self.per_tuple)
            for found in ballot.tuples(*majority(ballot.votes))
        )
        store_triples(doc, finished(tuples, doc, layout), self.triples_key)
        return doc

"""Triples in records and on documents, their alignment, and the scorers."""

import random
import re

import pytest
import spacy
from conftest import write_records
from markup import TINY_TRIPLES, triple_lines, with_triples
from spacy.tokens import DocBin, Span

from spacy_kie.components.triple_finders import finished
from spacy_kie.errors import KieError
from spacy_kie.formats.carb import read_gold, read_output
from spacy_kie.formats.records import annotated_doc, read_records, to_record
from spacy_kie.openie.alignment import Aligner
from spacy_kie.openie.plain import PlainTuple, sentence_key
from spacy_kie.openie.tuples import to_words
from spacy_kie.scoring.triples import triple_scores
from spacy_kie.text.layout import Layout
from spacy_kie.training.reader import RecordCorpus
from spacy_kie.triples import spell, store_triples, stored_triples

NLP = spacy.blank("en")
RECORDS = [with_triples(text, *lines) for text, lines in TINY_TRIPLES.items()]


def doc_of(record):
    return annotated_doc(record, NLP.make_doc(record["text"]))


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record["id"])
def test_triples_survive_records_and_docbin(record, tmp_path):
    doc = doc_of(record)
    (again,) = read_records(write_records(tmp_path / "a.jsonl", [to_record(doc)]))
    (saved,) = (
        DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(NLP.vocab)
    )
    for copy in (doc, doc_of(again), saved):
        assert triple_lines(copy) == TINY_TRIPLES[record["text"]]
        assert [triple.stored for triple in copy._.triples] == [t.stored for t in doc._.triples]


def test_parts_give_their_tokens_and_entities():
    doc = doc_of(
        with_triples("Ann, a nurse, has left or\nright ear pain.", "Ann | has | left ear pain")
    )
    doc.ents = [Span(doc, 0, 1, "PERSON"), Span(doc, 9, 12, "PROBLEM")]
    (triple,) = doc._.triples
    assert [token.i for token in triple.object] == [6, 10, 11]
    assert [span.text for span in triple.object.spans] == ["left", "ear pain"]
    assert [part.ents for part in (triple.subject, triple.relation)] == [[doc.ents[0]], []]
    assert (triple.object.ents, triple.context, triple.assertion) == ([doc.ents[1]], None, None)
    doc.ents[1]._.assertion = "possible"
    assert triple.assertion == "possible"
    doc._.triples = []
    assert doc._.triples == []


@pytest.mark.parametrize(
    ("text", "parts", "starts"),
    [
        ("the cat saw the dog and the dog ran", ("the dog", "ran", ""), [24, 32]),
        ("the cat saw the dog and the dog ran", ("the cat", "saw", "the dog"), [0, 8, 12]),
        ("He is here, Ann, a nurse, said", ("Ann", "[is]", "a nurse"), [12, 17]),
        ("It doesn't work", ("It", "does n't work", ""), [0, 3]),
    ],
)
def test_a_repeated_word_is_taken_where_it_fits(text, parts, starts):
    triple = Aligner(text).triple(*parts)
    assert [start for part in triple.parts for start, _ in part] == starts


@pytest.mark.parametrize("seed", range(40))
def test_any_words_in_order_are_aligned(seed):
    rng = random.Random(seed)
    words = rng.choices(["a", "of", "Cat", "é", ",", "12", "ran"], k=rng.randint(3, 30))
    text = "".join(word + rng.choice([" ", "\r\n", "  "]) for word in words)
    chosen = sorted(rng.sample(range(len(words)), rng.randint(3, len(words))))
    cuts = [0, *sorted(rng.sample(range(1, len(chosen)), 2)), len(chosen)]
    parts = [" ".join(words[i] for i in chosen[a:b]) for a, b in zip(cuts, cuts[1:], strict=False)]
    triple = Aligner(text).triple(*parts)
    assert [spell(text, part) for part in triple.parts[:3]] == parts


@pytest.mark.parametrize(
    ("triple", "message"),
    [
        ("She denies", 'needs a "relation"'),
        ({"relation": 3}, "needs strings"),
        ({"relation": "denies", "negated": "no"}, "true or false"),
        ({"offsets": {"relation": [[4, 99]]}}, "within the text"),
        ({"offsets": {"relation": [4, 10]}}, "pairs"),
        ({"offsets": {"relation": [[4, 10]]}, "prefix": "was"}, "may imply only"),
        ({"offsets": {"relation": [[4, 10]]}, "relation": "has"}, "delete the offsets"),
        ({"subject": "She", "relation": "refuses"}, "not words of the text"),
    ],
)
def test_a_bad_triple_is_named_without_its_text(triple, message, tmp_path):
    path = write_records(tmp_path / "a.jsonl", [{"text": "She denies pain.", "triples": [triple]}])
    with pytest.raises(KieError, match=f"triple 0.*{message}") as error:
        doc_of(*read_records(path))
    assert "denies" not in str(error.value)


@pytest.mark.parametrize("seed", range(20))
def test_augmenting_keeps_triples_on_their_words(seed, tmp_path):
    tokenised = with_triples(
        "`` It is n't well - known , '' he said .", "It | is n't | well - known"
    )
    path = write_records(tmp_path / "a.jsonl", [*RECORDS, tokenised])
    rates = dict.fromkeys(["members", "clauses", "detokenise", "wrap", "no_stop", "upper"], 0.6)
    random.seed(seed)

    def squeezed(docs):
        return {re.sub(r"\s", "", line.lower()) for doc in docs for line in triple_lines(doc)}

    examples = RecordCorpus(path, None, True, False, rates, None)(NLP)
    found = squeezed(example.reference for example in examples)
    assert found == squeezed(map(doc_of, [*RECORDS, tokenised]))


def test_carb_by_hand():
    gold = [PlainTuple("ate", ("Al", "a pie")), PlainTuple("ate", ("Al", "a bun"))]
    found = [PlainTuple("ate", ("Al", "a pie", "today"), 0.9), PlainTuple("is", ("Al", "a"), 0.2)]
    scores = triple_scores([(gold, found), ([PlainTuple("ran", ("Bo",))], [])])
    assert (scores["triples_p"], scores["triples_r"]) == pytest.approx((4 / 5, 1.75 / 3))
    assert (scores["triples_threshold"], scores["triples_all_p"]) == (0.9, 0.4)
    assert scores["triples_auc"] == pytest.approx(1.75 / 3 * 0.9)
    assert scores["triples_one_to_one_r"] == pytest.approx(1 / 3)
    assert (scores["triples_whole_p"], scores["triples_whole_r"]) == pytest.approx((1 / 2, 1 / 3))
    assert (scores["triples_object_words_p"], scores["triples_relation_words_r"]) == (2 / 3, 0.5)
    assert set(triple_scores([]).values()) == {0}


def test_carb_reproduces_the_official_scorer(mirror):
    table = (mirror / "carb-system-outputs/SOURCE.md").read_text(encoding="utf-8")
    rows = [line.split("|")[1:-1] for line in table.splitlines() if re.search(r"\| 0\.\d{4}", line)]
    keys = "p r f auc all_f one_to_one_p one_to_one_r one_to_one_f one_to_one_auc".split()
    assert len(rows) == 11
    for name, _, _, *figures in rows:
        gold = read_gold(mirror / f"carb/gold/{'dev' if 'dev' in name else 'test'}.tsv")
        found = read_output(mirror / f"carb-system-outputs/tabbed/{name.strip()}.tsv.gz")
        scores = triple_scores((g, found.get(sentence_key(s), [])) for s, g in gold.items())
        assert [round(scores[f"triples_{key}"], 4) for key in keys] == list(map(float, figures))


def test_tabbed_files_as_people_save_them(tmp_path):
    path, line = tmp_path / "a.tsv", "Al ate -LRB- a pie -RRB- .\t0.5\tate\tAl\ta pie"
    path.write_bytes(f"\r\n{line}\r\n\t\t\r\n".encode("utf-8-sig"))
    assert read_output(path) == {"Alateapie": [PlainTuple("ate", ("Al", "a pie"), 0.5)]}
    path.write_text(line.replace("\t", ","))
    for read in (read_output, read_gold):
        with pytest.raises(KieError, match="a.tsv:1: expected .* between tabs"):
            read(path)


@pytest.mark.parametrize(
    ("text", "tagged", "expected"),
    [
        ("It did not work", "It | did work |", "It | did not work | | NEG"),
        ("It is not safe", "It | is | safe", "It | is not | safe | NEG"),
        ("It is not red but blue", "It | is | blue", None),
        ("It is not only red", "It | is not only | red", None),
        ("The law is not just .", "The law | is not just |", "+"),
        ("She no longer takes it", "She | takes | it", "She | no longer takes | it | NEG"),
        ("He allegedly hit and ran", "He | ran |", "He | allegedly ran |"),
        ("Maybe, he has gout", "he | has | gout", "he | has | gout | C: Maybe"),
        ("Neither Al nor Bo came", "Bo | came |", "nor Bo | came | | NEG"),
        (
            "We saw no sign it ran",
            "it | ran | | C: We saw sign",
            "it | ran | | C: We saw no sign | NEG",
        ),
        ("He has no rash", "He | has | no rash", "+"),
        ("He has no fewer than six", "He | has | no fewer than six", None),
        ("No drug helped", "No drug | helped |", "+"),
        ("He said no drug was given", "He | said | no drug was given", None),
        ("He denies that he smokes", "he | smokes | | C: He denies", "+"),
        ("I do not think he smokes", "he | smokes | | C: I do not think", "+"),
        ("I do not know whether he smokes", "he | smokes | | C: I do not know whether", None),
        ("If he does not feel well he rests", "he | rests | | C: If he does not feel well", None),
    ],
)
def test_plain_denials_overrule_an_extractor(text, tagged, expected):
    doc = doc_of(with_triples(text, tagged))
    layout = Layout.of(doc)
    tuples = [to_words(triple, layout) for triple in stored_triples(doc)]
    store_triples(doc, finished(tuples, doc, layout))
    assert triple_lines(doc) == [{None: tagged, "+": f"{tagged} | NEG"}.get(expected, expected)]


def test_triples_belong_to_one_document():
    doc, other = doc_of(RECORDS[0]), doc_of(RECORDS[0])
    assert len({*doc._.triples, *doc._.triples, *other._.triples}) == 6
    assert doc[1:].as_doc(copy_user_data=True)._.triples == []
    with pytest.raises(KieError, match="its own"):
        other._.triples = doc._.triples

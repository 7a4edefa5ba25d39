"""The extractors that need no training: rules, another system's file, and their vote."""

import pytest
import spacy
from markup import triple_lines

from spacy_kie.errors import KieError

RULES = ["clauses", "paths", "phrases"]
BY_RULES = {
    "clauses": {
        "She denies fever, chills or nausea.": [
            f"She | denies | {symptom} | NEG" for symptom in ("fever", "chills", "nausea")
        ],
        "Boyer, a chemist, was born in Utah in 1918.": [
            "Boyer | is | a chemist",
            "Boyer | was born in | Utah | in 1918",
        ],
        "The samples were not washed or dried.": [
            "The samples | were not washed | | NEG",
            "The samples | were not dried | | NEG",
        ],
        "The nurse, who gave the drug, was tired.": [
            "The nurse | gave | the drug",
            "The nurse | was | tired",
        ],
    },
    "paths": {
        "Lee, the mayor of Perth, sold the house to a bank.": [
            "Lee | is the mayor of | Perth",
            "Lee | sold the house to | a bank",
        ]
    },
    "phrases": {"The valve is a part of the heart.": ["The valve | is a part of | the heart"]},
}
BY_ALL = {
    "The drug did not shrink the tumour.": ["The drug | did not shrink | the tumour | NEG"],
    "The scan showed no fracture.": ["The scan | showed | no fracture | NEG"],
    "If she has a fever, she takes aspirin.": ["she | takes | aspirin | C: If she has a fever"],
    "She no longer takes aspirin.": ["She | no longer takes | aspirin | NEG"],
    "The mayor took the money?!": [],
    "Does she have a fever?": [],
    "": [],
}


@pytest.mark.parametrize("rules", RULES)
def test_each_extractor(parsing, rules):
    parsing.add_pipe("kie_openie_rules", config={"rules": rules})
    cases = BY_RULES[rules] | BY_ALL
    assert dict(zip(cases, map(triple_lines, parsing.pipe(cases)), strict=True)) == cases
    reported = triple_lines(parsing("Police said that the driver had a gun."))
    assert "the driver | had | a gun | C: Police said" in reported
    for text in (
        "We found no evidence that Smith took bribes.",
        "It is unlikely that Smith took bribes.",
    ):
        (line,) = [line for line in triple_lines(parsing(text)) if line.startswith("Smith")]
        assert line.endswith(("no evidence | NEG", "C: It is unlikely"))
    denied = triple_lines(parsing("He denied that the driver had a gun."))
    assert "the driver | had | a gun | C: He denied | NEG" in denied


@pytest.mark.parametrize("per_tuple", [False, True])
def test_the_vote_keeps_negation_and_context(parsing, per_tuple):
    parsing.add_pipe("kie_openie_vote", config={"systems": RULES, "per_tuple": per_tuple})
    assert dict(zip(BY_ALL, map(triple_lines, parsing.pipe(BY_ALL)), strict=True)) == BY_ALL


def test_outside_systems_vote_from_their_files(tmp_path):
    nlp = spacy.blank("en")
    outputs = {"a": "Al\ta pie", "b": "Al\ta pie\ttoday", "c": "Al\tpie\ttoday [sic]"}
    for name, arguments in outputs.items():
        (tmp_path / name).write_text(f"Al ate a pie today .\t0.5\tate\t{arguments}\n")
        config = {"path": str(tmp_path / name), "triples_key": name}
        nlp.add_pipe("kie_openie_file", name, config=config)
    nlp.add_pipe("kie_openie_vote", config={"systems": list(outputs)})
    assert triple_lines(nlp("It rained. Al ate a pie today.")) == ["Al | ate | a pie today"]


def test_what_is_missing_is_named():
    for factory, config, message in [
        ("kie_openie_rules", {}, "needs a parse"),
        ("kie_openie_vote", {"systems": ["mine"]}, '"triples_key": "mine"'),
    ]:
        nlp = spacy.blank("en")
        nlp.add_pipe(factory, config=config)
        with pytest.raises(KieError, match=message):
            nlp("It rained.")


def test_an_outside_systems_denial_and_context_stay(tmp_path):
    text = "Critics say Curie won't sell radium."
    lines = ["Sentence\tscore", f"{text}\t1\twill not sell\tCurie\tradium\tC: Critics say"]
    (tmp_path / "a.tsv").write_text("\n".join([*lines, lines[1]]))
    nlp = spacy.blank("en")
    nlp.add_pipe("kie_openie_file", config={"path": str(tmp_path / "a.tsv")})
    assert triple_lines(nlp(text)) == ["Curie | won't sell | radium | C: Critics say | NEG"]

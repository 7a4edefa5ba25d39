"""`kie_linker` on a small base. Mentions are marked inline, with the link that they must get."""

import pickle
import random
import shutil
import warnings

import pytest
import spacy
from markup import record
from spacy.tokens import DocBin, Span
from spacy.training import Example

from spacy_kie.errors import KieError
from spacy_kie.formats.records import annotated_doc, to_record
from spacy_kie.kb.builder import build_kb
from spacy_kie.kb.entries import Entry
from spacy_kie.kb.knowledge_base import KnowledgeBase
from spacy_kie.linking.abbreviations import find_definitions


@pytest.fixture
def pipeline(small_base):
    def make(**config):
        nlp = spacy.blank("en")
        nlp.add_pipe("kie_linker", config={"kb_path": str(small_base), **config})
        return nlp

    return make


def doc_of(nlp, marked, spans_key=None):
    built = record(marked if "[" in marked else f"[{marked}|PROBLEM]")
    return annotated_doc(built, nlp.make_doc(built["text"]), spans_key)


def links(nlp, marked):
    return [entity.kb_id_ for entity in nlp(doc_of(nlp, marked)).ents]


@pytest.mark.parametrize(
    ("mention", "id", "backed_off"),
    [
        ("PAIN IN THE\nKNEES", "X:knee", False),
        ("severe left knee pain", "X:knee", True),
        ("severe pnuemonia", "X:pna", True),
        ("pneumonai", "X:pna", False),
        ("heart burn", "X:heartburn", False),
        ("diabetes", "X:dm", False),
        ("diabetes, type I", "X:dm1", False),
        ("hypokalemia", "", None),
        ("hypetension", "", None),
        ("non-Hodgkin lymphoma", "", None),
        ("nonischemic cardiomyopathy", "", None),
        ("pre-diabetes", "", None),
        ("right to left shunt", "", None),
        ("hyper-kalemia", "X:hyperk", False),
        ("severe pulmonary HTN", "X:phtn", True),
        ("ER neg tumor", "X:erneg", False),
        ("ER positive tumor", "", None),
        ("dysphasia", "", None),
        ("pneumonia mimic", "", None),
        ("borderline diabetes", "", None),
        ("anemia/pneumonia", "", None),
        ("hip and knee pain", "", None),
        ("left and right knee pain", "X:knee", True),
        ("lymphoma", "", None),
        ("zorvastatin", "", None),
        ("zorvalimab infusion", "", None),
        ("pain " * 30 + "pain", "", None),
        ("😷", "", None),
    ],
)
def test_mentions(pipeline, mention, id, backed_off):
    nlp = pipeline()
    (entity,) = nlp(doc_of(nlp, mention)).ents
    assert (entity.kb_id_, entity._.backed_off) == (id, backed_off)
    assert [id for id, _ in entity._.kb_ents[:1]] == ([id] if id else [])
    assert (entity._.concept is None) == (not id)


def test_only_a_guessing_linker_reads_a_code_as_the_span_before_it(pipeline):
    marked = "[Atorvastatin|TREATMENT] ([CI981|TREATMENT])"
    assert links(pipeline(), marked) == ["X:ator", ""]
    assert links(pipeline(strict=False), marked) == ["X:ator", "X:ator"]


def test_even_a_forced_link_keeps_the_type(pipeline):
    assert links(pipeline(threshold=0.0), "type 2 diabetes") == ["X:dm"]


@pytest.mark.parametrize(
    ("marked", "id"),
    [
        ("A murmur at the valve, from [MS|PROBLEM].", "X:mitral"),
        ("Brain MRI fits [MS|PROBLEM], with relapses.", "X:sclerosis"),
        ("[Multiple sclerosis|PROBLEM]. Her [MS|PROBLEM].", "X:sclerosis"),
        ("Mitral stenosis (MS) and brain relapses. Severe [MS|PROBLEM].", "X:mitral"),
        ("Morning stiffness (MS), a murmur. The [MS|PROBLEM].", ""),
        ("[MS|PROBLEM].", ""),
    ],
)
def test_an_abbreviation_takes_its_sense_from_the_note(pipeline, marked, id):
    assert links(pipeline(), marked)[-1] == id


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("had deep vein\nthrombosis (DVT) once", {"DVT": "deep vein thrombosis"}),
        (
            "with COPD (chronic obstructive pulmonary disease)",
            {"COPD": "chronic obstructive pulmonary disease"},
        ),
        ("beta blockers (BBs; two)", {"BB": "beta blockers", "BBs": "beta blockers"}),
        ("furosemide (Lasix) in pain (mild) at 3 (PM)", {}),
        ("Pain. Edema (PE)", {}),
    ],
)
def test_definitions(text, expected):
    assert find_definitions(spacy.blank("en")(text), text) == expected


def test_any_span_of_any_text_is_linked_or_left(pipeline):
    rng, nlp = random.Random(0), pipeline(spans_key="s")
    parts = [
        "pain",
        "MS",
        "(",
        ")",
        "İß",
        " ",
        " ",
        "\n",
        "non",
        "-",
        "2",
        "😷",
        "\0",
        "knee",
        "'s",
    ]
    for _ in range(300):
        doc = nlp.make_doc("".join(rng.choices(parts, k=rng.randrange(1, 25))))
        starts = rng.choices(range(len(doc)), k=3)
        doc.spans["s"] = [Span(doc, a, rng.randrange(a, len(doc) + 1), "PROBLEM") for a in starts]
        for span in nlp(doc).spans["s"]:
            assert not span.kb_id_ or span._.concept.id == span.kb_id_


def test_span_groups_and_saved_documents(pipeline):
    nlp = pipeline(spans_key="terms")
    doc = nlp(doc_of(nlp, "[knee pain|PROBLEM]", "terms"))
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (copy,) = DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab)
    assert copy.spans["terms"][0]._.concept.name == "Knee pain"
    assert copy.spans["terms"][0]._.kb_ents == doc.spans["terms"][0]._.kb_ents
    assert to_record(copy, spans_key="terms")["entities"][0]["concept"]["id"] == "X:knee"


def test_a_users_link_stands_and_ours_is_redone(pipeline, tmp_path):
    nlp = pipeline()
    doc = nlp(doc_of(nlp, "[pain|PROBLEM], [anemia|PROBLEM], [HTN|PROBLEM]"))
    doc.ents[0]._.concept = "X:knee"
    assert (doc.ents[0]._.concept.name, doc.ents[0]._.kb_ents) == ("Knee pain", [])
    build_kb([Entry("Y:1", "Anemia"), Entry("Y:2", "Pain")], tmp_path)
    doc = pipeline(kb_path=str(tmp_path))(doc)
    assert [entity.kb_id_ for entity in doc.ents] == ["X:knee", "Y:1", ""]


def test_a_site_adds_and_blocks_aliases(pipeline, tmp_path):
    table = tmp_path / "site.csv"
    table.write_text(
        "Alias;ID;Action;Label\nthe sugars;MESH:D900001\nache;;BLOCK\nMS;X:mitral;block\n"
        "anemia;X:pna;add;test\n"
    )
    nlp = pipeline(aliases_path=str(table))
    mentions = ["sugars", "uncontrolled sugars", "ache", "mild ache", "aches", "MS", "anemia"]
    assert [links(nlp, m)[0] for m in mentions] == [
        "X:dm",
        "X:dm",
        "",
        "",
        "",
        "X:sclerosis",
        "X:anemia",
    ]
    assert links(nlp, "[anemia|TEST]") == ["X:pna"]
    nlp.to_disk(tmp_path / "saved")
    assert links(spacy.load(tmp_path / "saved"), "sugars") == ["X:dm"]
    table.write_text("alias,id\ngout,X:nothing\n")
    with pytest.raises(KieError, match="site.csv:2: .*X:nothing"):
        pipeline(aliases_path=str(table))


def test_a_named_base_wins_over_the_saved_one(small_base, tmp_path):
    nlp = spacy.blank("en")
    linker = nlp.add_pipe("kie_linker")
    with pytest.raises(KieError, match="kb_path"):
        nlp("Pain.")
    linker.kb = KnowledgeBase(shutil.copytree(small_base, tmp_path / "first"))
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "first")
    build_kb([Entry("Y:2", "Pain")], tmp_path / "other")
    config = {"components.kie_linker.kb_path": str(tmp_path / "other")}
    saved, switched = spacy.load(tmp_path / "saved"), spacy.load(tmp_path / "saved", config=config)
    assert (links(saved, "pain"), links(switched, "pain")) == (["X:pain"], ["Y:2"])
    assert links(pickle.loads(pickle.dumps(switched)), "pain") == ["Y:2"]
    saved.to_disk(tmp_path / "saved")  # over the very file that it has mapped
    assert links(saved, "anemia") == ["X:anemia"]


def test_saving_a_licensed_base_warns(tmp_path, pipeline):
    build_kb([Entry("UMLS:C9000001", "Examplitis")], tmp_path / "kb", licensed=True)
    with warnings.catch_warnings(action="error"):
        pipeline(kb_path=str(tmp_path / "kb")).to_disk(tmp_path / "by_path")
    assert not list((tmp_path / "by_path").rglob("*.safetensors"))
    nlp = spacy.blank("en")
    nlp.add_pipe("kie_linker").kb = KnowledgeBase(tmp_path / "kb")
    for save in (nlp.to_bytes, lambda: nlp.to_disk(tmp_path / "whole")):
        with pytest.warns(UserWarning, match="licensed"):
            save()


def test_the_ranker_overfits_and_reloads(pipeline, tmp_path):
    nlp = pipeline()
    gold = record(
        "[potassium|TEST], [potassium|TREATMENT], [emotional pain|PROBLEM], [HTN|PROBLEM]"
    )
    for entity, id in zip(gold["entities"], ["X:k", "X:potassium", None, "X:htn"], strict=True):
        entity["concept"] = id
    reference = annotated_doc(gold, nlp.make_doc(gold["text"]))
    examples = [Example(nlp.make_doc(gold["text"]), reference)]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.05
    assert nlp.evaluate(examples)["links_f"] < 1
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).evaluate(examples)["links_f"] == 1
    with pytest.warns(UserWarning, match="label_map"):
        assert links(spacy.load(tmp_path), "[anemia|PERSON]") == [""]
    config = {"components.kie_linker.label_map": {"ENTITY": "*"}}
    assert links(spacy.load(tmp_path, config=config), "[anemia|ENTITY]") == ["X:anemia"]

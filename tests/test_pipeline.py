"""The installed pipeline, through each of spaCy's interfaces."""

import gc
import pickle
import random
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from conftest import assert_same, summary
from spacy.tokens import Doc, DocBin, Span

from spacy_kie.errors import KieError
from spacy_kie.pipelines.blueprint import build_pipeline, find_blueprint

HEADS = ["kie_attributes", "kie_relations"]
TEXT = "He takes metformin for diabetes. He denies chest pain.\nFAMILY HISTORY:\nAsthma."
TERMS = {"metformin": "DRUG", "diabetes": "DISEASE", "chest pain": "DISEASE", "Asthma": "DISEASE"}
LABEL_MAP = {"DRUG": "TREATMENT", "DISEASE": "PROBLEM"}


@pytest.fixture(scope="module")
def one_by_one(clinical, notes):
    return [clinical(text) for text in notes]


@pytest.mark.parametrize("batch_size", [1, 3, 1000])
def test_batches_and_order_change_nothing(clinical, notes, one_by_one, batch_size):
    order = random.Random(batch_size).sample(range(len(notes)), len(notes))
    docs = clinical.pipe([notes[index] for index in order], batch_size=batch_size)
    assert_same(docs, [one_by_one[index] for index in order])


def test_two_processes(clinical, notes, one_by_one):
    assert_same(clinical.pipe(notes, n_process=2, batch_size=5), one_by_one)


def test_threads(clinical, notes, one_by_one):
    with ThreadPoolExecutor(3) as pool:
        assert_same(pool.map(clinical, notes), one_by_one)


def test_pickle(clinical, notes, one_by_one):
    assert_same(pickle.loads(pickle.dumps(clinical)).pipe(notes), one_by_one)


def test_a_pickle_opens_in_a_new_process(clinical):
    program = (
        "import pickle, sys; print(pickle.load(sys.stdin.buffer)('No rash.').ents[0]._.negated)"
    )
    output = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(clinical))
    assert output.strip() == b"True"


def test_saved_documents(clinical, one_by_one):
    data = DocBin(docs=one_by_one, store_user_data=True).to_bytes()
    assert_same(DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab), one_by_one)
    assert_same([Doc(clinical.vocab).from_bytes(doc.to_bytes()) for doc in one_by_one], one_by_one)
    assert len(one_by_one[0].to_bytes()) < 384 * len(one_by_one[0])  # no encoder states


def test_saved_pipeline(clinical, notes, one_by_one, tmp_path):
    clinical.to_disk(tmp_path)
    assert_same(spacy.load(tmp_path).pipe(notes), one_by_one)
    copy = spacy.util.load_model_from_config(clinical.config).from_bytes(clinical.to_bytes())
    assert_same(copy.pipe(notes), one_by_one)


def test_torch_and_onnx_agree(clinical, notes, one_by_one):
    blueprint, kb = find_blueprint("en_kie_clinical"), clinical.path / "kie_linker/kb"
    in_torch = list(build_pipeline(blueprint, precision="torch", kb=kb).pipe(notes))
    assert_same(build_pipeline(blueprint, precision="float", kb=kb).pipe(notes), in_torch, 1e-3)
    exact, rounded = (
        {(index, entity) for index, doc in enumerate(docs) for entity in summary(doc)[0][0]}
        for docs in (in_torch, one_by_one)
    )
    assert len(exact & rounded) > 0.97 * len(exact)


def test_line_ends_change_nothing(clinical, notes):
    def facts(text):
        return [(e.text.split(), e._.assertion, e._.status, e._.score) for e in clinical(text).ents]

    for text in notes[:12]:
        assert facts(text.replace("\n", "\r\n")) == facts(text) == facts("\ufeff" + text)


def test_each_sentence_is_encoded_once(notes):
    nlp = spacy.load("en_kie_clinical")
    encoder, encoded = nlp.get_pipe("kie_encoder"), []
    predict = encoder.predict
    encoder.predict = lambda docs: predict(encoded.extend(docs) or docs)
    assert list(nlp.pipe(notes, batch_size=4)) == encoded
    encoded.clear()
    gc.collect()
    assert not encoder._memory.vectors


@pytest.mark.parametrize(
    "text", ["", " \n\t", "\x00\x01\x1b[0m", "😷🤒", "x" * 20_000, "-=" * 10_000, "." * 20_000]
)
def test_odd_text_leaves_the_rest_alone(clinical, text):
    doc = clinical(f"{text}\n\nShe denies chest pain.")
    assert (doc.ents[-1].text, doc.ents[-1]._.assertion) == ("chest pain", "absent")
    assert clinical(text).text == text


def test_a_sentence_of_2000_entities_is_windowed_not_cut(clinical):
    problems = ["fever", "cough", "nausea", "headache", "chest pain"] * 400
    doc = clinical(f"She reports {', '.join(problems)}.")
    assert [entity.text for entity in doc.ents] == problems
    assert all(entity._.assertion for entity in doc.ents)


def test_a_denial_reaches_the_end_of_a_list_longer_than_the_window(clinical):
    problems = ["fever", "cough", "nausea", "headache", "chest pain", "dysuria"] * 30
    doc = clinical(f"She denies {', '.join(problems)} or rash.")
    assert {entity._.assertion for entity in doc.ents} == {"absent"}


def test_text_past_the_limit_is_refused(clinical):
    with pytest.raises(ValueError, match="exceeds maximum"):
        clinical("a " * 500_001)


def host_pipeline(name):
    if name == "blank":
        return spacy.blank("en")
    if not spacy.util.is_package(name):
        pytest.skip(f"{name} is not installed; PyPI does not carry it")
    return spacy.load(name)


def add_heads(nlp, **settings):
    config = {f"components.{head}.{k}": v for head in HEADS for k, v in settings.items()}
    source = spacy.load("en_kie_clinical", config=config)
    for name in ("kie_encoder", *HEADS):
        nlp.add_pipe(name, source=source)


def add_ruler(nlp, factory, **config):
    patterns = [{"label": label, "pattern": term} for term, label in TERMS.items()]
    nlp.add_pipe(factory, config=config).add_patterns(patterns)


def assert_assessed(doc, spans):
    found = {span.text: span._.assertion for span in spans if span.label_ in LABEL_MAP}
    assert list(found.values()) == ["present", "present", "absent", "other_person"]
    (relation,) = doc._.relations
    assert (relation.head.label_, relation.label, relation.tail.text) == (
        "DRUG",
        "TrAP",
        "diabetes",
    )


@pytest.mark.parametrize("host", ["blank", "en_core_web_sm"])
def test_heads_work_on_a_rulers_spans_after_saving(host, tmp_path):
    nlp = host_pipeline(host)
    add_ruler(nlp, "entity_ruler", overwrite_ents=True)
    add_heads(nlp, label_map=LABEL_MAP)
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        doc = pipeline(TEXT)
        assert_assessed(doc, doc.ents)
        assert [t.tag_ for t in doc] == [t.tag_ for t in host_pipeline(host)(TEXT)]


def test_heads_work_on_a_span_group():
    nlp = spacy.blank("en")
    add_ruler(nlp, "span_ruler", spans_key="terms")
    add_heads(nlp, label_map=LABEL_MAP, spans_key="terms")
    doc = nlp(TEXT)
    assert_assessed(doc, doc.spans["terms"])


def test_merging_tokens_between_encoder_and_heads():
    nlp = spacy.blank("en")
    add_ruler(nlp, "entity_ruler")
    add_heads(nlp, label_map=LABEL_MAP)
    nlp.add_pipe("merge_entities", after="kie_encoder")
    doc = nlp(TEXT)
    assert_assessed(doc, doc.ents)


def test_unusable_labels_warn_once_and_stay_unassessed():
    nlp = spacy.blank("en")
    add_ruler(nlp, "entity_ruler")
    add_heads(nlp)
    with pytest.warns(UserWarning, match="label_map"):
        assert {entity._.assertion for entity in nlp(TEXT).ents} == {None}
    with warnings.catch_warnings(action="error"):
        nlp(TEXT)


def test_spans_set_earlier_stand(clinical):
    doc = clinical.make_doc("No chest pain or fever.")
    doc.ents = [Span(doc, 2, 3, "PROBLEM", kb_id="mine")]
    found = {e.text: (e.kb_id_, e._.assertion) for e in clinical(doc).ents}
    assert (found["pain"], found["fever"]) == (("mine", "absent"), ("MESH:D005334", "absent"))


@pytest.mark.parametrize("head", ["kie_entities", *HEADS])
def test_a_head_without_its_encoder_names_the_line_to_add(head, tmp_path):
    nlp = spacy.blank("en")
    source = spacy.load("en_kie_clinical")
    nlp.add_pipe(head, source=source)
    nlp.to_disk(tmp_path)
    source.disable_pipe("kie_encoder")
    for pipeline in (nlp, spacy.load(tmp_path), source):
        with pytest.raises(KieError, match=r'nlp.add_pipe\("kie_encoder", source='):
            pipeline(TEXT)
